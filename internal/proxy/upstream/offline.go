package upstream

import (
	"context"
	"net/http"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/proxy/exchange"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// offline is the transport to a server that answers inside the shim. Its stage
// sees requests only, one at a time for each agent, so they keep their order.
type offline struct{ stage call.Stage }

func (o offline) connect(*Settings, func([]byte)) (*Link, error) { return &Link{Connection: o}, nil }

func (o offline) serve(*Settings) (Endpoint, error) { return o, nil }

func (o offline) RoundTrip(ctx context.Context, c *call.Call) call.Reply {
	x := exchange.CallerOf(c)
	if members := wire.Batch(c.Body); members != nil {
		var answers [][]byte
		for _, member := range members {
			single := exchange.NewCall(x, member, c.Header, wire.Parse(member))
			if single.ID != nil {
				answers = append(answers, o.ask(ctx, single).Body)
			}
		}
		if answers == nil {
			return exchange.Accepted()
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
		return exchange.Accepted()
	case c.Method == exchange.MethodListen:
		// Nothing ever changes, so there is nothing to subscribe to.
		meta := rawjson.WithField(nil, wire.MetaSubscription, c.ID)
		params := rawjson.Object([]rawjson.Member{{Key: "_meta", Value: meta}, {Key: "notifications", Value: []byte("{}")}})
		x.Forward(wire.Event{Data: wire.RequestMessage(nil, "notifications/subscriptions/acknowledged", params)})
		return exchange.Silent(call.Committed)
	}
	reply := o.ask(ctx, c)
	if c.Header != nil && reply.Err == nil {
		reply.Status = statusOf(reply.Body, c.Stateless)
	}
	if c.Header != nil && c.Method == exchange.MethodDiscover && reply.Status == http.StatusNotFound {
		reply.Status = http.StatusBadRequest // as an older HTTP server declines it
	}
	return reply
}

func (o offline) ask(ctx context.Context, c *call.Call) call.Reply {
	return fitRevision(c, o.stage.RoundTrip(ctx, c))
}

func (offline) Control(context.Context, string, http.Header, exchange.Caller) call.Reply {
	return noControl()
}

func (offline) Close() {}
