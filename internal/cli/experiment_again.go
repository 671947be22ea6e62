package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/experiment/repro"
	"github.com/toolfault/toolfault/internal/experiment/trial"
	"github.com/toolfault/toolfault/internal/fileio"
	"github.com/toolfault/toolfault/internal/store"
)

// againFlags choose the cases that are run, or run again.
type againFlags struct {
	cases          []string
	resume, failed string
	resample       int

	// earlier is the result that --resume or --failed names, and launched how its agent was run.
	earlier  *experiment.Result
	launched trial.Launch
}

func (e *experimentCommand) bindAgain() {
	flags := e.Flags()
	flags.StringArrayVar(&e.cases, "case", nil, "only the case `NAME` or TASK/NAME (repeatable)")
	flags.StringVar(&e.failed, "failed", "", "only the cases that failed in the result `RUN`")
	flags.StringVar(&e.resume, "resume", "", "finish the interrupted result in `DIR`")
	flags.IntVar(&e.resample, "resample", 0, "give each failing case `N` trials in all (default: 10 if a repeat shows that the agent varies)")
}

// checkSettled refuses a flag that a plan or an earlier result has settled.
func (e *experimentCommand) checkSettled() error {
	planning := []string{"task", "together", "scenario", "fault", "preset", "kinds", "depth", "budget"}
	sampling := []string{"seed", "trials", "profile"}
	for _, rule := range []struct {
		source, advice string
		settled        []string
	}{
		{"resume", "the result that is resumed", slices.Concat(planning, sampling, []string{"plan", "failed", "case", "shard", "resample", "guard", "run-dir", "dry-run"})},
		{"failed", "the result that --failed names", slices.Concat(planning, []string{"plan"})},
		{"plan", "the plan; give it when you make the plan", slices.Concat(planning, sampling)},
	} {
		if !e.Flags().Changed(rule.source) {
			continue
		}
		if rule.source != "plan" && e.resume+e.failed == "" {
			return fmt.Errorf("--%s is empty; give a result's directory, id or label", rule.source)
		}
		if i := slices.IndexFunc(rule.settled, e.Flags().Changed); i >= 0 && e.resume+e.failed+e.planPath != "" {
			return fmt.Errorf("--%s is settled by %s", rule.settled[i], rule.advice)
		}
	}
	if e.resample < 0 || e.resample > experiment.MaxTrials {
		return fmt.Errorf("--resample is a number of trials from 0 to %d", experiment.MaxTrials)
	}
	return nil
}

// loadEarlier reads the result that --resume or --failed names. Where no flag says otherwise, things are set up as they were for it.
func (e *experimentCommand) loadEarlier() error {
	name := e.resume + e.failed
	if name == "" {
		return nil
	}
	if _, err := os.Stat(filepath.Join(name, experiment.TrialsFolder)); err == nil && !store.IsResult(name) {
		return fmt.Errorf("%s was stopped before it had a plan or a result; run the experiment again", name)
	}
	path, err := store.ResolveResult(name, filepath.Dir(e.configPath))
	if err != nil {
		return err
	}
	if e.earlier, err = loadDecided(path); err != nil {
		return err
	}
	if e.earlier.OfReproducer() {
		return fmt.Errorf("%s is the result of a reproducer; run that again with 'toolfault repro'", name)
	} else if e.earlier.Kind != e.kind {
		return fmt.Errorf("%s is a result of 'toolfault %s'", name, e.earlier.Kind)
	}
	was := trial.FirstSettings(e.earlier.Dir)
	// A result that was copied from another machine names a config that isn't here.
	if _, err := os.Stat(was.Config); err == nil {
		e.configPath = cmp.Or(e.configPath, was.Config)
	}
	if e.prompt == "" && repro.HoldsPlaceholder(trial.Launch{Prompt: was.Launch.Prompt}) {
		return errors.New("the prompt held a secret, which was not stored; give it again with --prompt")
	}
	e.adopt(was)
	return nil
}

// adopt takes a stored trial's settings where no flag says otherwise.
func (e *experimentCommand) adopt(was trial.Settings) {
	e.launched = was.Launch
	if !e.Flags().Changed("guard") {
		e.guards.typed = was.Launch.Guards
	}
	e.replay, e.timeout, e.prompt = cmp.Or(e.replay, was.Replay), cmp.Or(e.timeout, was.Launch.Timeout), cmp.Or(e.prompt, was.Launch.Prompt)
	if !e.Flags().Changed("max-calls") {
		e.maxCalls = cmp.Or(was.Launch.MaxCalls, e.maxCalls)
	}
}

// planOfEarlier returns the plan for --resume or --failed.
func (e *experimentCommand) planOfEarlier() (*experiment.Plan, error) {
	stored, err := experiment.LoadPlan(filepath.Join(e.earlier.Dir, experiment.PlanFile))
	if e.resume != "" {
		if err != nil {
			return nil, fmt.Errorf("%w; --resume needs the result's whole directory", err)
		}
		return stored, e.takeOver(stored)
	}
	if err == nil && !e.choseTrials() {
		e.trials = stored.Trials
	}
	plan := e.earlier.PlanOfFailures(e.trials, e.cases...)
	if len(plan.Cases) == 0 {
		return nil, noVerdict(fmt.Errorf("no case failed in %s, so there is nothing to run again", e.failed))
	}
	if e.Flags().Changed("seed") {
		plan.Seed = e.seed
	}
	if e.choseTrials() {
		plan.Confirm = nil
	}
	e.runner.MaxRate = cmp.Or(e.runner.MaxRate, e.earlier.MaxRate)
	for _, spec := range plan.Cases {
		if needed := plan.Confirm[spec.Title()]; needed > 0 {
			e.PrintErrf("%q failed only at times, so it runs until it fails, or for %d trials.\n", spec.Title(), needed)
		}
	}
	return plan, nil
}

// takeOver has the runner go on with the earlier result, in its directory.
func (e *experimentCommand) takeOver(plan *experiment.Plan) (err error) {
	was := e.earlier
	if plan.ID() != was.Plan {
		return fmt.Errorf("the plan in %s is not that of its result", was.Dir)
	}
	if plan.Kind == experiment.Explore && was.Interrupted && !slices.ContainsFunc(plan.Cases, func(s experiment.Spec) bool { return !s.IsBaseline() }) {
		return fmt.Errorf("%s was stopped in its clean run, before it had any case; run the experiment again", was.Dir)
	}
	if e.hold, err = fileio.HoldUnusedDir(was.Dir); errors.Is(err, fileio.ErrHeld) {
		return fmt.Errorf("%s is still running; stop it first", was.Dir)
	} else if err != nil {
		return err
	}
	if now := e.runner.Bench.Launch(e.runner.Tasks[0]); !slices.Equal(now.Command, e.launched.Command) && e.launched.MaxCalls > 0 {
		printWarning(e.Command, "the agent's command is not the one that the earlier trials had")
	}
	if !was.Interrupted {
		e.PrintErrln("That result was not interrupted. Only trials that are missing or went wrong will run.")
	}
	r := e.runner
	r.Resumed, r.Dir, r.Shard, r.MaxRate, e.label = was, was.Dir, was.Shard, cmp.Or(r.MaxRate, was.MaxRate), cmp.Or(e.label, was.Label)
	return nil
}

func (e *experimentCommand) choseTrials() bool {
	return e.Flags().Changed("trials") || e.Flags().Changed("profile")
}

// resampling says what failing cases get. A number of trials that the user or a saved plan chose is kept to.
func (e *experimentCommand) resampling() experiment.Resample {
	switch {
	case e.resume != "":
		return e.earlier.Resample
	case e.Flags().Lookup("resample") == nil:
		return experiment.Resample{}
	case e.Flags().Changed("resample"):
		return experiment.Resample{Trials: e.resample}
	}
	return experiment.Resample{IfItVaries: !e.choseTrials() && e.planPath == "" && e.shardText == ""}
}
