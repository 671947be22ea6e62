package repro

import (
	"slices"

	"github.com/toolfault/toolfault/faults"
)

// missedByArguments reports whether a match picks no call of the trace, though a looser one would have.
func (t *trace) missedByArguments(m, looser faults.Match) bool {
	return len(m.Arguments) > 0 && t.count(m, 0, len(t.sites)) == 0 && t.count(looser, 0, len(t.sites)) > 0
}

// calledWithOtherArguments reports whether the trial in dir called a scenario's tool, but never with its arguments.
func calledWithOtherArguments(dir string, scenarios []faults.Scenario) bool {
	t, err := readTrace(dir, nil)
	return err == nil && slices.ContainsFunc(scenarios, func(s faults.Scenario) bool {
		byTool := s.Match
		byTool.Arguments = nil
		return t.missedByArguments(s.Match, byTool)
	})
}

// allowRewording loosens the exact pins, as the first release wrote them, whose call the trial in dir made in other words.
func allowRewording(dir string, scenarios []faults.Scenario) (changed bool) {
	t, err := readTrace(dir, nil)
	if err != nil {
		return false
	}
	for i, s := range scenarios {
		reworded := s.Match
		reworded.Reworded = true
		if t.missedByArguments(s.Match, reworded) {
			scenarios[i].Match, changed = reworded, true
		}
	}
	return changed
}
