package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/experiment/repro"
	"github.com/toolfault/toolfault/internal/experiment/runner"
	"github.com/toolfault/toolfault/internal/experiment/trial"
	"github.com/toolfault/toolfault/internal/fileio"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/score/finding"
	"github.com/toolfault/toolfault/internal/store"
	"github.com/toolfault/toolfault/internal/ui/term"
)

type minimizeCommand struct {
	*experimentCommand
	out  reproducerOutput
	kind string
}

// minimizeReport is what minimize --json prints.
type minimizeReport struct {
	V    int    `json:"v"`
	File string `json:"file"`
	// Finished is false if the search was cut short.
	Finished bool `json:"finished"`
	repro.Shrunk
	Scenarios json.RawMessage `json:"scenarios"`
}

func newMinimizeCommand() *cobra.Command {
	m := &minimizeCommand{experimentCommand: newExperimentCommand(&cobra.Command{
		Use:   "minimize [RUN] -o FILE [flags] [-- AGENT [ARG...]]",
		Short: "Shrink a failure to the faults that it needs, and save it as a reproducer",
		Long: `Run the agent again with fewer and fewer of the faults that fired in a failing trial, until none can be
removed without losing the finding. Save those as a reproducer, for 'toolfault repro'.

RUN is a trial, a result (its first failing trial) or a reproducer; by default the latest result.
Exits with 3 if the failure doesn't reproduce. Ctrl-C saves the smallest set so far, and exits with 3 too.`,
		Example: `  toolfault minimize -o bug.yaml
  toolfault minimize --finding duplicate_write -o twice.yaml`,
		ValidArgsFunction: forFirst(1, completeResults, completeFiles),
	}, "config", "replay", "trials", "timeout", "listen", "max-calls", "json")}
	m.out.bind(m.Command)
	m.Flags().StringVar(&m.kind, "finding", "", "the `KIND` of finding to keep, or crashed (default: the weightiest)")
	describeTrials(m.Command, "tries for each step, which fails if any shows the finding (default: by the finding's rate)")
	m.Flags().Lookup("config").Usage = "config `FILE` (default: the trial's own)"
	m.RunE = func(_ *cobra.Command, args []string) error {
		operands, agent := splitAtDash(m.Command, args)
		if len(operands) > 1 {
			return fmt.Errorf(`unexpected argument %q; an agent's command goes after "--"`, operands[1])
		}
		m.operands = len(operands)
		err := m.minimize(strings.Join(operands, ""), agent)
		if errors.Is(err, repro.ErrNoFailure) {
			return noVerdict(err)
		}
		return err
	}
	return m.Command
}

func (m *minimizeCommand) minimize(run string, agent []string) (err error) {
	if m.kind != "" && !slices.Contains(config.QueryKinds(), m.kind) {
		return fmt.Errorf("unknown kind of finding %q%s", m.kind, names.DidYouMean(m.kind, config.QueryKinds()))
	}
	sought := config.FindingQuery{Kind: finding.Kind(m.kind)}
	shrinksFile := isReproducer(run)
	if shrinksFile && fileio.SameFile(run, m.out.path) {
		m.out.force = true
	}
	if err := m.out.check(); err != nil {
		return err
	}
	var failure repro.Failure
	if shrinksFile {
		m.configPath = run
		if err = m.prepare(agent); err == nil {
			err = m.checkReproducer()
		}
	} else if failure, err = m.findFailure(run, sought); err == nil {
		err = m.prepareFromTrial(failure.Settings, agent)
	}
	if err != nil {
		return err
	}

	s := &repro.Shrinker{Bench: m.runner.Bench, Task: m.runner.Tasks[0], Progress: func(line string) { m.PrintErrln(line) }}
	if m.Flags().Changed("trials") {
		s.Repeats = m.trials
	}
	if s.Dir, m.hold, err = store.NewStepsDir(m.config.Dir); err != nil {
		return noVerdict(err)
	}
	defer m.release()
	m.PrintErrln("The agent will run many times.", m.describeWrites())
	if shrinksFile {
		failure, err = s.Reproduce(m.Context(), m.config, cmp.Or(sought, m.config.Reproduce), repro.SeedOf(m.config))
	}
	if err == nil {
		m.PrintErrf("Which faults does it take for %q?\n", failure.Finding.String())
		err = s.Shrink(m.Context(), failure)
	}
	if err != nil && m.Context().Err() != nil {
		err = errors.New("interrupted")
	}
	if s.Scenarios == nil {
		return noVerdict(fmt.Errorf("nothing was written: %w", err))
	}
	return m.saveAndPrint(s, err)
}

func (m *minimizeCommand) findFailure(run string, sought config.FindingQuery) (failure repro.Failure, err error) {
	defer exitIfStuckReading(m.Command)()
	locate := store.Locate
	if run == "" {
		locate = store.ResolveResult
	}
	if err := checkConfigExists(m.configPath); err != nil {
		return failure, err
	}
	name := run
	if run, err = locate(name, filepath.Dir(m.configPath)); err != nil {
		return failure, err
	}
	printIfLatest(m.Command, name, run)
	return repro.FindFailure(run, sought)
}

// prepareFromTrial sets things up as they were for a stored trial, where no flag says otherwise.
func (m *minimizeCommand) prepareFromTrial(was trial.Settings, command []string) error {
	defer exitIfStuckReading(m.Command)()
	if err := m.checkFlags(command); err != nil {
		return err
	}
	if m.configPath == "" && was.Config != "" {
		if _, err := os.Stat(was.Config); err != nil {
			return fmt.Errorf("the trial's config, %s, is not there; name it with --config", was.Config)
		}
	}
	m.configPath = cmp.Or(m.configPath, was.Config)
	m.adopt(was)
	if err := m.loadConfig(); err != nil {
		return err
	}
	if m.prompt == "" && (len(m.config.Tasks) > 0 || was.Task != runner.DefaultTask) {
		m.taskNames = []string{was.Task}
	}
	m.runner = &runner.Runner{}
	return m.setUpBench(command)
}

// saveAndPrint saves the smallest set, also if the search was cut short.
func (m *minimizeCommand) saveAndPrint(s *repro.Shrinker, searchErr error) error {
	headline := fmt.Sprintf("%s needs %d of the %d faults that fired", s.Finding, len(s.Scenarios), s.Fired)
	if s.Fired == 1 {
		headline = fmt.Sprintf("%s needs the one fault that fired", s.Finding)
	}
	if searchErr != nil || s.Unclear > 0 {
		headline = strings.Replace(headline, " needs ", " needs at most ", 1)
	}
	err := m.out.save(m.Command, repro.File{
		Title: headline + ".", Config: m.config, Launch: s.Bench.Launch(s.Task), Secrets: s.Bench.Secrets(), Recorded: s.Servers,
		Task: s.Task.Name, Seed: s.Seed, Scenarios: s.Scenarios, Finding: s.Finding, Seen: s.Seen,
	})
	if err != nil {
		return fmt.Errorf("%w; to go on from the smallest set, minimize %s", err, s.Witness)
	}
	if s.Unclear > 0 {
		printWarning(m.Command, fmt.Sprintf("%d of %d trials had no verdict, as after a replay miss, so fewer faults may do; see %s", s.Unclear, s.Trials, s.Dir))
	}
	if m.asJSON {
		err = writeJSON(m.OutOrStdout(), minimizeReport{1, m.out.path, searchErr == nil, s.Shrunk, config.FormatScenarios(s.Scenarios...)})
	} else {
		err = m.out.show(m.Command, fmt.Sprintf("%s (%d trials):", headline, s.Trials), s.Scenarios)
		m.PrintErrf("It showed in %.0f%% of %s, so it takes %d without it to call it gone.\n", 100*s.Seen.Share, term.Count(s.Seen.Trials, "trial"), s.Seen.TrialsToRuleOut())
	}
	if searchErr != nil {
		return noVerdict(fmt.Errorf("%w; the smallest set so far is saved. To go on: toolfault minimize %s -o %[2]s", searchErr, term.ShellWord(m.out.path)))
	}
	return err
}

// isReproducer tells a reproducer from a run, a result or a file of call records.
func isReproducer(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir() && !slices.Contains([]string{".json", ".jsonl"}, filepath.Ext(path))
}
