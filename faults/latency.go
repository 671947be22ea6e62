package faults

import (
	"context"

	"github.com/toolfault/toolfault/call"
)

func latency(ctx context.Context, f *firing) call.Reply {
	f.fired()
	if !f.wait(ctx) {
		return call.Reply{Ending: call.Silent, Effect: call.NotRun}
	}
	return f.next.RoundTrip(ctx, f.call)
}
