package faults

import (
	"context"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/intent"
)

// duplicateAction delivers the call twice and shows the agent the first reply. A call that needed
// input from the agent is not repeated, since nobody would supply it the second time.
func duplicateAction(ctx context.Context, f *firing) call.Reply {
	f.call.Agent.Withhold()
	reply := f.next.RoundTrip(ctx, f.call)
	settled := reply.Effect == call.Committed || reply.Effect == call.Failed
	if !settled || f.call.Agent.Engaged() || ctx.Err() != nil {
		return f.pass(reply)
	}
	f.fired()
	reply.Effect = intent.StrongerEffect(reply.Effect, f.deliverExtra(ctx, *f.call))
	return reply
}
