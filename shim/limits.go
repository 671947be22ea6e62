package shim

import (
	"context"
	"fmt"
	"net/http"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
)

// maxOpenRequests bounds the requests to one server that are under way, each of
// which costs a goroutine.
const maxOpenRequests = 4096

var (
	errTooManyRequests = fmt.Errorf("%d requests to this server are under way, which is the limit; wait for some to end", maxOpenRequests)
	errBatchTooLong    = fmt.Errorf("a batch is over the limit of %d messages; send them in several", wire.MaxBatch)
)

// refuse answers a message that is past a limit. A call is recorded too, since the agent did make it.
func (r *relay) refuse(x *exchange, m wire.Message, c *call.Call, refusal call.Reply) call.Reply {
	r.warn("refused a message from the agent: %v", refusal.Err)
	if !r.isCall(m) {
		return refusal
	}
	return r.recorded(call.StageFunc(func(context.Context, *call.Call) call.Reply { return refusal })).RoundTrip(x.ctx, c)
}

// refuseTooLarge answers a message of which only an outline was kept.
func (r *relay) refuseTooLarge(x *exchange, m wire.Message, c *call.Call) call.Reply {
	c.Arguments = nil
	if m.IsResponse() {
		// The server is the one left waiting.
		c.Body = unanswered(m.ID, call.NotRun, x.tooLarge).Body
		r.direct.RoundTrip(x.ctx, c)
	}
	return r.refuse(x, m, c, refused(c.ID, http.StatusRequestEntityTooLarge, wire.InvalidRequest, x.tooLarge))
}
