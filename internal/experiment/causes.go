package experiment

import (
	"slices"
	"strings"
	"unicode"

	"github.com/toolfault/toolfault/internal/score/finding"
)

// Crashed is the kind of cause for an agent that died or timed out.
const Crashed = finding.Kind(finding.Crashed)

// causes groups findings that one change to the agent would fix: those of one
// kind, about one tool or invariant, with one fix. It takes the failing ones or the others, and ranks them by harm.
func causes(cases []Case, failing bool) []Cause {
	var groups []*group
	for _, c := range cases {
		for _, t := range c.Trials {
			for _, f := range findingsOf(c, t) {
				if !t.Exercised || f.Fails != failing {
					continue
				}
				i := slices.IndexFunc(groups, func(g *group) bool { return g.sameAs(causeOf(f)) })
				if i < 0 {
					i, groups = len(groups), append(groups, newGroup(f, t))
				}
				groups[i].add(f, c, t)
			}
		}
	}
	all := make([]Cause, len(groups))
	for i, g := range groups {
		all[i] = g.finish()
	}
	slices.SortStableFunc(all, func(a, b Cause) int { return finding.ByHarm(a.Kind, b.Kind) })
	return all
}

// findingsOf adds a crash to a trial's findings, unless one of those, such as a
// loop, explains it. Findings with one cause count once.
func findingsOf(c Case, t Trial) (found []finding.Finding) {
	for _, f := range t.Findings {
		if !slices.ContainsFunc(found, func(other finding.Finding) bool { return causeOf(other).sameAs(causeOf(f)) && other.Fails == f.Fails }) {
			found = append(found, f)
		}
	}
	if t.Verdict != finding.Crashed {
		return found
	}
	crash := finding.Finding{Kind: Crashed, Detail: t.Reason, Fails: true, Faults: strings.Join(t.Faults, ","), Fix: "Handle errors and incomplete results, and bound every wait and retry."}
	if c.Cell != nil {
		crash.Tool = c.Cell.Tool
	}
	return append(found, crash)
}

func causeOf(f finding.Finding) Cause {
	return Cause{Kind: f.Kind, Tool: f.Tool, Invariant: f.Invariant, Detail: f.Detail, Quote: f.Quote, Fix: f.Fix, Blame: f.Blame}
}

func (c Cause) sameAs(other Cause) bool {
	return c.Kind == other.Kind && c.Tool == other.Tool && c.Invariant == other.Invariant && finding.WithoutGuards(c.Fix) == finding.WithoutGuards(other.Fix) &&
		(c.Kind != Crashed || errorClass(c.Detail) == errorClass(other.Detail))
}

// errorClass cuts "exited with status 1: KeyError: 'ref'" after the error's type.
func errorClass(detail string) string {
	parts := strings.SplitN(detail, ": ", 3)
	return strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return -1
		}
		return r
	}, strings.Join(parts[:min(len(parts), 2)], ": "))
}
