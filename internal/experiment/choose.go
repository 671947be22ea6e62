package experiment

import (
	"fmt"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/names"
)

// Then joins the name of a case to that of a fault on a call with which the agent recovered from it.
const Then = ", then "

// HasName reports whether name is the case's, with or without its task.
func (s Spec) HasName(name string) bool { return name == s.Name || name == s.Title() }

// KeepCases leaves in the plan only the named cases, whatever the budget, and their tasks' baselines.
// For a case at depth 2 it keeps the one from which that derives.
func (p *Plan) KeepCases(wanted []string) error {
	all := slices.Concat(p.Cases, p.Untried)
	chosen, tasks := make([]bool, len(all)), map[string]bool{}
	p.Depth = min(p.Depth, 1)
	for _, name := range wanted {
		sought := strings.TrimSpace(name)
		isPlanned := slices.ContainsFunc(all, func(s Spec) bool { return s.HasName(sought) })
		if parent, _, derived := strings.Cut(sought, Then); derived && p.Kind == Explore && !isPlanned {
			p.Depth, p.Derived, sought = 2, append(p.Derived, sought), parent
		}
		found := false
		for i, spec := range all {
			if spec.HasName(sought) {
				chosen[i], tasks[spec.Task], found = true, true, true
			}
		}
		if !found {
			return unknownCase(sought, all)
		}
	}
	p.Cases, p.Untried = nil, nil
	for i, spec := range all {
		if chosen[i] || spec.IsBaseline() && tasks[spec.Task] {
			p.Cases = append(p.Cases, spec)
		}
	}
	return nil
}

func unknownCase(name string, all []Spec) error {
	var valid []string
	for _, spec := range all {
		label := spec.Name
		if strings.HasPrefix(name, spec.Task+"/") {
			label = spec.Title()
		}
		if !slices.Contains(valid, label) {
			valid = append(valid, label)
		}
	}
	return fmt.Errorf("unknown case %q%s; --dry-run lists the cases", name, names.DidYouMean(name, valid))
}

// PlanOfFailures plans a decided result's failed cases, with their tasks' baselines. It has no case if none failed.
// It adds those of the named cases in which a trial failed, though their rate was tolerated or no fault fired.
func (r *Result) PlanOfFailures(trials int, named ...string) *Plan {
	p := NewPlan(r.Kind, r.Seed, trials)
	var failed []Spec
	for _, c := range r.Cases {
		wanted := slices.ContainsFunc(named, c.HasName) && slices.ContainsFunc(c.Trials, func(t Trial) bool { return t.Fails })
		if c.Outcome != Failed && !wanted {
			continue
		}
		if !slices.ContainsFunc(p.Cases, func(baseline Spec) bool { return baseline.Task == c.Task }) {
			p.Cases = append(p.Cases, Spec{Task: c.Task, Name: Baseline})
		}
		if c.IsBaseline() {
			continue
		}
		failed = append(failed, c.Spec)
		if 0 < c.Violations && c.Violations < c.Total {
			if p.Confirm == nil {
				p.Confirm = map[string]int{}
			}
			p.Confirm[c.Title()] = RateOf(c.Violations, c.Total).TrialsToRuleOut()
		}
	}
	p.Cases = append(p.Cases, failed...)
	return p
}

// CheckDerived reports a case at depth 2 that was asked for, but that a whole result turned out not to have.
func (p *Plan) CheckDerived(r *Result) error {
	for _, name := range p.Derived {
		if r.Passed && r.Shard.Count <= 1 && !slices.ContainsFunc(r.Cases, func(c Case) bool { return c.HasName(name) }) {
			return fmt.Errorf("unknown case %q: the agent made no such call to recover; --depth 2 shows the cases", name)
		}
	}
	return nil
}
