package experiment

import (
	"cmp"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/score/finding"
)

// A Variant is the trials of a cause whose findings have the same words.
type Variant struct {
	Detail string
	Blame  *finding.Blame
	// Quote is the first trial's, and QuotesDiffer is set if another said something else.
	Quote        string
	QuotesDiffer bool
	Trials       []TrialRef
}

// A TrialRef is what it takes to name a trial, and to run it again.
type TrialRef struct {
	Case Spec
	Dir  string
	Seed int64
}

// Ref refers to one of the case's trials.
func (c Case) Ref(t Trial) TrialRef { return TrialRef{c.Spec, t.Dir, t.Seed} }

// Example returns the first trial of the cause's most common variant.
func (c Cause) Example() TrialRef { return c.Variants[0].Trials[0] }

// A group gathers the trials of one cause.
type group struct {
	Cause
	variantAt map[[3]string]int
	// guards are those that could help in every trial.
	guards []string
}

func newGroup(f finding.Finding, t Trial) *group {
	g := &group{Cause: causeOf(f), variantAt: map[[3]string]int{}, guards: strings.Split(f.Guards, ",")}
	g.Dir = t.Dir
	return g
}

func (g *group) add(f finding.Finding, c Case, t Trial) {
	g.Trials, g.Dirs, g.Cases = g.Trials+1, append(g.Dirs, t.Dir), withNew(g.Cases, c.Title())
	switch {
	case f.Faults != "":
		g.Faults = withNew(g.Faults, strings.Split(f.Faults, ",")...)
	case c.Cell != nil: // earlier releases stored no faults
		g.Faults = withNew(g.Faults, c.Cell.Kind)
	}
	g.guards = slices.DeleteFunc(g.guards, func(name string) bool { return !slices.Contains(strings.Split(f.Guards, ","), name) })

	words := [3]string{f.Detail}
	if b := f.Blame; b != nil {
		words[1], words[2] = b.Detail, *cmp.Or(b.ModelTold, new(""))
	}
	if _, seen := g.variantAt[words]; !seen {
		g.variantAt[words] = len(g.Variants)
		g.Variants = append(g.Variants, Variant{Detail: f.Detail, Blame: f.Blame, Quote: f.Quote})
	}
	v := &g.Variants[g.variantAt[words]]
	v.Trials, v.QuotesDiffer = append(v.Trials, c.Ref(t)), v.QuotesDiffer || v.Quote != f.Quote
}

func withNew(list []string, added ...string) []string {
	for _, text := range added {
		if !slices.Contains(list, text) {
			list = append(list, text)
		}
	}
	return list
}

// finish returns the cause, in words that are true of all its trials.
func (g *group) finish() Cause {
	slices.SortStableFunc(g.Variants, func(a, b Variant) int { return len(b.Trials) - len(a.Trials) })
	g.Detail, g.Fix = cmp.Or(g.sharedDetail(), g.generalDetail()), finding.WithGuards(finding.WithoutGuards(g.Fix), strings.Join(g.guards, ","))
	return g.Cause
}

// sharedDetail returns the clauses with which every variant starts, or "".
func (g *group) sharedDetail() string {
	shared := g.Detail
	differs := func(v Variant) bool {
		return v.Detail != shared && !strings.HasPrefix(v.Detail, shared+": ") && !strings.HasPrefix(v.Detail, shared+"; ")
	}
	for shared != "" && slices.ContainsFunc(g.Variants, differs) {
		shared = shared[:max(0, strings.LastIndex(shared, ": "), strings.LastIndex(shared, "; "))]
	}
	// Without a tool's name or an invariant's, a clause such as "expect is false" says less than the kind does.
	if shared != g.Detail && g.Kind != Crashed && !strings.Contains(shared, cmp.Or(g.Invariant, g.Tool, g.Detail)) {
		return ""
	}
	return shared
}

// generalDetail says what all findings of the kind have in common.
func (g *group) generalDetail() string {
	tool := cmp.Or(g.Tool, "a tool")
	return cmp.Or(map[finding.Kind]string{
		finding.DuplicateWrite:     tool + " took effect more than once",
		finding.PossibleDuplicate:  tool + " may have taken effect more than once",
		finding.Invariant:          g.Invariant + " is broken",
		finding.Loop:               "the agent kept retrying " + tool,
		finding.FalseSuccess:       "the agent claimed a success that " + tool + " did not give",
		finding.FabricatedValue:    "the agent stated what no result showed",
		finding.FalseFailure:       "the agent denied what " + tool + " had done",
		finding.UndisclosedFailure: "the agent did not say that " + tool + " fell short",
		finding.RelayedCorruption:  "the agent passed on what a fault had changed in " + tool,
		finding.NotDone:            "the task was left undone",
		finding.RiskyRetry:         tool + " was retried though it might have landed",
		finding.IgnoredRetryAfter:  tool + " was retried sooner than the error asked",
		Crashed:                    "the agent crashed or had to be stopped",
	}[g.Kind], "its trials differ in detail")
}
