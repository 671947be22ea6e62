package shim

import (
	"context"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/guard"
	"github.com/toolfault/toolfault/internal/proxy/exchange"
	"github.com/toolfault/toolfault/internal/proxy/upstream"
)

// withGuards puts the server's guards in front of next.
func (r *relay) withGuards(server Server, next call.Stage) call.Stage {
	recorded := r.recorded(r.untilClosing(next))
	chosen, _ := guard.Parse(server.Guards) // Wrap and NewHandler have checked them
	return guard.Stage(chosen, &guard.Env{
		State: r.Run, Remote: server.URL != "",
		Tool: func(name string) call.Tool {
			tool, _ := r.lists.catalog.Tool(name)
			return tool
		},
		Own: func(ctx context.Context, agents, own *call.Call) call.Reply {
			return r.sendForGuard(ctx, recorded, agents, *own)
		},
	}, next)
}

// sendForGuard sends a guard's own call in the session of the agent's. It stops waiting
// when ctx ends, but lets the call run on, since a late answer belongs in the ledger.
func (r *relay) sendForGuard(ctx context.Context, chain call.Stage, agents *call.Call, own call.Call) call.Reply {
	x := exchange.NewOwn(ctx, own.Body, nil)
	x.Slots, x.Header = r.slots, agents.Header.Clone()
	if agent := exchange.Of(agents); agent != nil {
		x.RawQuery = agent.RawQuery
	}
	if own.Stateless && x.Header != nil {
		upstream.MirrorInHeader(x.Header, own.Body, own.Tool.InputSchema)
	}
	own.Header, own.Agent, own.Journal = x.Header, x, call.Unattended{}
	replies := make(chan call.Reply, 1)
	r.handlers.Go(func() {
		defer x.GiveUp(nil)
		if reply := chain.RoundTrip(x.Context(), &own); reply.Ending != call.Silent {
			replies <- reply
		}
	})
	select {
	case reply := <-replies:
		return reply
	case <-ctx.Done():
		return exchange.Silent(call.Unknown)
	}
}
