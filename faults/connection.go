package faults

import (
	"context"

	"github.com/toolfault/toolfault/call"
)

// hang returns at once. The transport sees the Silent ending and keeps the agent waiting.
func hang(_ context.Context, f *firing) call.Reply {
	f.fired()
	return call.Reply{Ending: call.Silent, Effect: call.NotRun}
}

func disconnect(_ context.Context, f *firing) call.Reply {
	f.fired()
	return call.Reply{Ending: call.Dropped, Effect: call.NotRun}
}

func disconnectAfterCommit(ctx context.Context, f *firing) call.Reply {
	reply, committed := f.commit(ctx)
	if !committed {
		return f.pass(reply)
	}
	f.fired()
	return call.Reply{Ending: call.Dropped, Effect: reply.Effect}
}
