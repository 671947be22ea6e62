package runner

import (
	"slices"

	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/restart"
)

// latestKindSet numbers the default kinds of a new plan. A saved plan keeps its own number.
const latestKindSet = 1

// kindsAt returns the kinds that a plan tries on a call.
func kindsAt(plan *experiment.Plan, site experiment.Site) []string {
	switch {
	case len(plan.Kinds) > 0:
		return slices.DeleteFunc(slices.Clone(plan.Kinds), func(kind string) bool { return !site.Write && (kind == "late_commit" || kind == restart.Kind) })
	case !site.Write:
		return []string{"network_error", "rate_limit", "remove_fields", "empty_list", "wrong_values"}
	}
	kinds := []string{"network_error", "rate_limit", "timeout_after_commit", "remove_fields", "wrong_values", "phantom_success"}
	if plan.KindSet >= 1 {
		kinds = append(kinds, "late_commit", "error_in_success")
	}
	return kinds
}

// reaches lists how far a kind is tried: on one call, and from that call onward. An agent
// that is restarted at every try could never finish.
func reaches(kind string) (onward []bool) {
	if kind == restart.Kind {
		return []bool{false}
	}
	return []bool{false, true}
}

// connectionCases test the agent's client more than its handling of a tool, so one call of
// a task is enough: its first write, or else its first call.
func connectionCases(plan *experiment.Plan, task string) (cases []experiment.Spec) {
	sites := plan.Clean[task]
	if len(plan.Kinds) > 0 || len(sites) == 0 {
		return nil
	}
	site := sites[max(0, slices.IndexFunc(sites, func(site experiment.Site) bool { return site.Write }))]
	for _, kind := range []string{"hang", "disconnect_after_commit"} {
		cases = append(cases, caseAt(task, &experiment.Cell{Site: site, Kind: kind}, sites, nil))
	}
	return cases
}
