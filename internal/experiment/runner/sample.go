package runner

import (
	"context"
	"math"
	"slices"

	"github.com/toolfault/toolfault/faults"
	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/experiment/trial"
)

const (
	// repeatTrials is how many trials the first case of a finding gets, to show whether the agent varies.
	repeatTrials = 3
	// varyingTrials is how many each failing case gets once it does.
	varyingTrials = 10
)

// sampleAgain gives more trials to the faulted cases that need them. It goes by the
// trials so far and nothing else, so that a resumed experiment does the same.
func (r *Runner) sampleAgain(ctx context.Context, plan *experiment.Plan, jobs []*job) error {
	for {
		var extended []*job
		room := r.roomLeft(plan, jobs)
		for i, wanted := range r.wantedTrials(plan, jobs) {
			if more := min(wanted-len(jobs[i].trials), room); more > 0 {
				jobs[i].trials = append(jobs[i].trials, make([]*experiment.Trial, more)...)
				extended, room, r.total = append(extended, jobs[i]), room-more, r.total+more
			}
		}
		if extended == nil {
			return nil
		}
		if err := r.runAll(ctx, plan, extended); err != nil {
			return err
		}
	}
}

// roomLeft returns how many more trials fit in the shard's part of the budget.
func (r *Runner) roomLeft(plan *experiment.Plan, jobs []*job) int {
	if plan.Budget == 0 {
		return math.MaxInt
	}
	room := plan.Budget / max(r.Shard.Count, 1)
	for _, j := range jobs {
		room -= len(j.asCase().Trials)
	}
	return room
}

// wantedTrials returns how many trials each job should have by the end of the next round.
func (r *Runner) wantedTrials(plan *experiment.Plan, jobs []*job) []int {
	soFar, wanted := experiment.Result{}, make([]int, len(jobs))
	for _, j := range jobs {
		soFar.Cases = append(soFar.Cases, j.asCase())
	}
	soFar.Decide()
	varies := r.Resample.IfItVaries && soFar.Varies()
	for i, c := range soFar.Cases {
		wentWrong := slices.ContainsFunc(c.Trials, func(t experiment.Trial) bool { return t.Error != "" })
		finding := slices.IndexFunc(soFar.Findings, func(f experiment.Cause) bool { return f.Cases[0] == c.Title() })
		switch {
		case len(c.Trials) == 0 || wentWrong:
		case r.Again != nil:
			if r.Again(&jobs[i].spec, c.Trials) {
				wanted[i] = len(c.Trials) + 1
			}
		case c.Violations == 0:
			wanted[i] = min(len(c.Trials)+max(r.Jobs, 1), plan.Confirm[c.Title()])
		case varies:
			wanted[i] = varyingTrials
		case r.Resample.IfItVaries && finding >= 0 && r.Bench.HasRealModel():
			wanted[i] = repeatTrials - finding // each is paid for in full, so later findings get fewer
		case r.Resample.IfItVaries && finding >= 0:
			wanted[i] = repeatTrials
		default:
			wanted[i] = r.Resample.Trials
		}
	}
	return wanted
}

// seedOf returns the seed of a job's trial. A case of explore that is sampled again keeps
// the values that its fault drew, so that only the agent can differ.
func seedOf(plan *experiment.Plan, j *job, n int) int64 {
	if j.spec.Cell != nil {
		if fault, err := faults.NewFault(j.spec.Cell.Kind); err == nil && trial.IsRandom(fault) {
			n %= plan.Trials
		}
	}
	return plan.Seed + int64(n)
}
