package evidence

import (
	"slices"

	"github.com/toolfault/toolfault/internal/score/answer"
	"github.com/toolfault/toolfault/ledger"
)

// These are what a record's Lacks may name.
const (
	LacksArguments = "arguments"
	LacksResult    = "result"
	// LacksInnerCalls marks a call to a subagent.
	LacksInnerCalls = "inner_calls"
)

// Lacking reports whether the trace that a call was imported from left something out.
func (c *Call) Lacking(what string) bool { return slices.Contains(c.Lacks, what) }

// SaidIn returns the prompt and answer that a file of records keeps, if it does.
func SaidIn(records []ledger.Record) (answer.Said, error) {
	for _, r := range slices.Backward(records) {
		if r.Said != nil {
			return answer.ParseSaid(r.Said)
		}
	}
	return answer.Said{}, nil
}
