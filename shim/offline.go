package shim

import (
	"context"
	"net/http"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// inside is the upstream for a server that answers inside the shim. Its stage
// sees requests only, one at a time for each agent, so they keep their order.
type inside struct{ stage call.Stage }

func (o inside) RoundTrip(ctx context.Context, c *call.Call) call.Reply {
	x := exchangeOf(ctx)
	if members := wire.Batch(c.Body); members != nil {
		var answers [][]byte
		for _, member := range members {
			single := newCall(x, wire.Parse(member))
			if single.Body = member; single.ID != nil {
				answers = append(answers, o.answer(ctx, single).Body)
			}
		}
		if answers == nil {
			return accepted()
		}
		return call.Reply{Body: wire.Array(answers), Effect: call.Unknown}
	}
	if c.Header != nil {
		if refusal, ok := checkRequest(c); !ok {
			return refusal
		}
	}
	switch {
	case c.ID == nil:
		return accepted()
	case c.Method == methodListen:
		// Nothing ever changes, so there is nothing to subscribe to.
		meta := rawjson.WithField(nil, wire.MetaSubscription, c.ID)
		params := rawjson.Object([]rawjson.Member{{Key: "_meta", Value: meta}, {Key: "notifications", Value: []byte("{}")}})
		x.aside(wire.Event{Data: wire.RequestMessage(nil, "notifications/subscriptions/acknowledged", params)})
		return silence(call.Committed)
	}
	reply := o.answer(ctx, c)
	if c.Header != nil && reply.Err == nil {
		reply.Status = statusOf(reply.Body, c.Stateless)
	}
	if c.Header != nil && c.Method == methodDiscover && reply.Status == http.StatusNotFound {
		reply.Status = http.StatusBadRequest // as an older HTTP server declines it
	}
	return reply
}

func (o inside) answer(ctx context.Context, c *call.Call) call.Reply {
	return fitEra(c, o.stage.RoundTrip(ctx, c))
}

// fitEra adds to a reply that the shim made what the agent's revision demands.
func fitEra(c *call.Call, reply call.Reply) call.Reply {
	if result := wire.Parse(reply.Body).Result; len(result) > 0 && result[0] == '{' {
		reply.Body = rawjson.Replace(reply.Body, result, inAgentsEra(c, result))
	}
	return reply
}

func (inside) control(context.Context, string) call.Reply { return noControl() }

func (inside) close() {}
