package shim

import (
	"context"
	"fmt"
	"net/http"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/proxy/exchange"
)

// maxOpenRequests bounds the requests to one server that are under way, each of
// which costs a goroutine.
const maxOpenRequests = 4096

var (
	errTooManyRequests = fmt.Errorf("%d requests to this server are under way, which is the limit; wait for some to end", maxOpenRequests)
	errBatchTooLong    = fmt.Errorf("a batch is over the limit of %d messages; send them in several", wire.MaxBatch)
)

// refuse answers a message that is past a limit. A call is recorded too, since the agent did make it.
func (r *relay) refuse(x *exchange.Exchange, m wire.Message, c *call.Call, refusal call.Reply) call.Reply {
	r.Warn("refused a message from the agent: %v", refusal.Err)
	if !r.isCall(m) {
		return refusal
	}
	return r.recorded(call.StageFunc(func(context.Context, *call.Call) call.Reply { return refusal })).RoundTrip(x.Context(), c)
}

// refuseTooLarge answers a message of which only an outline was kept.
func (r *relay) refuseTooLarge(x *exchange.Exchange, m wire.Message, c *call.Call) call.Reply {
	c.Arguments = nil
	if m.IsResponse() {
		// The message was a response, so the server is waiting for it and gets the error.
		c.Body = exchange.Unanswered(m.ID, call.NotRun, x.TooLarge).Body
		r.direct.RoundTrip(x.Context(), c)
	}
	return r.refuse(x, m, c, exchange.Refused(c.ID, http.StatusRequestEntityTooLarge, wire.InvalidRequest, x.TooLarge))
}
