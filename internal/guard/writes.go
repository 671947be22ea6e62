package guard

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/intent"
	"github.com/toolfault/toolfault/internal/proc"
	"github.com/toolfault/toolfault/internal/proxy/exchange"
	"github.com/toolfault/toolfault/internal/runstate"
)

const (
	// sideBySide is less than any agent waits. Many give up without a word, so the same write
	// after that long is a retry even if the first is still under way. Sooner, both are meant.
	sideBySide = 500 * time.Millisecond
	// memory is how long after its last try a write can still be retried.
	memory = 10 * time.Minute

	maxWrites, maxArgumentsBytes = 100, 16 << 10
)

// A write is one that the agent has seen no success for, as it is stored in the run.
// It is there because some agents launch a new shim for a retry.
type write struct {
	ID    string    `json:"id"`
	Began time.Time `json:"began"`
	// Last is when it ended or was last asked for.
	Last time.Time `json:"last"`
	// Process has the write under way. It is 0 once that has ended.
	Process int `json:"process,omitempty"`

	Tool string `json:"tool"`
	// Fingerprint is a digest. Arguments are redacted, and left out if they are large.
	Fingerprint string `json:"fingerprint"`
	Arguments   string `json:"arguments,omitempty"`
	// AgentsKey is a digest of the idempotency key that the guard got, and Key the raw one that it sent.
	AgentsKey string `json:"agents_key,omitempty"`
	Key       string `json:"key,omitempty"`

	// Refused is set if it ended, and no try of it left its outcome in doubt.
	Refused bool `json:"refused,omitempty"`
	// Held is set once a repeat has been held, and Checked if the agent read the record well after that.
	Held    bool `json:"held,omitempty"`
	Checked bool `json:"checked,omitempty"`

	// followsDoubt is set if it takes the place of a try that may have landed.
	followsDoubt bool
}

// openWrites keeps the writes of one guard.
type openWrites struct {
	*Env
	guard string
	// waiting holds by ID the context of each write that this process has under way.
	waiting sync.Map
}

func (o *openWrites) describe(c *call.Call) write {
	now := o.Now()
	w := write{ID: rand.Text(), Began: now, Last: now, Process: os.Getpid(), Tool: c.Tool.Name, Fingerprint: runstate.Digest(intent.Literal(c.Tool, c.Arguments))}
	if len(c.Arguments) <= maxArgumentsBytes {
		w.Arguments = string(o.State.RedactedArguments(c))
	}
	if path := intent.KeyPath(c.Tool, c.Arguments); keyAt(c.Arguments, path) != "" {
		w.AgentsKey = runstate.Digest(keyAt(c.Arguments, path))
	}
	return w
}

// update changes the server's writes in one step.
func (o *openWrites) update(server string, change func([]write) []write) error {
	stored := runstate.Versioned[[]write]{Store: o.State, Key: fmt.Sprintf("guard %s %q", o.guard, server), Name: "writes", Version: 1}
	return stored.Update(func(all []write) []write {
		all = change(slices.DeleteFunc(all, func(w write) bool { return o.Now().Sub(w.Last) > memory }))
		return all[max(0, len(all)-maxWrites):]
	})
}

// likeness says whether the call c, described by own, is another try of an earlier write.
func (o *openWrites) likeness(earlier, own write, c *call.Call) intent.Answer {
	sameTool := earlier.Tool == own.Tool
	switch {
	case o.isAwaited(earlier):
		return intent.No
	case sameTool && earlier.Fingerprint == own.Fingerprint:
		return intent.Yes
	case earlier.Refused, earlier.Arguments == "", own.Arguments == "":
		return intent.No // after a refusal, other words are a correction
	}
	tool := c.Tool
	if !sameTool {
		tool = o.Tool(earlier.Tool)
	}
	tool.Write = true
	return intent.Repeats(
		intent.Try{Tool: tool, Arguments: []byte(earlier.Arguments), Time: earlier.Began},
		intent.Try{Tool: c.Tool, Arguments: []byte(own.Arguments), Time: own.Began})
}

// isAwaited reports whether the agent can't yet have given up on a write.
func (o *openWrites) isAwaited(w write) bool {
	if w.Process == 0 || o.Now().Sub(w.Began) >= sideBySide {
		return false
	}
	if ctx, isOurs := o.waiting.Load(w.ID); isOurs {
		return ctx.(context.Context).Err() == nil
	}
	return proc.IsRunning(w.Process)
}

// send passes on a call that is stored as own, and stores what came of it. If that can't
// be stored the write stays open, which errs on the safe side. A success also closes the
// writes with the IDs in settles.
func (o *openWrites) send(ctx context.Context, c *call.Call, own write, next guard, settles ...string) answer {
	x, agentCtx := exchange.Of(c), ctx
	if x != nil {
		agentCtx = x.Context()
	}
	o.waiting.Store(own.ID, agentCtx)
	a := next(ctx, c)
	if a.Ending == call.Silent && agentCtx.Err() == nil {
		// The agent still waits, as it would for a server that hangs.
		time.AfterFunc(sideBySide, func() { o.waiting.Delete(own.ID) })
		return a
	}
	defer o.waiting.Delete(own.ID)
	own.Process, own.Last = 0, o.Now()
	_ = o.update(c.Server, func(all []write) []write {
		if a.outcome == succeeded {
			return slices.DeleteFunc(all, func(w write) bool { return w.ID == own.ID || slices.Contains(settles, w.ID) })
		}
		if i := slices.IndexFunc(all, func(w write) bool { return w.ID == own.ID }); i >= 0 {
			all[i].Process, all[i].Last, all[i].Refused = 0, own.Last, !own.followsDoubt && !a.outcome.leavesDoubt()
		}
		return all
	})
	if a.outcome == succeeded && x != nil {
		x.RecordIn(ifUndelivered(func() { _ = o.update(c.Server, func(all []write) []write { return append(all, own) }) }))
	}
	return a
}

// ifUndelivered is a Journal that runs if the agent was gone when its reply was written.
type ifUndelivered func()

func (f ifUndelivered) Note(n call.Note) {
	if n.Undelivered {
		f()
	}
}
