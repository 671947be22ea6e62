package cli

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/experiment/repro"
	"github.com/toolfault/toolfault/internal/ui/report"
	"github.com/toolfault/toolfault/internal/ui/term"
)

// runSuite runs the reproducers that the paths name or hold. One that can't be run stops no other.
func (e *experimentCommand) runSuite(paths, agent []string) error {
	files, err := repro.FindFiles(paths)
	if err = cmp.Or(e.checkFlags(agent), err); err != nil {
		return err
	}
	var suite experiment.Suite
	var unusable error
	runDir := e.runDir
	for i, file := range files {
		entry := experiment.SuiteEntry{File: file, Outcome: experiment.Undecided, Reason: "interrupted before it ran"}
		if e.Context().Err() == nil {
			e.PrintErrf("%s (%d of %d)\n", term.Clean(file), i+1, len(files))
			e.configPath = file
			if runDir != "" {
				e.runDir = filepath.Join(runDir, fmt.Sprintf("%03d-%s", i+1, strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))))
			}
			err := e.runAndThen(agent, func(result *experiment.Result) error {
				entry.Outcome, entry.Reason, entry.Result = result.Outcome, result.Reason, result
				return nil
			})
			if err != nil {
				entry.Reason = err.Error()
			}
			if _, hasExitCode := errors.AsType[exitError](err); !hasExitCode {
				unusable = cmp.Or(unusable, err)
			}
		}
		suite.Interrupted = suite.Interrupted || e.Context().Err() != nil && (entry.Result == nil || entry.Result.Interrupted)
		suite.Reproducers = append(suite.Reproducers, entry)
	}
	suite.Decide()
	if err := e.printSuite(suite); err != nil {
		return err
	}
	if unusable != nil && suite.Outcome != experiment.Failed {
		return unusable
	}
	return gateExit(&experiment.Result{Outcome: suite.Outcome, Reason: suite.Reason}, e.asJSON)
}

func (e *experimentCommand) printSuite(suite experiment.Suite) (err error) {
	if e.asJSON {
		err = writeJSON(e.OutOrStdout(), suite)
	} else {
		err = report.WriteSuite(e.OutOrStdout(), suite)
	}
	if e.junit == "" {
		return err
	}
	return errors.Join(err, writeFormatted(e.junit, report.WriteSuiteJUnit, suite))
}
