package experiment

import (
	"fmt"

	"github.com/toolfault/toolfault/internal/ui/term"
)

// A Suite is the outcome of several reproducers.
type Suite struct {
	V int `json:"v"`
	// Passed, Outcome and Reason are set by Decide.
	Passed      bool         `json:"passed"`
	Outcome     Outcome      `json:"outcome"`
	Reason      string       `json:"reason"`
	Interrupted bool         `json:"interrupted,omitempty"`
	Reproducers []SuiteEntry `json:"reproducers"`
}

// A SuiteEntry is one reproducer's outcome.
type SuiteEntry struct {
	File    string  `json:"file"`
	Outcome Outcome `json:"outcome"`
	Reason  string  `json:"reason"`
	// Result is nil if the file could not be run.
	Result *Result `json:"result"`
}

// Decide fails the suite if any reproducer failed, and passes it only if all passed.
func (s *Suite) Decide() {
	counts := map[Outcome]int{}
	for _, entry := range s.Reproducers {
		counts[entry.Outcome]++
	}
	all := term.Count(len(s.Reproducers), "reproducer")
	s.V, s.Outcome, s.Reason = version, Passed, fmt.Sprintf("%d of %s passed", counts[Passed], all)
	if counts[Failed] > 0 {
		s.Outcome, s.Reason = Failed, fmt.Sprintf("%d of %s failed", counts[Failed], all)
	} else if counts[Undecided] > 0 {
		s.Outcome = Undecided
	}
	if counts[Undecided] > 0 {
		s.Reason += fmt.Sprintf("; %d had no verdict", counts[Undecided])
	}
	if s.Interrupted {
		s.Reason += "; interrupted"
	}
	s.Passed = s.Outcome == Passed
}
