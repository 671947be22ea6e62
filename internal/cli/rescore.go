package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/experiment/runner"
	"github.com/toolfault/toolfault/internal/experiment/trial"
	"github.com/toolfault/toolfault/internal/fileio"
	"github.com/toolfault/toolfault/internal/score/invariant"
	"github.com/toolfault/toolfault/internal/store"
	"github.com/toolfault/toolfault/internal/ui/report"
	"github.com/toolfault/toolfault/internal/ui/term"
)

// findExperiment returns the result that name stands for. asRun is what it stands for as a run, or "".
func findExperiment(name, asRun, configDir string) (path string, found bool) {
	if name == "" {
		return "", false
	}
	if asRun != "" {
		return asRun, isResultFile(asRun)
	}
	path, err := store.ResolveResult(name, configDir)
	return path, err == nil && store.IsResult(path)
}

// isResultFile tells a result from a file of call records. It leaves a pipe unread.
func isResultFile(path string) bool {
	if !isRegularFile(path) || filepath.Ext(path) == ".jsonl" {
		return false
	}
	data, _ := os.ReadFile(path) // whoever reads it next reports the error
	text, _ := fileio.DecodeText(data)
	return filepath.Base(path) == experiment.ResultFile || gjson.Get(text, "cases").IsArray()
}

// rescore scores the stored trials of an experiment again, and gives the gate's verdict.
func (s *scoreCommand) rescore(path string, cfg *config.Config) error {
	if s.answer != "" || s.prompt != "" || s.task != "" || s.reading != "" || s.readerPrompt {
		return fmt.Errorf("%s holds many trials, each with its own answer, prompt, task and reading; drop those flags, or name one trial", path)
	}
	if s.expect != "" {
		if err := invariant.Compile(s.expect); err != nil {
			return fmt.Errorf("--expect: %w", err)
		}
	}
	result, err := experiment.Load(path)
	if err != nil {
		return err
	}
	inPlace := fileio.SameFile(s.output, result.Dir) || fileio.SameFile(s.output, filepath.Join(result.Dir, experiment.ResultFile))
	if info, err := os.Stat(s.output); err == nil && info.IsDir() && !inPlace {
		return fmt.Errorf("-o %s is a directory; name a file, or the result's own directory to update it", s.output)
	}
	if cfg, err = s.configOf(result, cfg); err != nil {
		return err
	}
	rescoring, save, err := runner.Rescore(s.Context(), result, trial.Rescorer{Config: cfg, AnswerPath: s.answerPath, Expect: s.expect})
	if err != nil {
		return noVerdict(err)
	}

	if s.asJSON {
		err = writeJSON(s.OutOrStdout(), rescoring)
	} else {
		err = report.WriteRescoring(s.OutOrStdout(), rescoring)
	}
	switch {
	case err != nil, s.output == "", rescoring.Rescored == 0:
	case inPlace:
		err = save()
	default:
		err = writeFormatted(s.output, writeJSON, rescoring)
	}
	if err != nil {
		return err
	}
	return gateExit(result, s.asJSON)
}

// configOf returns today's config or, if there is none here, the file that the trials ran with.
func (s *scoreCommand) configOf(result *experiment.Result, cfg *config.Config) (_ *config.Config, err error) {
	var lacking []string
	for _, c := range result.Cases {
		if len(c.Trials) == 0 {
			continue
		}
		settings, _, _ := trial.ReadSettings(c.Trials[0].Dir) // scoring says what is wrong with a trial
		if _, statErr := os.Stat(settings.Config); cfg.Path == "" && statErr == nil {
			s.PrintErrln("toolfault: no config is named, so taking the one that it ran with:", term.ShellWord(settings.Config))
			if cfg, err = config.Load(settings.Config); err != nil {
				return nil, err
			}
			// A result may come from anywhere, so a file that it names doesn't get to choose a command or an address.
			cfg.Reader = nil
			if err := s.reader.apply(cfg); err != nil {
				return nil, err
			}
		}
		_, hasTask := cfg.Task(c.Task)
		if !hasTask && settings.Config != "" && settings.Launch.Prompt == "" && !slices.Contains(lacking, c.Task) {
			lacking = append(lacking, c.Task)
			printWarning(s.Command, fmt.Sprintf("no config here has the task %q, so its expect is not checked; it ran with %s, and --config names another", c.Task, settings.Config))
		}
	}
	return cfg, nil
}
