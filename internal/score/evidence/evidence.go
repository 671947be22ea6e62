// Package evidence reads call records as a story: which calls were tries at the
// same thing, what took effect, and what the agent had been told.
package evidence

import (
	"cmp"
	"encoding/json"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/discover"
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
	// Intents are the things that it tried, in the order of their first tries.
	Intents []*Intent
	// Effects are the agent's writes that took effect, in order.
	Effects []*Effect

	bySeq map[int]*Call
}

// A Call is a record and what follows from it.
type Call struct {
	*ledger.Record
	Write bool
	// Told is how the call looked to the agent.
	Told Told
	// Intact is set if it was shown a success, and that was the server's own.
	Intact bool
	// Key is the raw idempotency key, or "".
	Key    string
	Intent *Intent
	// Previous is the try that this call repeats, and Next the one that repeats it.
	Previous, Next *Call
}

// An Intent is a call with its retries.
type Intent struct {
	Tries []*Call
	// Effect is the weightiest of theirs: committed, unknown, failed, not_run.
	Effect call.Effect
}

// Last returns the final try.
func (i *Intent) Last() *Call { return i.Tries[len(i.Tries)-1] }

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

// New links the records up, in time that is linear in their size.
func New(e Evidence) *History {
	h := &History{Evidence: e, bySeq: make(map[int]*Call, len(e.Records))}
	known := newVocabulary(e.Prompt)
	latest, lastModelFailure := map[[3]string]*Call{}, 0
	for i := range e.Records {
		r := &e.Records[i]
		if r.Target == call.LLMChat && modelFailed(r) {
			lastModelFailure = r.Seq
		}
		if r.Target != "" && r.Target != call.MCPTool || r.Method != "" && !call.IsCall(r.Method) {
			continue
		}
		c := &Call{Record: r, Write: IsWrite(r), Told: told(r), Intact: isIntact(r), Key: intent.Key(r.Arguments, r.IdempotencyKey)}

		asked := [3]string{r.Server, r.Tool, known.fingerprint(r)}
		// A success that came before a model's failure may have been lost with the conversation.
		if previous := latest[asked]; previous != nil && (!confirmedBefore(previous, c) || c.Write && previous.Seq < lastModelFailure && h.startedOver(previous, c)) {
			c.Previous, c.Intent, previous.Next = previous, previous.Intent, c
		} else {
			c.Intent = &Intent{Effect: call.NotRun}
			h.Intents = append(h.Intents, c.Intent)
		}
		c.Intent.Tries = append(c.Intent.Tries, c)
		c.Intent.Effect = intent.StrongerEffect(c.Intent.Effect, r.Effect)
		latest[asked], h.bySeq[r.Seq], h.Calls = c, c, append(h.Calls, c)
		known.learn(r.Shown)
	}
	h.Effects = effectsOf(h.Calls)
	return h
}

// IsWrite returns the record's word, or else what the tool's name suggests.
func IsWrite(r *ledger.Record) bool {
	if r.Write != nil {
		return *r.Write
	}
	tool, _ := discover.NewCatalog(nil).Tool(r.Tool)
	return tool.Write && cmp.Or(r.Method, call.ToolsCall) == call.ToolsCall
}

// confirmedBefore reports whether the agent had an intact success for a call by
// the time it made the next. Some clients give up without a word, so a success
// that came later counts only for calls that were made side by side.
func confirmedBefore(c, next *Call) bool {
	const sideBySide, slow = 100 * time.Millisecond, time.Second
	if !c.Intact || c.Time.IsZero() || next.Time.IsZero() {
		return c.Intact
	}
	wasLate := c.WaitedMS > 0 || milliseconds(c.DurationMS) >= slow
	return !wasLate || next.Time.Sub(c.Time) < sideBySide || c.End().Sub(next.Time) < 5*time.Millisecond
}
