package runner

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/guard"
)

// guardsFolder, in a result's directory, holds a result for each set of guards that was tried.
const guardsFolder = "guards"

// TryGuards runs a result's failing cases under the guards that could help, and then all its cases under the
// smallest set that did. It tells announce of each run. Whatever happens, the report says how far it came.
func (r *Runner) TryGuards(ctx context.Context, result *experiment.Result, trials int, announce func(guards []string, cases int)) *experiment.GuardReport {
	report := experiment.NewGuardReport(result)
	t := guardTrials{Runner: r, result: result, trials: trials, announce: announce, cures: map[experiment.Failure][][]string{}}
	err := t.findCures(ctx)
	if set := experiment.SmallestCure(t.cures, guard.Names()); err == nil && len(set) > 0 {
		var guarded *experiment.Result
		if guarded, err = t.run(ctx, "all", set, t.wholePlan()); err == nil {
			report.Recommended, report.Dir = set, guarded.Dir
			report.Compare(result, guarded)
		}
	}
	if err != nil {
		report.Incomplete = err.Error()
	}
	return report
}

type guardTrials struct {
	*Runner
	result   *experiment.Result
	trials   int
	announce func(guards []string, cases int)
	// cures holds for each failure the sets of guards that cured it.
	cures map[experiment.Failure][][]string
}

// findCures tries each guard alone, and then several together on the cases that none cured.
func (t *guardTrials) findCures(ctx context.Context) error {
	if t.result.Interrupted {
		return errors.New("the experiment was interrupted, so no guard was tried")
	}
	off := slices.DeleteFunc(guard.Names(), func(name string) bool { return slices.Contains(t.result.GuardedBy, name) })
	for _, name := range off {
		if err := t.try(ctx, []string{name}, func(c experiment.Case) bool { return slices.Contains(c.GuardsThatCouldHelp(off), name) }); err != nil {
			return err
		}
	}
	// A guard may turn a failure into one that takes another, as when verify's error leads to a retry.
	isUncured := func(c experiment.Case) bool {
		return len(c.GuardsThatCouldHelp(off)) > 0 && slices.ContainsFunc(c.Failures(), func(f experiment.Failure) bool { return t.cures[f] == nil })
	}
	uncured := slices.DeleteFunc(slices.Clone(t.result.Cases), func(c experiment.Case) bool { return !isUncured(c) })
	if len(off) < 2 {
		return nil
	}
	if err := t.try(ctx, off, isUncured); err != nil {
		return err
	}
	return t.narrow(ctx, off, uncured)
}

// narrow tries the failures that it took all guards to cure without each guard in turn, and drops those that none of them misses.
func (t *guardTrials) narrow(ctx context.Context, off []string, uncured []experiment.Case) error {
	var failures []experiment.Failure
	for _, c := range uncured {
		failures = append(failures, slices.DeleteFunc(c.Failures(), func(f experiment.Failure) bool { return len(t.cures[f]) != 1 || len(t.cures[f][0]) != len(off) })...)
	}
	needed := off
	for _, name := range slices.Backward(off) {
		fewer := slices.DeleteFunc(slices.Clone(needed), func(other string) bool { return other == name })
		if len(failures) == 0 || len(fewer) == 0 {
			break
		}
		if err := t.try(ctx, fewer, func(c experiment.Case) bool {
			return slices.ContainsFunc(failures, func(f experiment.Failure) bool { return f.Case == c.Title() })
		}); err != nil {
			return err
		}
		if !slices.ContainsFunc(failures, func(f experiment.Failure) bool { return !slices.Equal(t.cures[f][len(t.cures[f])-1], fewer) }) {
			needed = fewer
		}
	}
	return nil
}

// try runs the failing cases that are picked under a set of guards, and notes what that cured.
func (t *guardTrials) try(ctx context.Context, set []string, picks func(experiment.Case) bool) error {
	picked := *t.result
	picked.Cases = slices.DeleteFunc(slices.Clone(picked.Cases), func(c experiment.Case) bool { return c.Outcome != experiment.Failed || !picks(c) })
	if len(picked.Cases) == 0 {
		return nil
	}
	guarded, err := t.run(ctx, strings.Join(set, "+"), set, picked.PlanOfFailures(t.trials))
	if err != nil {
		return err
	}
	for _, c := range picked.Cases {
		for _, f := range c.CuredIn(guarded) {
			t.cures[f] = append(t.cures[f], set)
		}
	}
	return nil
}

func (t *guardTrials) wholePlan() *experiment.Plan {
	plan := t.result.PlanOfFailures(t.trials)
	plan.Cases = nil
	for _, c := range t.result.Cases {
		plan.Cases = append(plan.Cases, c.Spec)
	}
	return plan
}

func (t *guardTrials) run(ctx context.Context, name string, set []string, plan *experiment.Plan) (*experiment.Result, error) {
	t.announce(set, len(plan.Cases))
	r := &Runner{
		Bench: t.Bench.WithGuards(set), Tasks: t.Tasks, Dir: filepath.Join(t.Dir, guardsFolder, name), Jobs: t.Jobs,
		EveryCase: t.EveryCase, FreshModel: t.FreshModel, MaxTokens: t.MaxTokens, MaxRate: t.MaxRate, Progress: t.Progress,
	}
	if t.MaxTokens > 0 && t.result.Usage != nil {
		r.MaxTokens = max(1, t.MaxTokens-t.result.Usage.Tokens())
	}
	if err := errors.Join(os.RemoveAll(r.Dir), os.MkdirAll(r.Dir, 0o700)); err != nil { // a resumed result may have one
		return nil, err
	}
	result, err := r.Run(ctx, plan)
	if err != nil {
		return nil, err
	}
	t.result.AddUsage(result.Usage)
	if result.Interrupted {
		return nil, errors.New("the trials under guards were stopped early: " + result.Reason)
	}
	return result, nil
}
