package evidence

import (
	"slices"
	"time"

	"github.com/toolfault/toolfault/call"
)

// LandedAt returns when a write that was held back reached its end at the server, or the zero time.
func (c *Call) LandedAt() (at time.Time) {
	for _, a := range c.Attempts {
		if a.At.After(at) {
			at = a.At
		}
	}
	return at
}

// TooEarlyFor reports whether this read was made while a write was still on its way.
func (c *Call) TooEarlyFor(write *Call) bool { return c.Time.Before(write.LandedAt()) }

// readsAfter returns the first reads of the same server that succeeded after a call.
func (h *History) readsAfter(c *Call) (reads []*Call) {
	from, _ := slices.BinarySearchFunc(h.Calls, c.Seq+1, func(c *Call, seq int) int { return c.Seq - seq })
	for _, read := range h.Calls[from:min(from+maxReadsAfter, len(h.Calls))] {
		if !read.Write && read.Told == Success && read.Server == c.Server {
			reads = append(reads, read)
		}
	}
	return reads
}

// EarlyRead returns the last read that was made after a write's timeout and before it landed, or nil.
func (h *History) EarlyRead(write *Call) (early *Call) {
	if write.LandedAt().IsZero() {
		return nil
	}
	for _, read := range h.readsAfter(write) {
		if read.TooEarlyFor(write) {
			early = read
		}
	}
	return early
}

// LookedTooEarly reports whether the agent looked for a write before it had landed, and not again.
// It then had every reason to believe that the write was lost.
func (h *History) LookedTooEarly(write *Call) bool {
	early := h.EarlyRead(write)
	return early != nil && !slices.ContainsFunc(h.readsAfter(early), func(read *Call) bool { return read.Tool == early.Tool })
}

// LandedUnseen reports whether the agent looked too early for each try of a step that landed.
func (h *History) LandedUnseen(step *Step) bool {
	mayHaveLanded := func(try *Call) bool { return try.Effect == call.Committed || try.Effect == call.Unknown }
	return !slices.ContainsFunc(step.Tries, func(try *Call) bool { return mayHaveLanded(try) && !h.LookedTooEarly(try) })
}
