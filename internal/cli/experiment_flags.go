package cli

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/experiment/runner"
)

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

// newExperimentCommand makes cmd an experiment that has only the named flags, and one trial by default.
func newExperimentCommand(cmd *cobra.Command, flags ...string) *experimentCommand {
	e := &experimentCommand{kind: experiment.Run, Command: &cobra.Command{}}
	e.bind(1)
	for _, name := range flags {
		cmd.Flags().AddFlag(e.Flags().Lookup(name))
	}
	e.reader.bind(cmd)
	e.Command = cmd
	return e
}

// describeTrials is for a command that chooses the number of trials itself unless it is given one.
func describeTrials(cmd *cobra.Command, usage string) {
	flag := cmd.Flags().Lookup("trials")
	flag.Usage, flag.DefValue = usage, "0"
}
