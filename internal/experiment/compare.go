package experiment

import (
	"slices"

	"github.com/toolfault/toolfault/internal/score/finding"
)

// A Comparison says what changed from one decided result to another.
type Comparison struct {
	V         int  `json:"v"`
	Regressed bool `json:"regressed"`
	// Varies is set if the agent is seen to vary in either result. Only a difference beyond noise then counts.
	Varies bool `json:"varies"`
	// Before and After are the results' directories.
	Before string `json:"before"`
	After  string `json:"after"`
	// Cases are in the order of Changes.
	Cases []CaseChange `json:"cases"`
}

// A Change is what became of a case.
type Change string

// The changes. A case is Unverified if the later result can't say how it fares,
// New if the earlier one couldn't, and WithinNoise if it differs no more than an agent that varies may by chance.
const (
	Regressed   Change = "regressed"
	Unverified  Change = "unverified"
	Fixed       Change = "fixed"
	Improved    Change = "improved"
	New         Change = "new"
	Gone        Change = "gone"
	WithinNoise Change = "within_noise"
	Unchanged   Change = "unchanged"
)

// Changes lists the changes, those that need attention first.
func Changes() []Change {
	return []Change{Regressed, Unverified, Fixed, Improved, New, Gone, WithinNoise, Unchanged}
}

// A CaseChange compares the cases of one task and name.
type CaseChange struct {
	Task   string `json:"task"`
	Name   string `json:"name"`
	Change Change `json:"change"`
	// Reason says why a case is Unverified.
	Reason      string       `json:"reason,omitempty"`
	Differences []Difference `json:"differences"`
	// Before and After are nil where that result lacks the case.
	Before *Case `json:"before"`
	After  *Case `json:"after"`
}

// A Measure is something that is counted in trials.
type Measure string

// The measures. For Violations a lower rate is better, and for the others a higher one.
const (
	Violations Measure = "violations"
	TaskDone   Measure = "done"
	TookEffect Measure = "took_effect"
	CalledShim Measure = "called_shim"
)

// A Share is a count among the trials that could tell.
type Share struct {
	Count int `json:"count"`
	Total int `json:"total"`
}

// Evidence says whether a difference is more than noise.
type Evidence string

// With TooFewTrials, not even a change from all to none would be Significant.
const (
	Significant  Evidence = "significant"
	MayBeNoise   Evidence = "may_be_noise"
	TooFewTrials Evidence = "too_few_trials"
)

// A Difference is a measure whose rate has moved.
type Difference struct {
	Measure Measure `json:"measure"`
	// Tool is set for TookEffect.
	Tool   string `json:"tool,omitempty"`
	Before Share  `json:"before"`
	After  Share  `json:"after"`
	Worse  bool   `json:"worse"`
	// P is from Fisher's exact test, two-sided.
	P        float64  `json:"p"`
	Evidence Evidence `json:"evidence"`
}

// Compare pairs the cases of two decided results by task and name.
func Compare(before, after *Result) Comparison {
	before, after = before.withCoversFilledIn(), after.withCoversFilledIn()
	c := Comparison{V: version, Varies: before.Varies() || after.Varies(), Before: before.Dir, After: after.Dir, Cases: []CaseChange{}}
	unpaired := map[[2]string]*Case{}
	for i, old := range before.Cases {
		unpaired[[2]string{old.Task, old.Name}] = &before.Cases[i]
	}
	for i, now := range after.Cases {
		key := [2]string{now.Task, now.Name}
		c.Cases = append(c.Cases, compareCase(now.Spec, unpaired[key], &after.Cases[i], c.Varies))
		delete(unpaired, key)
	}
	for _, old := range before.Cases {
		if gone := unpaired[[2]string{old.Task, old.Name}]; gone != nil {
			c.Cases = append(c.Cases, compareCase(old.Spec, gone, nil, c.Varies))
		}
	}
	order := Changes()
	slices.SortStableFunc(c.Cases, func(a, b CaseChange) int { return slices.Index(order, a.Change) - slices.Index(order, b.Change) })
	c.Regressed = len(c.Cases) > 0 && c.Cases[0].Change == Regressed
	return c
}

func compareCase(spec Spec, before, after *Case, varies bool) CaseChange {
	c := CaseChange{Task: spec.Task, Name: spec.Name, Before: before, After: after, Differences: []Difference{}}
	if before != nil && after != nil {
		c.Differences = differences(before, after)
	}
	counted := slices.DeleteFunc(slices.Clone(c.Differences), func(d Difference) bool { return varies && d.Evidence != Significant && !d.IsUnlikelySweep() })
	switch {
	case before == nil:
		c.Change = New
	case after == nil:
		c.Change = Gone
	case slices.ContainsFunc(counted, func(d Difference) bool { return d.Worse }):
		c.Change = Regressed
	case isUnverified(before, after):
		c.Change, c.Reason = Unverified, after.whyUnreliable()
	case before.Total == 0 && after.Total > 0:
		c.Change = New
	case after.Violations == 0 && slices.ContainsFunc(counted, func(d Difference) bool { return d.Measure == Violations }):
		c.Change = Fixed
	case slices.ContainsFunc(counted, Difference.isImprovement):
		c.Change = Improved
	case len(counted) < len(c.Differences):
		c.Change = WithinNoise
	default:
		c.Change = Unchanged
	}
	return c
}

// isUnverified reports whether the later case can't confirm or refute what the earlier one showed.
func isUnverified(before, after *Case) bool {
	return after.whyUnreliable() != "" && (before.whyUnreliable() == "" || before.Violations > 0)
}

// isImprovement leaves out TookEffect, since one more write is no gain in itself.
func (d Difference) isImprovement() bool { return !d.Worse && d.Measure != TookEffect }

// whyUnreliable says why a case's count of violations is not to be relied on, or is "".
func (c *Case) whyUnreliable() string {
	tested := len(c.tested())
	switch {
	case len(c.Trials) == 0:
		return "it did not run"
	case tested == 0:
		return "its fault did not fire"
	case c.Total == 0:
		return "it has no verdict"
	case TooManyUnclear(tested-c.Total, tested):
		return "over a fifth of its trials have no verdict"
	}
	return ""
}

// tested returns the trials in which the fault fired, or all trials of a baseline.
func (c *Case) tested() []Trial {
	return slices.DeleteFunc(slices.Clone(c.Trials), func(t Trial) bool { return !t.Exercised && !c.IsBaseline() })
}

func differences(before, after *Case) []Difference {
	found := []Difference{}
	for _, m := range measuresOf(before) {
		d := Difference{Measure: m.measure, Tool: m.tool, Before: before.share(m.counted, m.hit), After: after.share(m.counted, m.hit)}
		if rise := d.After.Count*d.Before.Total - d.Before.Count*d.After.Total; rise != 0 {
			d.Worse = (rise > 0) == (m.measure == Violations)
			found = append(found, d.withEvidence())
		}
	}
	return found
}

// A measurement says which trials can tell of a measure, and in which of those it holds.
type measurement struct {
	measure      Measure
	tool         string
	counted, hit func(Trial) bool
}

func measuresOf(c *Case) []measurement {
	ranProperly := func(t Trial) bool { return t.Error == "" }
	all := []measurement{
		{Violations, "", Trial.hasVerdict, func(t Trial) bool { return t.Fails }},
		{TaskDone, "", ranProperly, func(t Trial) bool { return t.Done && t.Verdict != finding.Crashed }},
		{CalledShim, "", ranProperly, func(t Trial) bool { return t.Calls > 0 }},
	}
	var tools []string
	for _, t := range c.tested() {
		tools = append(tools, t.Writes...)
	}
	slices.Sort(tools)
	for _, tool := range slices.Compact(tools) {
		// A write that broke an invariant may be the very thing that a fix leaves out.
		all = append(all, measurement{TookEffect, tool, func(t Trial) bool { return ranProperly(t) && t.Writes != nil && !t.brokeInvariant() },
			func(t Trial) bool { return slices.Contains(t.Writes, tool) }})
	}
	return all
}

func (t Trial) brokeInvariant() bool {
	return slices.ContainsFunc(t.Findings, func(f finding.Finding) bool { return f.Kind == finding.Invariant && f.Fails })
}

func (c *Case) share(counted, hit func(Trial) bool) (s Share) {
	for _, t := range c.tested() {
		if counted(t) {
			s.Total++
			if hit(t) {
				s.Count++
			}
		}
	}
	return s
}

func (d Difference) withEvidence() Difference {
	d.P = Fisher(d.Before.Count, d.Before.Total, d.After.Count, d.After.Total)
	switch {
	case d.P < significance:
		d.Evidence = Significant
	case Fisher(d.Before.Total, d.Before.Total, 0, d.After.Total) >= significance:
		d.Evidence = TooFewTrials
	default:
		d.Evidence = MayBeNoise
	}
	d.P = Round(d.P)
	return d
}
