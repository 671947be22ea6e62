package faults

import (
	"context"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/proxy/exchange"
)

const lateCommitKind = "late_commit"

// lateCommit gives the same error as timeout, and sends the write later. The effect in its
// reply is unknown, so that failover doesn't send the write elsewhere in the meantime.
func lateCommit(ctx context.Context, f *firing) call.Reply {
	if !f.call.Tool.Write {
		return f.pass(f.next.RoundTrip(ctx, f.call))
	}
	reply := f.fail(ctx, timedOut(), call.Unknown)
	held := f.held
	if x := exchange.Of(f.call); x != nil && x.Held != nil {
		held = x.Held // a shim's, which also knows when the connection ends
	}
	f.call.Journal.Note(call.Note{Held: new(true)})
	held.Add(f.call, time.Duration(f.limitMS)*time.Millisecond, func(ctx context.Context, late *call.Call) {
		f.deliverExtra(ctx, *late)
		late.Journal.Note(call.Note{Held: new(false)})
	})
	return reply
}
