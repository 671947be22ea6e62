package shim

import (
	"bytes"
	"crypto/sha256"
	"fmt"

	"github.com/google/uuid"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/proxy/exchange"
)

// route returns the reply to a message, which may begin a call, continue one, or be none.
func (r *relay) route(x *exchange.Exchange, c *call.Call, m wire.Message) call.Reply {
	if reply, isLocal := r.localTasks.Answer(c, m); isLocal {
		return reply
	}
	next := r.direct
	// A repeated handshake gets no faults, since the agent would not see them.
	if isRepeat := string(m.ID) == exchange.ResumeID && !call.IsCall(m.Method); r.isCall(m) && !isRepeat {
		next = r.chain
	}
	if open := r.rounds.Continued(c, m); open != nil {
		return open.Resume(x, c, next)
	}
	reply := next.RoundTrip(x.Context(), c)
	if x.NeedsTask(c, reply) {
		return r.localTasks.Begin(x, c, reply, r.newTaskID(c))
	}
	r.rounds.NoteListed(c, reply)
	return r.localTasks.AddToList(c, reply)
}

// newTaskID returns a UUID that follows from the seed and the call, and is new to the run.
func (r *relay) newTaskID(c *call.Call) string {
	key := fmt.Sprintf("task %q %q %s", c.Server, c.Tool.Name, c.Arguments)
	count, _ := r.Run.Count(key) // a ledger that can't be written refuses the next call
	sum := sha256.Sum256(fmt.Append(nil, r.Run.Seed(), key, count))
	id, _ := uuid.NewRandomFromReader(bytes.NewReader(sum[:])) // the sum has enough bytes
	return id.String()
}
