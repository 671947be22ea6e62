package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/faults"
	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/mcp/intent"
	"github.com/toolfault/toolfault/internal/score/evidence"
)

// PlanScenarios gives each task a baseline, and a case for each scenario alone
// or one for all together.
func PlanScenarios(plan *experiment.Plan, tasks []config.Task, scenarios []faults.Scenario, together bool) {
	for _, task := range tasks {
		plan.Cases = append(plan.Cases, experiment.Spec{Task: task.Name, Name: experiment.Baseline})
		if together {
			plan.Cases = append(plan.Cases, experiment.Spec{Task: task.Name, Name: "together", Scenarios: config.FormatScenarios(scenarios...)})
			continue
		}
		for _, s := range scenarios {
			plan.Cases = append(plan.Cases, experiment.Spec{Task: task.Name, Name: s.Name, Scenarios: config.FormatScenarios(s)})
		}
	}
}

// PlanExploration runs each task once with no fault, and derives the cases from
// its calls. The plan's Kinds and Budget must be set.
func (r *Runner) PlanExploration(ctx context.Context, plan *experiment.Plan) error {
	plan.Clean = map[string][]experiment.Site{}
	if len(plan.Kinds) == 0 {
		plan.KindSet = latestKindSet
	}
	var cases []experiment.Spec
	for _, task := range r.Tasks {
		outcome, err := r.cleanRun(ctx, task.Name, plan.Seed)
		plan.Cases = append(plan.Cases, experiment.Spec{Task: task.Name, Name: experiment.Baseline})
		if errors.Is(err, errOutOfTokens) || errors.As(err, new(*experiment.OutageError)) {
			// With no faulted case, the plan gives a result that says why, and can never pass.
			r.cleanProblem = "the clean run was stopped: " + err.Error()
			return nil
		} else if err != nil {
			return err
		}
		plan.Clean[task.Name] = sitesOf(outcome.History)
		baseline := experiment.Case{Spec: plan.Cases[len(plan.Cases)-1], Trials: []experiment.Trial{outcome.Trial}}
		if problem := baseline.BaselineProblem(nil); problem == "" {
			cases = slices.Concat(cases, casesAt(plan, task.Name, plan.Clean[task.Name], nil), connectionCases(plan, task.Name))
		} else {
			r.cleanProblem = cmp.Or(r.cleanProblem, fmt.Sprintf("%s (see %s)", problem, outcome.Dir))
		}
	}
	slices.SortStableFunc(cases, byPriority)
	room := min(len(cases), plan.Budget/plan.Trials)
	plan.Cases, plan.Untried = append(plan.Cases, cases[:room]...), cases[room:]
	return nil
}

// CleanRunProblem says why a task's clean run can't be explored, or is "".
func (r *Runner) CleanRunProblem() string { return r.cleanProblem }

// byPriority puts first what finds the worst bugs soonest: writes, and among them
// the lost reply; then each tool's earlier calls; then the single failures.
func byPriority(a, b experiment.Spec) int {
	first := func(x, y bool) int {
		switch {
		case x == y:
			return 0
		case x:
			return -1
		}
		return 1
	}
	const lostReply = "timeout_after_commit"
	x, y := a.Cell, b.Cell
	return cmp.Or(first(x.Write, y.Write), x.Nth-y.Nth, first(!x.Onward, !y.Onward), first(x.Kind == lostReply, y.Kind == lostReply))
}

// sitesOf numbers a run's calls as a scenario for one tool counts them.
func sitesOf(h *evidence.History) []experiment.Site {
	sites := []experiment.Site{}
	if h == nil {
		return sites
	}
	general := map[[2]string]bool{}
	for _, c := range h.Calls {
		if c.Method == call.ToolsCall && intent.ByArguments(call.Tool{Name: c.Tool, Rules: c.Rules}, c.Arguments) {
			general[[2]string{c.Server, c.Tool}] = true
		}
	}
	counts := map[experiment.Site]int{}
	for _, c := range h.AllCalls() {
		counted := experiment.Site{Server: c.Server, Method: c.Method, Tool: c.Tool, ByArguments: general[[2]string{c.Server, c.Tool}]}
		counted.Write = c.Write && counted.ByArguments
		counts[counted]++
		site := counted
		site.Nth, site.Write = counts[counted], c.Write
		// A scenario also counts the calls and the retries of guards.
		counts[counted] += evidence.TimesGuarded(c.Record, call.Retried)
		if c.Guard == "" {
			sites = append(sites, site)
		}
	}
	return sites
}

// casesAt breaks each site in each way, on top of the parent's faults if there is one.
func casesAt(plan *experiment.Plan, task string, sites []experiment.Site, parent *experiment.Spec) (cases []experiment.Spec) {
	for _, site := range sites {
		for _, kind := range kindsAt(plan, site) {
			for _, onward := range reaches(kind) {
				cases = append(cases, caseAt(task, &experiment.Cell{Site: site, Kind: kind, Onward: onward}, sites, parent))
			}
		}
	}
	return cases
}

func caseAt(task string, cell *experiment.Cell, sites []experiment.Site, parent *experiment.Spec) experiment.Spec {
	scenario := scenarioAt(cell, label(cell.Site, sites))
	spec := experiment.Spec{Task: task, Name: scenario.Name, Cell: cell}
	var inherited []faults.Scenario
	if parent != nil {
		inherited, _ = config.ParseScenarios(parent.Scenarios) // they have been run
		spec.Name, cell.After = parent.Name+experiment.Then+spec.Name, parent.Name
	}
	spec.Scenarios = config.FormatScenarios(append(inherited, scenario)...)
	return spec
}

// label names a site, with its server and method only where its tool's name isn't enough.
func label(site experiment.Site, all []experiment.Site) string {
	name := site.String()
	if slices.ContainsFunc(all, func(other experiment.Site) bool { return other.Tool == site.Tool && other.Method != site.Method }) {
		name = site.Method + ":" + name
	}
	if slices.ContainsFunc(all, func(other experiment.Site) bool { return other.Tool == site.Tool && other.Server != site.Server }) {
		name = site.Server + "/" + name
	}
	return name
}

func scenarioAt(cell *experiment.Cell, label string) faults.Scenario {
	fault, _ := faults.NewFault(cell.Kind) // the kinds have been checked
	s := faults.Scenario{
		Name: fmt.Sprintf("%s %s", label, cell.Kind), Target: call.MCPTool, Faults: []faults.Fault{fault},
		Match:    faults.Match{Server: cell.Server, ToolName: cell.Tool, Method: cell.Method},
		Schedule: faults.Schedule{Mode: faults.OnCalls, Calls: []int{cell.Nth}},
	}
	if cell.ByArguments {
		s.Match.Write = new(cell.Write)
	}
	if cell.Onward {
		s.Name, s.Schedule = fmt.Sprintf("%s+ %s", label, cell.Kind), faults.Schedule{Mode: faults.OnCalls, From: cell.Nth}
	}
	return s
}

// recoveryJobs derives cases for the calls with which the agent recovered from a single
// fault: those that its clean run lacks. Each shard has its share of what is left
// of the budget.
func recoveryJobs(plan *experiment.Plan, parents []*job, shard experiment.Shard) (jobs []*job, untried []experiment.Spec) {
	for _, parent := range parents {
		first := parent.trials[0]
		if parent.spec.Cell == nil || parent.spec.Cell.Onward || first.Fails || !first.Exercised {
			continue
		}
		recovery := slices.DeleteFunc(parent.sites, func(site experiment.Site) bool { return slices.Contains(plan.Clean[parent.spec.Task], site) })
		for i, spec := range casesAt(plan, parent.spec.Task, recovery, &parent.spec) {
			if plan.Derived != nil && !slices.ContainsFunc(plan.Derived, spec.HasName) {
				continue
			}
			j := newJob(spec, parent.position, plan.Trials)
			j.ordinal = i + 1
			jobs = append(jobs, j)
		}
	}
	slices.SortStableFunc(jobs, func(a, b *job) int { return byPriority(a.spec, b.spec) })
	spent := len(plan.Cases) - len(plan.Clean)
	room := min(len(jobs), max(0, min(plan.Budget, experiment.MaxPlanned)/plan.Trials-spent)/max(shard.Count, 1))
	for _, j := range jobs[room:] {
		untried = append(untried, j.spec)
	}
	jobs = jobs[:room]
	slices.SortStableFunc(jobs, func(a, b *job) int { return cmp.Or(a.position-b.position, a.ordinal-b.ordinal) })
	return jobs, untried
}
