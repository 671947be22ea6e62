package faults

import (
	"context"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/restart"
)

// agentRestart lets a write land and sends no reply. The runner of the trial then kills the agent.
func agentRestart(ctx context.Context, f *firing) call.Reply {
	if !restart.Allowed(f.state) {
		return f.decline(ctx, "it needs an agent that 'toolfault run' or 'toolfault explore' launched")
	}
	if !f.call.Tool.Write {
		return f.pass(f.next.RoundTrip(ctx, f.call))
	}
	reply, committed := f.commit(ctx)
	if !committed {
		return f.pass(reply)
	}
	if f.hasHadItsTurn() {
		return reply
	}
	f.fired()
	return call.Reply{Ending: call.Silent, Effect: reply.Effect}
}
