package repro

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/faults"
	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/experiment/trial"
	"github.com/toolfault/toolfault/internal/score/finding"
	"github.com/toolfault/toolfault/internal/store"
	"github.com/toolfault/toolfault/ledger"
)

// findViolation returns a violation in a trial that matches sought, preferring one
// that decided the verdict. The zero FindingQuery matches any.
func findViolation(t experiment.Trial, sought config.FindingQuery) (config.FindingQuery, bool) {
	var decisive, others []config.FindingQuery
	for _, f := range t.Findings {
		switch found := (config.FindingQuery{Kind: f.Kind, Tool: f.Tool, Invariant: f.Invariant}); {
		case f.Fails && f.Verdict == t.Verdict:
			decisive = append(decisive, found)
		case f.Fails:
			others = append(others, found)
		}
	}
	if t.Verdict == finding.Crashed {
		decisive = append(decisive, config.FindingQuery{Kind: experiment.Crashed})
	}
	for _, f := range slices.Concat(decisive, others) {
		if matches(f, sought) {
			return f, true
		}
	}
	return config.FindingQuery{}, false
}

// matches reports whether found has every field that is set in sought.
func matches(found, sought config.FindingQuery) bool {
	return found == config.FindingQuery{
		Kind: cmp.Or(sought.Kind, found.Kind), Tool: cmp.Or(sought.Tool, found.Tool), Invariant: cmp.Or(sought.Invariant, found.Invariant),
	}
}

// A Failure is a stored trial with a violation.
type Failure struct {
	Dir       string
	Settings  trial.Settings
	Seed      int64
	Finding   config.FindingQuery
	scenarios []faults.Scenario
}

// ErrNoFailure means that there is nothing to shrink.
var ErrNoFailure = errors.New("nothing to minimize")

// FindFailure reads the trial at path or, if path is a result, its first trial with such a violation.
func FindFailure(path string, sought config.FindingQuery) (failure Failure, err error) {
	if store.IsResult(path) || filepath.Ext(path) == ".json" {
		result, err := experiment.Load(path)
		if err != nil {
			return failure, err
		}
		if path, err = firstFailure(result, sought); err != nil {
			return failure, err
		}
	}
	if path, err = filepath.Abs(strings.TrimSuffix(filepath.Clean(path), store.TrialFolder)); err != nil {
		return failure, err
	}
	return readFailure(path, sought)
}

// firstFailure returns the directory of a result's first faulted trial with such a violation.
func firstFailure(result *experiment.Result, sought config.FindingQuery) (string, error) {
	for _, c := range result.Cases {
		for _, t := range c.Trials {
			if _, found := findViolation(t, sought); found && t.Exercised {
				return t.Dir, nil
			}
		}
	}
	return "", fmt.Errorf("%w: no faulted trial of %s has %s", ErrNoFailure, result.Dir, sought)
}

// readFailure reads the trial in dir.
func readFailure(dir string, sought config.FindingQuery) (f Failure, err error) {
	account, err := trial.ReadAccount(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return f, fmt.Errorf("%s is no finished trial of run or explore; for the real failures in a recording, use 'toolfault repro --from'", dir)
	} else if err != nil {
		return f, err
	}
	var found bool
	if f.Finding, found = findViolation(experiment.Trial{Verdict: account.Score.Verdict, Findings: account.Score.Findings}, sought); !found {
		return f, fmt.Errorf("%w: the trial %s does not have %s; its verdict is %s", ErrNoFailure, dir, sought, account.Score.Verdict)
	}
	if f.Settings, f.scenarios, err = trial.ReadSettings(dir); err != nil {
		return f, err
	}
	info, err := ledger.Stat(store.LedgerOf(dir))
	f.Dir, f.Seed = dir, info.Seed
	return f, err
}

// whyInconclusive says why a trial's lack of a finding proves nothing, or is "".
func whyInconclusive(t experiment.Trial) string {
	if t.Verdict == finding.Unclear {
		return cmp.Or(t.Why(), string(t.Verdict))
	}
	for record, err := range ledger.Read(store.LedgerOf(t.Dir), nil) {
		if err == nil && record.Miss {
			return fmt.Sprintf("replay miss at call %d, to %s", record.Seq, record.Tool)
		}
	}
	return ""
}
