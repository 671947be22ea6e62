package shim

import (
	"context"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/proxy/exchange"
)

// cancelWait is how long the agent's cancellation may take to reach the context
// that an Intercept stage passed on, before that context counts as unrelated.
const cancelWait = 50 * time.Millisecond

// afterIntercept is the stage that Options.Intercept gets as next. It restores
// what the rest of the chain relies on, whatever call and context it is passed:
// the call has an exchange, and the context ends when the shim closes.
func (r *relay) afterIntercept(next call.Stage) call.Stage {
	next = r.untilClosing(next)
	return call.StageFunc(func(ctx context.Context, c *call.Call) call.Reply {
		passed := *c
		x := exchange.Of(c)
		if x == nil {
			// This is the stage's own call, so there is no turn to keep.
			if c.Agent != nil {
				c.Agent.Yield()
			}
			x = exchange.NewOwn(ctx, nil, nil)
			defer x.GiveUp(nil)
			x.Held, passed.Agent = &r.held, x
		}
		if passed.Agent == nil {
			passed.Agent = x
		}
		if passed.Journal == nil {
			passed.Journal = call.Unattended{}
		}
		defer context.AfterFunc(x.Context(), func() { yieldIfUnrelated(ctx, x) })()
		return next.RoundTrip(ctx, &passed)
	})
}

// yieldIfUnrelated runs when the agent has given up. The agent's later messages
// wait until the upstream has passed the cancellation on, which it never does
// if ctx doesn't end too.
func yieldIfUnrelated(ctx context.Context, x *exchange.Exchange) {
	select {
	case <-ctx.Done():
	case <-time.After(cancelWait):
		x.Yield()
	}
}
