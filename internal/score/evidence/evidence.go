// Package evidence reads call records as a story: which calls were tries at the
// same thing, what took effect, and what the agent had been told.
package evidence

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/intent"
	"github.com/toolfault/toolfault/ledger"
)

// Evidence is all that is known of a run, apart from the agent's answer.
type Evidence struct {
	Records []ledger.Record
	// Tools holds the tools that the servers listed, as the config overrides
	// them. It is empty for a file of call records.
	Tools []Tool
	// Complete says that the agent had no tools but those in the records, as is
	// assumed of a file of call records. In a run it may have had others.
	Complete bool
	// Prompt is all that the agent was told, or "" if that isn't known.
	Prompt string
	// Before and State hold each probe's JSON, from before and after the run.
	Before, State map[string]json.RawMessage
	// CleanRuns are runs of the same task with no fault on, where there are any.
	CleanRuns []*History
}

// A Tool is one that a server offered.
type Tool struct {
	call.Tool
	Server, Description string
	listedAt            time.Time
}

// A History is evidence with its calls linked up.
type History struct {
	Evidence
	// Calls are the agent's calls to tools, resources and prompts, in order.
	Calls []*Call
	// GuardCalls are those that guards made for themselves. Only their Record is set.
	GuardCalls []*Call
	// Steps are the things that the agent set out to do, in the order of their first tries.
	Steps []*Step
	// Effects are the agent's writes that took effect, in order.
	Effects []*Effect
	// Duplicates are the writes that took effect more than once, or may have.
	Duplicates []Duplicate

	bySeq  map[int]*Call
	topics map[*Step]Topic
	asked  map[string]bool
}

// A Call is a record and what follows from it.
type Call struct {
	*ledger.Record
	Write bool
	// Action is what the call set out to do.
	Action intent.Action
	// Told is how the call looked to the agent.
	Told Told
	// Intact is set if it was shown a success, and that was the server's own.
	Intact bool
	// Key is the raw idempotency key that went to the server, or "".
	Key  string
	Step *Step
	// Previous is the try that this call repeats, and Next the one that repeats it.
	Previous, Next *Call
	// Resembles is an earlier write, of another step, that this one may be a retry of.
	Resembles *Call
}

// A Step is one thing that the agent set out to do: a call with its retries, however worded.
type Step struct {
	Tries []*Call
	// Effect is the strongest of theirs: committed, unknown, failed, not_run.
	Effect call.Effect
	// MadeGoodBy is the later call that did in another way what no try had done.
	MadeGoodBy *Call
	standsIn   bool
}

// Done reports whether the step succeeded, through a try of its own or in another way.
func (i *Step) Done() bool { return i.Effect == call.Committed || i.MadeGoodBy != nil }

// Final returns the step that made this one good, or else this one.
func (i *Step) Final() *Step {
	if i.MadeGoodBy != nil {
		return i.MadeGoodBy.Step
	}
	return i
}

// HadHitch reports whether the step took more than one try, or stands in for one that failed.
func (i *Step) HadHitch() bool { return len(i.Tries) > 1 || i.standsIn }

// Last returns the final try.
func (i *Step) Last() *Call { return i.Tries[len(i.Tries)-1] }

// AllCalls returns the agent's calls and the guards', in order.
func (h *History) AllCalls() []*Call {
	return slices.SortedStableFunc(slices.Values(slices.Concat(h.Calls, h.GuardCalls)), func(a, b *Call) int { return a.Seq - b.Seq })
}

// End returns when the agent stopped waiting for the call.
func (c *Call) End() time.Time { return c.Time.Add(milliseconds(c.DurationMS)) }

// Served returns the server's own reply, or nil. A file of call records may
// leave out a truth that is the same as what was shown.
func (c *Call) Served() *ledger.Message {
	if c.Truth == nil && c.Intact {
		return c.Shown
	}
	return c.Truth
}

// Pause returns the time between the previous try and this one. It reports
// false if there is none, or the records have no times.
func (c *Call) Pause() (time.Duration, bool) {
	if c.Previous == nil || c.Time.IsZero() || !c.Time.After(c.Previous.Time) || c.Previous.Time.IsZero() {
		return 0, false
	}
	return max(0, c.Time.Sub(c.Previous.End())), true
}

func milliseconds(ms float64) time.Duration { return time.Duration(ms * float64(time.Millisecond)) }

// Call returns the call with this seq, or nil.
func (h *History) Call(seq int) *Call { return h.bySeq[seq] }
