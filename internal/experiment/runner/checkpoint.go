package runner

import (
	"path/filepath"
	"slices"
	"time"

	"github.com/toolfault/toolfault/internal/experiment"
)

// begin stores the plan, and a result that counts as interrupted until the last trial has
// run. So a toolfault that is killed leaves a result that says so, and that can be resumed.
func (r *Runner) begin(plan *experiment.Plan) error {
	r.began = time.Now()
	r.result = experiment.NewResult(plan, r.began)
	r.result.Dir, r.result.Label, r.result.Shard, r.result.MaxRate, r.result.Resample = r.Dir, r.Label, r.Shard, r.MaxRate, r.Resample
	r.result.GuardedBy = r.Bench.Guards()
	if r.Resumed != nil {
		r.result.Started, r.result.Seconds = r.Resumed.Started, r.Resumed.Seconds
	}
	if err := plan.Save(filepath.Join(r.Dir, experiment.PlanFile)); err != nil {
		return err
	}
	return r.resultSoFar(true).Save()
}

// checkpoint stores the trials that have finished. A large result is stored less often. The caller holds mu.
func (r *Runner) checkpoint() error {
	const trialsPerUnsaved = 100
	if r.done-r.saved <= r.done/trialsPerUnsaved {
		return nil
	}
	r.saved = r.done
	return r.resultSoFar(true).Save()
}

// resultSoFar returns the decided result of the trials that have finished.
func (r *Runner) resultSoFar(interrupted bool) *experiment.Result {
	result, planned := *r.result, map[string]bool{}
	for _, j := range r.jobs {
		result.Cases, planned[j.spec.Title()] = append(result.Cases, j.asCase()), true
	}
	if interrupted && r.Resumed != nil {
		// The cases at depth 2 are yet to be derived again.
		result.Cases = append(result.Cases, slices.DeleteFunc(slices.Clone(r.Resumed.Cases), func(c experiment.Case) bool { return planned[c.Title()] })...)
	}
	slices.SortStableFunc(result.Cases, func(a, b experiment.Case) int { return a.Position - b.Position })
	result.Interrupted = interrupted
	result.Seconds = experiment.Round(result.Seconds + time.Since(r.began).Round(time.Millisecond).Seconds())
	r.addUsage(&result)
	result.Decide()
	return &result
}
