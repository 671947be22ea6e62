package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/experiment/repro"
)

func newReproCommand() *cobra.Command {
	var (
		from  string
		file  reproducerOutput
		check *repro.Check
	)
	e := newExperimentCommand(&cobra.Command{
		Use:   "repro FILE|FOLDER... [flags] [-- AGENT [ARG...]]",
		Short: "Run reproducers, or make one from the real failures in a recording",
		Long: `Run a reproducer: its one task, with all its scenarios on. A folder of them is a regression suite.

Exits with 1 while its finding or any other violation is there, and with 0 once enough trials have
passed to be 99% sure that the agent is fixed.
Exits with 3 if the faults no longer fire, a replay missed, or there is no verdict.

With --from, write a reproducer from the calls that really failed in a recorded run.
If none did, it writes nothing and exits with 0.`,
		Example: `  toolfault repro bug.yaml
  toolfault repro bug.yaml -- python fixed_agent.py {mcp_config} {prompt}
  toolfault repro bugs/ --junit results.xml
  toolfault repro --from incident -o incident.yaml`,
	}, "config", "replay", "guard", "task", "prompt", "trials", "timeout", "listen", "max-calls", "run-dir", "label", "junit", "json")
	e.Flags().StringVar(&from, "from", "", "write a reproducer from the real failures in `RUN`")
	e.Flags().Lookup("config").Usage = "with --from, take the agent and servers from `FILE` (default ./toolfault.yaml, if there)"
	describeTrials(e.Command, "run this many trials (default: until the finding shows, or is ruled out)")
	file.bind(e.Command)
	e.fill = func(plan *experiment.Plan) error {
		name := experiment.ReproPrefix + strings.TrimSuffix(filepath.Base(e.configPath), filepath.Ext(e.configPath))
		plan.Cases = []experiment.Spec{{Task: e.runner.Tasks[0].Name, Name: name, Scenarios: config.FormatScenarios(e.config.Scenarios...)}}
		check = &repro.Check{Config: e.config, Fixed: e.choseTrials()}
		e.runner.Again = check.Again
		return e.checkReproducer()
	}
	e.describe = func(plan *experiment.Plan) string {
		return fmt.Sprintf("Trials until one fails, or %d have passed, from seed %d.", check.Needed(), plan.Seed)
	}
	e.review = func(result *experiment.Result) error {
		check.Review(result)
		return result.Save()
	}
	e.RunE = func(_ *cobra.Command, args []string) error {
		operands, agent := splitAtDash(e.Command, args)
		switch {
		case from != "" && len(operands) > 0:
			return fmt.Errorf("unexpected argument %q; --from writes the file that -o names", operands[0])
		case from != "":
			return e.writeIncident(from, file, agent)
		case file.path != "" || file.force || e.configPath != "":
			return errors.New("-o, --force and --config go with --from; a reproducer is its own config")
		case len(operands) == 0 || slices.Contains(operands, ""):
			return errors.New(`give a reproducer or a folder of them, as in 'toolfault repro bug.yaml'; an agent's command goes after "--"`)
		}
		e.configPath, e.operands = operands[0], len(operands)
		if info, err := os.Stat(operands[0]); len(operands) > 1 || err == nil && info.IsDir() {
			return e.runSuite(operands, agent)
		}
		return e.run(agent)
	}
	return e.Command
}

func (e *experimentCommand) checkReproducer() error {
	switch {
	case len(e.config.Scenarios) == 0:
		return fmt.Errorf("%s has no scenarios, so it is no reproducer; make one with 'toolfault minimize'", e.configPath)
	case len(e.runner.Tasks) > 1:
		return fmt.Errorf("%s has %d tasks, and a reproducer has one; choose with --task", e.configPath, len(e.runner.Tasks))
	}
	return nil
}
