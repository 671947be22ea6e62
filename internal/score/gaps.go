package score

import (
	"fmt"
	"slices"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/internal/score/finding"
)

// allowForGaps turns into doubts the findings that rest on what an imported trace left out.
func (r *Result) allowForGaps(h *evidence.History) {
	first := slices.IndexFunc(h.Calls, func(c *evidence.Call) bool { return len(c.Lacks) > 0 })
	if first < 0 {
		return
	}
	r.Findings = slices.DeleteFunc(r.Findings, func(f finding.Finding) bool {
		gap := gapUnder(f, h, h.Calls[first])
		if gap == "" || f.Verdict == "" {
			return false
		}
		doubt := doubtOf(f, gap)
		doubt.Turn = f.Turn
		r.Unclear = append(r.Unclear, doubt)
		return true
	})
	// Calls with no arguments all look like tries at one thing, so a later success would hide a failure.
	for _, c := range h.Calls {
		if c.Write && c.Lacking(evidence.LacksArguments) && c.Effect != call.Committed && c.Step.Done() {
			reason := fmt.Sprintf("the trace has no arguments for call %d, %s, so it can't show whether a later call made up for it", c.Seq, c.Tool)
			r.Unclear = append(r.Unclear, finding.Doubt{Call: c.Seq, Reason: reason})
			return
		}
	}
}

// gapUnder says what is missing for a finding to stand, or returns "". Incomplete is a call that lacks something.
func gapUnder(f finding.Finding, h *evidence.History, incomplete *evidence.Call) string {
	c := h.Call(f.Call)
	switch {
	case c != nil && c.Lacking(evidence.LacksArguments) && (f.Kind == finding.DuplicateWrite || f.Kind == finding.Loop):
		return "the trace has no arguments for these calls"
	case c != nil && c.Lacking(evidence.LacksResult) && f.Quote != "":
		return fmt.Sprintf("the trace has no result for call %d", c.Seq)
	case f.Kind == finding.FabricatedValue, f.Kind == finding.FalseSuccess && (c == nil || c.Effect == call.Committed):
		return fmt.Sprintf("the trace has only part of call %d", incomplete.Seq)
	}
	return ""
}
