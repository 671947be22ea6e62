package experiment

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/guard"
	"github.com/toolfault/toolfault/internal/score/finding"
)

// A GuardReport is what came of trying guards on a result's failures.
type GuardReport struct {
	// Recommended is the smallest set that cured all that any guard did.
	Recommended []string `json:"recommended"`
	// Cured, Remains and Regressed compare the result with the whole suite under that set.
	Cured     []GuardedFinding `json:"cured"`
	Remains   []GuardedFinding `json:"remains"`
	Regressed []GuardedFinding `json:"regressed"`
	// Config is the YAML that turns the set on, and Dir where the suite's result under it is stored.
	Config string `json:"config,omitempty"`
	Dir    string `json:"dir,omitempty"`
	// Incomplete says why the guards were not tried to the end.
	Incomplete string `json:"incomplete,omitempty"`
}

// A GuardedFinding is a kind of finding, and the cases in which it was cured, remains or is new.
type GuardedFinding struct {
	Kind      finding.Kind `json:"kind"`
	Tool      string       `json:"tool,omitempty"`
	Invariant string       `json:"invariant,omitempty"`
	Cases     []string     `json:"cases"`
}

// NoVerdict is the kind of GuardedFinding for a case that passed, and has no verdict under guards.
const NoVerdict = finding.Kind("no_verdict")

// NewGuardReport returns the report of a result that no guard has helped.
func NewGuardReport(r *Result) *GuardReport {
	g := &GuardReport{Recommended: []string{}}
	g.Compare(r, r)
	return g
}

// A Failure is one kind of finding that fails one case.
type Failure struct {
	Case      string
	Kind      finding.Kind
	Tool      string
	Invariant string
	gravity   int
}

// failingFindings returns the findings that fail a case.
func (c Case) failingFindings() (found []finding.Finding) {
	for _, t := range c.Trials {
		if t.Exercised && c.Outcome == Failed {
			found = append(found, slices.DeleteFunc(findingsOf(c, t), func(f finding.Finding) bool { return !f.Fails })...)
		}
	}
	return found
}

// Failures returns each way in which a case fails, once.
func (c Case) Failures() (all []Failure) {
	for _, f := range c.failingFindings() {
		gravity := cmp.Or(f.Verdict, finding.Incomplete).Gravity()
		if failure := (Failure{c.Title(), f.Kind, f.Tool, f.Invariant, gravity}); !slices.ContainsFunc(all, failure.sameAs) {
			all = append(all, failure)
		}
	}
	return all
}

func (f Failure) sameAs(other Failure) bool {
	return f.Kind == other.Kind && f.Tool == other.Tool && f.Invariant == other.Invariant
}

// GuardsThatCouldHelp returns those of all that a case's findings name. A crash or a broken check doesn't show its cause, so any could.
func (c Case) GuardsThatCouldHelp(all []string) []string {
	var names []string
	for _, f := range c.failingFindings() {
		if f.Kind == Crashed || f.Kind == finding.Invariant || f.Kind == finding.NotDone && f.Call == 0 {
			return all
		}
		if f.Kind == finding.DuplicateWrite {
			names = append(names, guard.IdempotencyKey) // if the agent listed no tools, only the guard will learn that one takes a key
		}
		names = append(names, strings.Split(f.Guards, ",")...)
	}
	return slices.DeleteFunc(slices.Clone(all), func(name string) bool { return !slices.Contains(names, name) })
}

// tried returns the case with this title, or the one that covered it. It has no trials if there is none.
func (r *Result) tried(title string) Case {
	i := slices.IndexFunc(r.Cases, func(c Case) bool { return c.Title() == title })
	if i < 0 {
		return Case{}
	}
	if c := r.Cases[i]; c.CoveredBy != "" {
		return r.tried(Spec{Task: c.Task, Name: c.CoveredBy}.Title())
	}
	return r.Cases[i]
}

// CuredIn returns the failures of a case that are gone from another result. One that gave way to
// a crash or to something as grave is not cured, nor is one whose case has no verdict there.
func (c Case) CuredIn(guarded *Result) []Failure {
	after, before := guarded.tried(c.Title()), c.Failures()
	if after.Outcome != Passed && after.Outcome != Failed {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(before), func(f Failure) bool {
		return slices.ContainsFunc(after.Failures(), func(left Failure) bool {
			return left.sameAs(f) || (left.gravity >= f.gravity || left.Kind == Crashed) && !slices.ContainsFunc(before, left.sameAs)
		})
	})
}

// Compare sets what was cured, what remains and what regressed between two results of the same cases.
func (g *GuardReport) Compare(unguarded, guarded *Result) {
	g.Cured, g.Remains, g.Regressed = []GuardedFinding{}, []GuardedFinding{}, []GuardedFinding{}
	add := func(list *[]GuardedFinding, title string, failures ...Failure) {
		for _, f := range failures {
			i := slices.IndexFunc(*list, func(had GuardedFinding) bool {
				return f.sameAs(Failure{Kind: had.Kind, Tool: had.Tool, Invariant: had.Invariant})
			})
			if i < 0 {
				i, *list = len(*list), append(*list, GuardedFinding{Kind: f.Kind, Tool: f.Tool, Invariant: f.Invariant})
			}
			(*list)[i].Cases = append((*list)[i].Cases, title)
		}
		slices.SortStableFunc(*list, func(a, b GuardedFinding) int { return finding.ByHarm(a.Kind, b.Kind) })
	}
	wasDone := func(c Case) bool { return !slices.ContainsFunc(c.Trials, func(t Trial) bool { return !t.Done }) }
	for _, c := range unguarded.Cases {
		title := c.Title()
		before, after := unguarded.tried(title), guarded.tried(title)
		if before.Title() != title && after.Title() != title {
			continue // covered both times
		}
		before.Spec = c.Spec
		switch {
		case before.Outcome == Failed && after.Outcome != Passed && after.Outcome != Failed:
			add(&g.Remains, title, before.Failures()...)
		case before.Outcome == Failed:
			add(&g.Cured, title, before.CuredIn(guarded)...)
			add(&g.Remains, title, after.Failures()...)
		case after.Outcome == Failed:
			add(&g.Regressed, title, after.Failures()...)
		case before.Outcome == Passed && after.Outcome == Undecided:
			add(&g.Regressed, title, Failure{Kind: NoVerdict})
		case before.Outcome == Passed && after.Outcome == Passed && wasDone(before) && !wasDone(after):
			add(&g.Regressed, title, Failure{Kind: finding.NotDone})
		}
	}
}

// SmallestCure returns the smallest set of guards that holds, for each failure, one of the sets that
// cured it. Of two that are as small, it takes the one whose guards come earlier in preferred.
func SmallestCure(cures map[Failure][][]string, preferred []string) []string {
	masks := make([]uint, 1<<len(preferred))
	for i := range masks {
		masks[i] = uint(i)
	}
	slices.SortStableFunc(masks, func(a, b uint) int { return bits.OnesCount(a) - bits.OnesCount(b) })
	for _, mask := range masks {
		set := []string{}
		for i, name := range preferred {
			if mask>>i&1 == 1 {
				set = append(set, name)
			}
		}
		isInSet := func(cure []string) bool {
			return !slices.ContainsFunc(cure, func(name string) bool { return !slices.Contains(set, name) })
		}
		curesAll := true
		for _, sets := range cures {
			curesAll = curesAll && slices.ContainsFunc(sets, isInSet)
		}
		if curesAll {
			return slices.Sorted(slices.Values(set))
		}
	}
	return nil
}
