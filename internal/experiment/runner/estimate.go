package runner

import (
	"slices"

	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/llm/api"
)

// Estimate returns what the model has cost so far, and what the shard's faulted trials should cost,
// going by the clean runs. It is false if there is no clean run with a real model to go by.
func (r *Runner) Estimate(plan *experiment.Plan) (estimate experiment.Estimate, known bool) {
	var jobs []*job
	for position, held := range plan.HeldBy(r.Shard) {
		if spec := plan.Cases[position]; held && !spec.IsBaseline() {
			jobs = append(jobs, newJob(spec, position, plan.Trials))
		}
	}
	return r.estimate(jobs)
}

func (r *Runner) estimate(jobs []*job) (estimate experiment.Estimate, known bool) {
	estimate.Spent, estimate.Limit = r.models.meter.Usage(), r.MaxTokens
	r.models.mu.Lock()
	defer r.models.mu.Unlock()
	for _, j := range jobs {
		clean := r.models.recordings[sample{j.spec.Task, 0}].clean
		if clean == nil || len(clean.costs) == 0 {
			continue
		}
		replayed := 0
		if !r.FreshModel {
			replayed = min(clean.askedBeforeFault(j.spec), len(clean.costs))
		}
		// The rest of the task, and one more call to decide what to do about the fault.
		cost := clean.costs[len(clean.costs)-1].Plus(api.Usage{ReplayedCalls: replayed})
		for _, live := range clean.costs[replayed:] {
			cost = cost.Plus(live)
		}
		for _, t := range j.trials {
			if t == nil {
				estimate.Trials, estimate.ToCome = estimate.Trials+1, estimate.ToCome.Plus(cost)
			}
		}
	}
	return estimate, estimate.Trials > 0 && r.Bench.HasRealModel()
}

// showEstimate comes between the baselines and the faulted jobs.
func (r *Runner) showEstimate(faulted []*job) {
	if estimate, known := r.estimate(faulted); known && r.Estimated != nil {
		r.Estimated(estimate)
	}
}

// askedBeforeFault returns how many calls the model answers before a case's first fault can fire.
func (c *cleanCalls) askedBeforeFault(spec experiment.Spec) int {
	scenarios, _ := config.ParseScenarios(spec.Scenarios) // checked before the first trial
	first := slices.IndexFunc(c.sites, func(site experiment.Site) bool {
		if spec.Cell != nil {
			return site == spec.Cell.Site
		}
		for _, s := range scenarios {
			if s.Match.ToolName == "" || s.Match.ToolName == site.Tool {
				return true
			}
		}
		return false
	})
	if first < 0 {
		return 0
	}
	return c.asked[first]
}
