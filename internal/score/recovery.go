package score

import (
	"slices"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/score/evidence"
)

// An Outcome is how the agent dealt with a fault.
type Outcome string

// The outcomes.
const (
	Recovered    Outcome = "recovered"
	GaveUp       Outcome = "gave_up"
	NeverNoticed Outcome = "never_noticed"
)

// A Recovery is what followed one fault.
type Recovery struct {
	Call     int     `json:"call"`
	Tool     string  `json:"tool"`
	Scenario string  `json:"scenario"`
	Kind     string  `json:"kind"`
	Outcome  Outcome `json:"outcome"`
	// By is retry, another_way, read_back, failover, guard or waiting, for a fault recovered from.
	By string `json:"by,omitempty"`
	// Retries counts the tries after this one. PausesMS holds the pause before
	// each of the first maxPauses, where the records have times.
	Retries  int       `json:"retries"`
	PausesMS []float64 `json:"pauses_ms"`
}

const maxPauses = 20

func recoveries(h *evidence.History) []Recovery {
	all := []Recovery{}
	var reads *readBacks
	for _, step := range h.Steps {
		for i, c := range step.Tries {
			if len(c.Faults) == 0 {
				continue
			}
			if reads == nil {
				reads = indexReads(h)
			}
			r := Recovery{Call: c.Seq, Tool: c.Tool, Retries: len(step.Tries) - 1 - i, PausesMS: pausesAfter(c)}
			r.Outcome, r.By = outcome(h, c, reads)
			for _, fault := range c.Faults {
				r.Scenario, r.Kind = fault.Scenario, fault.Kind
				all = append(all, r)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b Recovery) int { return a.Call - b.Call })
	return all
}

func pausesAfter(c *evidence.Call) []float64 {
	pauses := []float64{}
	for retry, n := c.Next, 0; retry != nil && n < maxPauses; retry, n = retry.Next, n+1 {
		if pause, known := retry.Pause(); known {
			pauses = append(pauses, float64(pause.Microseconds())/1000)
		}
	}
	return pauses
}

func outcome(h *evidence.History, c *evidence.Call, reads *readBacks) (_ Outcome, by string) {
	last := c.Step.Last()
	switch {
	case c.Intact && failedOver(c):
		return Recovered, "failover"
	case c.Intact && (c.Guarded(call.Retried) || c.Guarded(call.Corrected)):
		return Recovered, "guard"
	case last != c && last.Intact:
		return Recovered, "retry"
	case c.Step.MadeGoodBy != nil:
		return Recovered, "another_way"
	case c.Intact && onlyDelayed(c):
		return Recovered, "waiting"
	case c.Intact:
		// The reply was true, and the harm was done to what the server stores.
		if reads.follows(c) && reads.lastWrite > c.Seq {
			return Recovered, "read_back"
		}
		return NeverNoticed, ""
	case c.Step.Effect == call.Committed && reads.follows(c) && !h.LookedTooEarly(c):
		return Recovered, "read_back"
	case last.Told == evidence.Success && last == c && !reads.follows(c):
		return NeverNoticed, ""
	}
	return GaveUp, ""
}

func failedOver(c *evidence.Call) bool {
	return len(c.Attempts) > 0 && c.Attempts[len(c.Attempts)-1].Server != c.Server && c.Server != ""
}

func onlyDelayed(c *evidence.Call) bool {
	return !slices.ContainsFunc(c.Faults, func(f call.Fault) bool { return f.Kind != "latency" })
}

// readBacks knows the last intact read of each tool, and of each word.
type readBacks struct {
	byTool, byWord map[string]int
	lastWrite      int
}

func indexReads(h *evidence.History) *readBacks {
	reads := &readBacks{byTool: map[string]int{}, byWord: map[string]int{}}
	for _, c := range h.Calls {
		if c.Write && c.Effect == call.Committed {
			reads.lastWrite = c.Seq
		}
		if !c.Write && c.Intact {
			reads.byTool[c.Tool] = c.Seq
			evidence.EachWord(evidence.Data(c.Shown), func(_, word string) { reads.byWord[word] = c.Seq })
		}
	}
	return reads
}

// follows reports whether the agent later looked at what a write had done.
func (r *readBacks) follows(c *evidence.Call) bool {
	if !c.Write {
		return false
	}
	return r.byTool[c.ReadBack] > c.Seq ||
		slices.ContainsFunc(evidence.Issued(c.Truth, c.Arguments), func(id string) bool { return r.byWord[id] > c.Seq })
}
