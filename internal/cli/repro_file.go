package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/toolfault/toolfault/faults"
	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/experiment/repro"
	"github.com/toolfault/toolfault/internal/experiment/runner"
	"github.com/toolfault/toolfault/internal/experiment/trial"
	"github.com/toolfault/toolfault/internal/fileio"
	"github.com/toolfault/toolfault/internal/store"
	"github.com/toolfault/toolfault/internal/ui/term"
)

// A reproducerOutput is where a reproducer is to be written.
type reproducerOutput struct {
	path  string
	force bool
}

func (o *reproducerOutput) bind(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&o.path, "output", "o", "", "write the reproducer to `FILE`")
	cmd.Flags().BoolVar(&o.force, "force", false, "overwrite that file")
}

func (o reproducerOutput) check() error {
	switch info, err := os.Lstat(o.path); {
	case o.path == "":
		return errors.New("where to? Name the reproducer with -o FILE")
	case err == nil && info.IsDir():
		return fmt.Errorf("%s is a folder; give -o a file's name", o.path)
	case err == nil && !o.force:
		return fmt.Errorf("%s exists; choose another name, or overwrite it with --force", o.path)
	}
	return nil
}

// save gives the file the permissions of its config, parts of which it repeats.
func (o reproducerOutput) save(cmd *cobra.Command, file repro.File) error {
	text, err := file.Format(o.path)
	if err = cmp.Or(err, o.check(), os.MkdirAll(filepath.Dir(o.path), 0o755)); err != nil {
		return err
	}
	mode := os.FileMode(0o644)
	if info, err := os.Stat(file.Config.Path); err == nil {
		mode = info.Mode().Perm()&mode | 0o600
	}
	if variables := config.SecretVariables(string(text)); variables != nil {
		cmd.PrintErrln("Secrets were left out of the reproducer. To run it, set", strings.Join(variables, ", ")+".")
	}
	return fileio.Write(o.path, text, mode)
}

func (o reproducerOutput) show(cmd *cobra.Command, headline string, scenarios []faults.Scenario) error {
	text := term.Clean(headline) + "\n"
	for _, s := range scenarios {
		text += "  " + term.Clean(s.Name)
		if s.Summary != "" {
			text += ": " + term.Clean(s.Summary)
		}
		text += "\n"
	}
	_, err := fmt.Fprintf(cmd.OutOrStdout(), "%s\nTo run it: toolfault repro %s\n", text, term.ShellWord(o.path))
	return err
}

// incidentReport is what repro --from --json prints.
type incidentReport struct {
	V         int             `json:"v"`
	File      string          `json:"file,omitempty"`
	Scenarios json.RawMessage `json:"scenarios"`
	Refusals  []int           `json:"refusals"`
}

func (e *experimentCommand) writeIncident(run string, out reproducerOutput, agent []string) (err error) {
	defer exitIfStuckReading(e.Command)()
	if err := out.check(); err != nil {
		return err
	}
	if e.config, err = loadReplayed(e.configPath, e.replay); err != nil {
		return err
	}
	if run, err = store.Locate(run, e.config.Dir); err != nil {
		return err
	}
	if run, err = filepath.Abs(run); err != nil {
		return err
	}
	if store.IsResult(run) {
		return fmt.Errorf("%s is a result; give one of its trials, or shrink its injected faults with 'toolfault minimize'", run)
	}
	incident, err := repro.ReadIncident(run, func(warning string) { printWarning(e.Command, warning) })
	if err != nil {
		return err
	}
	if len(incident.Refusals) > 0 {
		e.PrintErrf("Left out, as refusals that the server would give again by itself: calls %v.\n", incident.Refusals)
	}
	report := incidentReport{V: 1, Scenarios: json.RawMessage("[]"), Refusals: append([]int{}, incident.Refusals...)}
	if incident.Scenarios != nil {
		file, err := e.incidentFile(run, incident, agent)
		if err != nil {
			return err
		}
		if err := out.save(e.Command, file); err != nil {
			return err
		}
		report.File, report.Scenarios = out.path, config.FormatScenarios(file.Scenarios...)
	}
	switch {
	case e.asJSON:
		return writeJSON(e.OutOrStdout(), report)
	case incident.Scenarios == nil:
		_, err = fmt.Fprintf(e.OutOrStdout(), "There is no real failure in %s, so nothing was written.\n", term.Clean(run))
		return err
	case e.config.Agent == nil && len(agent) == 0 && incident.Requests != nil:
		e.PrintErrln("The reproducer has no agent yet: fill it in, or give its command after \"--\".")
	case e.config.Agent == nil && len(agent) == 0:
		e.PrintErrln("The reproducer has no agent yet: fill in its agent and its task's prompt.")
	}
	return out.show(e.Command, "The real failures, as scenarios:", incident.Scenarios)
}

func (e *experimentCommand) incidentFile(run string, incident repro.Incident, agent []string) (repro.File, error) {
	tasks, err := runner.ChooseTasks(e.config, e.taskNames, e.prompt)
	if err != nil {
		return repro.File{}, err
	} else if len(tasks) > 1 {
		return repro.File{}, fmt.Errorf("the config has %d tasks; say with --task which one the agent had, or give its --prompt", len(tasks))
	}
	launch := trial.Launch{Command: agent, Prompt: e.prompt, Timeout: e.timeout, Listen: e.listen}
	if len(agent) > 0 {
		if launch.Dir, err = os.Getwd(); err != nil {
			return repro.File{}, err
		}
	}
	return incident.File(run, e.config, tasks[0].Name, launch)
}
