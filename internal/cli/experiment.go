package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strconv"
	"strings"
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
	"github.com/toolfault/toolfault/internal/ui/term"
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

func (e *experimentCommand) bind(trials int) {
	e.RunE = func(_ *cobra.Command, args []string) error { return e.run(args) }
	e.gateFlags.bind(e.Command)
	e.reader.bind(e.Command)
	e.guards.bind(e.Command)
	e.bindAgain()
	e.model.bind(e.Command)
	flags := e.Flags()
	flags.StringVar(&e.configPath, "config", "", configUsage)
	flags.StringVar(&e.replay, "replay", "", "answer from the recorded `RUN`, in place of every server")
	flags.StringArrayVar(&e.taskNames, "task", nil, "only the task `NAME` (repeatable)")
	flags.StringVar(&e.prompt, "prompt", "", "one task with this `TEXT`, in place of the config's tasks")
	flags.IntVar(&e.trials, "trials", trials, "trials for each case")
	flags.StringVar(&e.profile, "profile", "", "smoke is 3 trials, and full is 20")
	flags.Int64Var(&e.seed, "seed", 0, "seed `N` of each case's first trial (default: the config's, or a new one)")
	flags.IntVar(&e.jobs, "jobs", 1, "trials at a time; more than one needs servers that share no state")
	flags.DurationVar(&e.timeout, "timeout", 0, "time for each trial (default: the config's agent.timeout, or 2m)")
	flags.StringVar(&e.listen, "listen", "", "serve all trials on `HOST:PORT`, for an agent that outlives them (default: the config's agent.listen)")
	flags.IntVar(&e.maxCalls, "max-calls", defaultMaxCalls, "stop an agent that makes more calls than this in a trial")
	flags.StringVar(&e.runDir, "run-dir", "", "keep the result and its trials in `DIR`")
	flags.StringVar(&e.label, "label", "", "`TEXT` to remember the result by")
	flags.BoolVar(&e.dryRun, "dry-run", false, "print the plan, and run no faulted trial")
	flags.StringVarP(&e.output, "output", "o", "", "with --dry-run, save the plan in `FILE`")
	flags.StringVar(&e.planPath, "plan", "", "run the plan saved in `FILE`")
	flags.StringVar(&e.shardText, "shard", "", "run part `I/N` of the plan; 'toolfault gate' merges the parts")
	e.MarkFlagsMutuallyExclusive("trials", "profile")
	e.MarkFlagsMutuallyExclusive("task", "prompt")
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

// profiles maps each --profile to its number of trials.
func profiles() map[string]int { return map[string]int{"smoke": 3, "full": 20} }

func (e *experimentCommand) checkFlags(args []string) error {
	if e.profile != "" {
		e.trials = profiles()[strings.ToLower(e.profile)]
		if e.trials == 0 {
			return fmt.Errorf("--profile is %q; expected smoke or full", e.profile)
		}
	}
	if err := e.checkSettled(); err != nil {
		return err
	}
	hasStrayArgument := len(args) > 0 && e.ArgsLenAtDash() != e.operands
	switch {
	case hasStrayArgument:
		return fmt.Errorf(`unexpected argument %q; the agent's command goes after "--"`, args[0])
	case !e.limitsInRange():
		return fmt.Errorf("--trials (up to %d), --jobs (up to %d), --max-calls and --timeout must be above zero", experiment.MaxTrials, runner.MaxJobs)
	case e.output != "" && !e.dryRun:
		return errors.New("-o saves a plan, and so needs --dry-run; for a report, see 'toolfault report'")
	case e.kind == experiment.Explore && e.shardText != "" && e.planPath+e.failed == "":
		return errors.New("shards of explore must share a plan: save one with --dry-run -o plan.json, and give it with --plan")
	}
	return nil
}

func (e *experimentCommand) limitsInRange() bool {
	return e.trials >= 1 && e.trials <= experiment.MaxTrials && e.jobs >= 1 && e.jobs <= runner.MaxJobs && e.maxCalls >= 1 && e.timeout >= 0
}

func parseShard(text string) (shard experiment.Shard, err error) {
	if text == "" {
		return shard, nil
	}
	index, count, _ := strings.Cut(text, "/")
	shard.Index, _ = strconv.Atoi(strings.TrimSpace(index))
	shard.Count, _ = strconv.Atoi(strings.TrimSpace(count))
	if shard.Index < 1 || shard.Index > shard.Count {
		return shard, fmt.Errorf("--shard is %q; expected I/N with I from 1 to N, such as 2/3", text)
	}
	return shard, nil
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

func (e *experimentCommand) plan() (*experiment.Plan, error) {
	if e.earlier != nil {
		return e.planOfEarlier()
	}
	if e.planPath != "" {
		defer exitIfStuckReading(e.Command)()
		plan, err := experiment.LoadPlan(e.planPath)
		if err == nil && plan.Kind != e.kind {
			err = fmt.Errorf("%s is a plan for 'toolfault %s'", e.planPath, plan.Kind)
		}
		return plan, err
	}
	plan, seeded := experiment.NewPlan(e.kind, e.seed, e.trials), e.Flags().Changed("seed")
	switch {
	case seeded:
	case e.config.Seed != nil:
		plan.Seed, seeded = *e.config.Seed, true
	case e.shardText == "":
		plan.Seed, seeded = rand.Int64N(1<<31), true
	}
	if err := e.fill(plan); err != nil {
		return nil, err
	}
	if !seeded {
		plan.Seed = plan.SharedSeed()
	}
	return plan, nil
}

func (e *experimentCommand) showPlan(plan *experiment.Plan) error {
	if e.output != "" {
		if err := plan.Save(e.output); err != nil {
			return err
		}
	}
	if estimate, known := e.runner.Estimate(plan); known {
		defer e.PrintErrln(report.Estimate(estimate))
	}
	if e.asJSON {
		return writeJSON(e.OutOrStdout(), plan)
	}
	e.PrintErrln(describeWork(plan, e.runner.Shard, e.jobs), e.describeWrites())
	return report.WritePlan(e.OutOrStdout(), plan, e.runner.Shard)
}

func describeWork(plan *experiment.Plan, shard experiment.Shard, jobs int) string {
	cases := 0
	for _, held := range plan.HeldBy(shard) {
		if held {
			cases++
		}
	}
	text := fmt.Sprintf("%s (%s × %d), %d at a time, seed %d", term.Count(cases*plan.Trials, "trial"), term.Count(cases, "case"), plan.Trials, jobs, plan.Seed)
	if plan.Depth > 1 {
		text += fmt.Sprintf(", and more for the recovery calls, up to the budget of %d", plan.Budget)
	}
	return text + "."
}

func (e *experimentCommand) describeWrites() string {
	var names []string
	for _, server := range e.config.Servers {
		if server.Replay == "" && server.Mock == "" {
			names = append(names, server.Name)
		}
	}
	if e.config.Replay != "" || names == nil && len(e.config.Servers) > 0 {
		return "No server takes real writes: all are replayed or mocked."
	}
	if names == nil {
		return "Real writes go to the servers of the agent's own registered config."
	}
	return "Real writes go to: " + strings.Join(names, ", ") + "."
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
