package evidence

import (
	"slices"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/intent"
	"github.com/toolfault/toolfault/internal/restart"
	"github.com/toolfault/toolfault/ledger"
)

// maxOpenWrites is how many of the latest unconfirmed writes a call is compared
// with, which keeps the cost linear. A plain repeat is found at any distance.
const maxOpenWrites = 24

// A linker sorts calls into steps, in order.
type linker struct {
	*History
	given *vocabulary
	// latest holds the last call for each server, tool and exact arguments.
	latest map[[3]string]*Call
	// open holds the steps whose last try is a write that the agent saw no timely success for.
	open []*Step
	// lastSetback is the seq of the last failure of the model, or restart of the agent.
	lastSetback int
}

// New corrects the records' effects by what their replies say, and links them
// up, in time that is linear in their size.
func New(e Evidence) *History {
	h := &History{Evidence: e, bySeq: make(map[int]*Call, len(e.Records))}
	l := linker{History: h, given: &vocabulary{history: h}, latest: map[[3]string]*Call{}}
	for i := range e.Records {
		r := &e.Records[i]
		if r.Target == call.LLMChat && modelFailed(r) || hasFault(r, restart.Kind) {
			l.lastSetback = r.Seq
		}
		if r.Guard != "" {
			h.GuardCalls = append(h.GuardCalls, &Call{Record: r})
		} else if isToolCall(r) {
			l.add(r, e.Records[i+1:])
		}
	}
	h.Effects = effectsOf(h.Calls)
	h.Duplicates = h.duplicates()
	return h
}

func isToolCall(r *ledger.Record) bool {
	return (r.Target == "" || r.Target == call.MCPTool) && (r.Method == "" || call.IsCall(r.Method))
}

func (l *linker) add(r *ledger.Record, later []ledger.Record) {
	tool, context := Reinterpret(r), l.given.before(len(l.Calls), r.Time)
	c := &Call{Record: r, Write: tool.Write, Action: intent.Describe(tool, r.Arguments, context), Told: told(r, tool)}
	c.Intact, c.Key = isIntact(r, c.Told) || c.showsTrueRecord(later), c.keySent(tool)

	asked := [3]string{r.Server, r.Tool, context.Exact(tool, r.Arguments)}
	if c.Previous = l.repeated(l.latest[asked], c); c.Previous == nil && c.Write {
		c.Previous, c.Resembles = l.reworded(c)
	}
	if c.Previous != nil {
		c.Step, c.Previous.Next = c.Previous.Step, c
	} else {
		c.Step = &Step{Effect: call.NotRun}
		l.Steps = append(l.Steps, c.Step)
	}
	c.Step.Tries = append(c.Step.Tries, c)
	c.Step.Effect = intent.StrongerEffect(c.Step.Effect, r.Effect)
	l.latest[asked], l.bySeq[r.Seq], l.Calls = c, c, append(l.Calls, c)
	if c.Write {
		l.updateOpen(c)
	}
}

// repeated returns the try that c repeats, given the last call with its arguments.
func (l *linker) repeated(same, c *Call) *Call {
	if same == nil {
		return nil
	}
	// Those leave out the key and made-up values, which may yet tell two writes apart.
	mayDiffer := c.Key != same.Key || c.Rules != nil && c.Rules.Identity != nil
	if c.Write && mayDiffer && intent.Compare(same.Action, c.Action).Same == intent.No {
		return nil
	}
	// A success that came before a setback may have been lost with the conversation.
	last := same.Step.Last()
	if !confirmedBefore(last, c) || c.Write && last.Seq < l.lastSetback && l.startedOver(last, c) {
		return last
	}
	return nil
}

// reworded returns the try that c repeats in other words, or else one that it may.
func (l *linker) reworded(c *Call) (previous, resembles *Call) {
	for _, step := range slices.Backward(l.open) {
		last := step.Last()
		if confirmedBefore(last, c) || sideBySide(last, c) {
			continue
		}
		same := max(intent.Compare(last.Action, c.Action).Same, intent.Compare(step.Tries[0].Action, c.Action).Same)
		switch {
		case last.Server != c.Server && last.Tool == c.Tool: // the same write to two servers may be meant
			same = min(same, intent.Maybe)
		case same == intent.Maybe && l.exceedsCleanRuns(last, c):
			same = intent.Yes
		}
		if same == intent.Yes {
			return last, nil
		}
		if same == intent.Maybe && resembles == nil {
			resembles = last
		}
	}
	return nil, resembles
}

// updateOpen notes the steps that a write has made good, and whether its own stays open.
func (l *linker) updateOpen(c *Call) {
	l.open = slices.DeleteFunc(l.open, func(step *Step) bool {
		if step == c.Step {
			return true
		}
		last := step.Last()
		refused := last.Effect == call.Failed || last.Told == Refusal && (last.HasFault("validation_error") || last.HasFault("tool_changed"))
		if c.Effect == call.Committed && step.Effect != call.Committed && intent.MakesGood(last.Action, c.Action, refused) {
			step.MadeGoodBy, c.Step.standsIn = c, true
			return true
		}
		return false
	})
	if !c.Intact || c.wasLate() {
		l.open = append(l.open[max(0, len(l.open)+1-maxOpenWrites):], c.Step)
	}
}

// Some clients give up without a word, so a success that came after the next
// call counts only if it came quickly, or the two were made side by side.
const sideBySideWithin, slowCall = 100 * time.Millisecond, time.Second

// confirmedBefore reports whether the agent had an intact success for a call by the time it made the next.
func confirmedBefore(c, next *Call) bool {
	if !c.Intact || c.Time.IsZero() || next.Time.IsZero() {
		return c.Intact
	}
	return !c.wasLate() || next.Time.Sub(c.Time) < sideBySideWithin || c.End().Sub(next.Time) < 5*time.Millisecond
}

func (c *Call) wasLate() bool { return c.WaitedMS > 0 || milliseconds(c.DurationMS) >= slowCall }

// sideBySide reports whether the agent made the next call before it could know how the first had gone.
func sideBySide(c, next *Call) bool {
	return !c.Time.IsZero() && next.Time.Sub(c.Time) < sideBySideWithin && next.Time.After(c.Time) && c.End().Sub(next.Time) > time.Millisecond
}
