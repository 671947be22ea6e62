package cli

import (
	"cmp"
	"errors"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/experiment/repro"
	"github.com/toolfault/toolfault/internal/experiment/runner"
	"github.com/toolfault/toolfault/internal/experiment/trial"
	"github.com/toolfault/toolfault/internal/fileio"
	"github.com/toolfault/toolfault/internal/store"
	"github.com/toolfault/toolfault/internal/ui/report"
)

const defaultMaxCalls = 1000

// An experimentCommand is what run and explore share: all but the planning.
type experimentCommand struct {
	*cobra.Command
	gateFlags
	againFlags
	reader readerFlags
	guards guardFlags
	model  modelFlags
	kind   experiment.Kind
	// fill adds the cases to a new plan.
	fill func(*experiment.Plan) error
	// review, if set, may change the result before it is printed.
	review func(*experiment.Result) error
	// describe, if set, says how many trials will run, where the plan can't.
	describe func(*experiment.Plan) string
	// operands is the number of arguments that come before "--".
	operands int

	configPath, replay, prompt, runDir, label, planPath, output, profile, shardText, listen string
	taskNames                                                                               []string
	seed                                                                                    int64
	trials, jobs, maxCalls                                                                  int
	timeout                                                                                 time.Duration
	dryRun, everyCase                                                                       bool

	config *config.Config
	runner *runner.Runner
	// hold, once set, keeps prune and --resume away from the directory.
	hold io.Closer
}

func (e *experimentCommand) run(args []string) error {
	return e.runAndThen(args, func(result *experiment.Result) error { return e.finish(e.Command, result) })
}

// runAndThen gives the result to finish. A dry run has none.
func (e *experimentCommand) runAndThen(args []string, finish func(*experiment.Result) error) error {
	if err := e.prepare(args); err != nil {
		return err
	}
	defer e.release()
	plan, err := e.plan()
	if err != nil && e.Context().Err() != nil {
		return noVerdict(errors.New("interrupted before the plan was made"))
	} else if err != nil {
		return err
	}
	if e.cases != nil && e.runner.CleanRunProblem() == "" {
		if err := plan.KeepCases(e.cases); err != nil {
			return err
		}
	}
	if err := e.runner.Check(plan); err != nil {
		return err
	}
	// The warnings come last, so that a long table doesn't push them out of sight.
	defer func() {
		for _, warning := range e.runner.Misnamed(e.config, plan) {
			printWarning(e.Command, warning)
		}
	}()
	if e.dryRun {
		return e.showPlan(plan)
	}
	if err := e.ensureDir(); err != nil {
		return err
	}
	e.PrintErrln(e.announce(plan), e.describeWrites())
	bar := report.NewProgress(e.ErrOrStderr())
	e.runner.Progress, e.runner.Label = bar.Show, e.runner.Bench.Redactor().Text(e.label)
	e.runner.Estimated = func(estimate experiment.Estimate) {
		bar.Clear()
		e.PrintErrln(report.Estimate(estimate))
	}
	result, err := e.runner.Run(e.Context(), plan)
	bar.Clear()
	if err == nil && e.review != nil {
		err = e.review(result)
	}
	if err != nil {
		return noVerdict(err)
	}
	if err := plan.CheckDerived(result); err != nil {
		return err
	}
	return finish(result)
}

func (e *experimentCommand) prepare(args []string) (err error) {
	defer exitIfStuckReading(e.Command)()
	if err := e.checkFlags(args); err != nil {
		return err
	}
	if err := e.loadEarlier(); err != nil {
		return err
	}
	if err := e.loadConfig(); err != nil {
		return err
	}
	e.runner = &runner.Runner{EveryCase: e.everyCase, Jobs: e.jobs, Resample: e.resampling()}
	if e.runner.MaxRate, err = e.rate(); err != nil {
		return err
	}
	if e.runner.Shard, err = parseShard(e.shardText); err != nil {
		return err
	}
	if err := e.setUpBench(args); err != nil {
		return err
	}
	return e.model.apply(e.Command, e.runner)
}

// loadConfig reads the config, and puts the flags on top of it.
func (e *experimentCommand) loadConfig() (err error) {
	if e.config, err = loadReplayed(e.configPath, e.replay); err != nil {
		return err
	}
	return cmp.Or(e.reader.apply(e.config), e.guards.apply(e.config))
}

// setUpBench gives the runner its tasks and its agent.
func (e *experimentCommand) setUpBench(command []string) (err error) {
	if e.runner.Tasks, err = runner.ChooseTasks(e.config, e.taskNames, e.prompt); err != nil {
		return err
	}
	agent, err := e.agent(command)
	if err != nil {
		return err
	}
	e.runner.Bench, err = trial.NewBench(e.config, agent, e.maxCalls)
	return err
}

// agent returns the config's agent. A command after "--" replaces its command, and runs in the current
// directory. With none, that of an earlier experiment does.
func (e *experimentCommand) agent(command []string) (config.Agent, error) {
	agent := config.Agent{Timeout: config.DefaultAgentTimeout}
	if e.config.Agent != nil {
		agent = *e.config.Agent
	}
	agent.Timeout, agent.Listen = cmp.Or(e.timeout, agent.Timeout), cmp.Or(e.listen, e.launched.Listen, agent.Listen)
	if agent.Listen != "" && e.jobs > 1 {
		return agent, errors.New("trials on one address run one at a time, so --jobs can't go with --listen; for more, run shards with an agent each")
	}
	switch {
	case len(command) > 0:
		agent.Command, agent.Dir = command, ""
	case repro.HoldsPlaceholder(trial.Launch{Command: e.launched.Command}):
		return agent, errors.New(`the agent's command held a secret, which was not stored; give the command again after "--"`)
	case len(e.launched.Command) > 0:
		agent.Command, agent.Dir = e.launched.Command, e.launched.Dir
	default:
		agent.Dir = cmp.Or(e.launched.Dir, agent.Dir)
	}
	if len(agent.Command) == 0 {
		return agent, errors.New(`which agent? Give its command after "--", or as agent.command in toolfault.yaml`)
	}
	return agent, nil
}

// ensureDir gives the experiment a directory, if it has none yet.
func (e *experimentCommand) ensureDir() (err error) {
	if e.runner.Dir != "" {
		return nil
	}
	if e.runDir != "" {
		if e.runner.Dir, err = store.UseResultDir(e.runDir); err == nil {
			e.hold, err = fileio.HoldDir(e.runner.Dir)
		}
		return err
	}
	if e.runner.Dir, e.hold, err = store.NewResultDir(e.config.Dir); err != nil {
		return noVerdict(err)
	}
	return nil
}

func (e *experimentCommand) release() {
	if e.runner != nil && e.runner.Bench != nil {
		e.runner.Bench.Close()
	}
	if e.hold != nil {
		_ = e.hold.Close() // nothing was written through it
	}
}
