package ledger

import (
	"context"
	"fmt"
	"net/http"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/intent"
	"github.com/toolfault/toolfault/internal/mcp/wire"
)

// Calls returns the outermost stage of a chain. It records a call before next
// runs, and what the agent is shown before it returns. A call that can't be
// recorded is refused, and a reply that can't be is replaced by an error.
func (r *Run) Calls(next call.Stage) call.Stage {
	return call.StageFunc(func(ctx context.Context, c *call.Call) call.Reply {
		entry, err := r.begin(c)
		if err != nil {
			return unrecorded(c, call.NotRun, err)
		}
		defer entry.reportEnd()
		stop := context.AfterFunc(ctx, entry.giveUp)
		reply := next.RoundTrip(ctx, c.WithJournal(entry))
		stop()

		if ctx.Err() != nil {
			entry.giveUp()
			_ = entry.end(Cancelled, reply) // nobody is left to tell
			return reply
		}
		if err = entry.failure(); err == nil {
			err = entry.end(endingOf(reply), reply)
		}
		if err != nil {
			reply = unrecorded(c, reply.Effect, err)
			_ = entry.end(Answered, reply) // this may fit where the reply did not
		}
		return reply
	})
}

// Attempts returns the innermost stage of a chain. It records each delivery
// before next runs, and then its effect and the server's answer, even if Calls
// has returned by then. Stages in between may copy the call and wrap its Journal.
// A call that didn't come through Calls, or whose Journal is call.Unattended,
// passes unrecorded.
func (r *Run) Attempts(next call.Stage) call.Stage {
	return call.StageFunc(func(ctx context.Context, c *call.Call) call.Reply {
		entry := r.entryOf(c)
		if entry == nil {
			return next.RoundTrip(ctx, c)
		}
		number, err := entry.attempt(c)
		if err != nil {
			return unrecorded(c, call.NotRun, err)
		}
		reply := next.RoundTrip(ctx, c)
		reply.Effect = effectOf(c, reply)
		entry.settle(number, reply)
		return reply
	})
}

// effectOf looks for an error inside a tool's success, and a timeout inside its error.
func effectOf(c *call.Call, reply call.Reply) call.Effect {
	if c.Method != call.ToolsCall || reply.Err != nil || reply.Status >= http.StatusMultipleChoices || !intent.WorthReading(c.Tool, len(reply.Body), reply.Effect) {
		return reply.Effect
	}
	m, _ := wire.ParseValid(reply.Body)
	return intent.EffectOf(c.Tool, c.Arguments, intent.Reply{Result: m.Result, Error: m.Error}, reply.Effect)
}

// entryOf returns the entry that Calls made for c, or nil. If c came through
// the Calls of several runs, the entry of this one is preferred.
func (r *Run) entryOf(c *call.Call) (found *entry) {
	if _, own := c.Journal.(call.Unattended); own {
		return nil
	}
	for _, journal := range c.Origins() {
		if e, ok := journal.(*entry); ok && e.run == r {
			return e
		} else if ok && found == nil {
			found = e
		}
	}
	return found
}

func endingOf(reply call.Reply) Ending {
	switch reply.Ending {
	case call.Silent:
		return Silent
	case call.Dropped:
		return Dropped
	default:
		return Answered
	}
}

func unrecorded(c *call.Call, effect call.Effect, cause error) call.Reply {
	outcome := "the call may have run, but its reply is withheld"
	if effect == call.NotRun {
		outcome = "the call was not run"
	}
	err := fmt.Errorf("cannot write the ledger, so %s: %w", outcome, cause)
	return call.Reply{Body: wire.OwnErrorMessage(c.ID, wire.InternalError, err.Error()), Effect: effect, Err: err}
}
