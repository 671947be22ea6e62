package faults

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
)

const rateLimitKind = "rate_limit"

// rateLimit refuses the call, and opens a window in which the engine refuses others.
func rateLimit(ctx context.Context, f *firing) call.Reply {
	left, err := f.window(time.Duration(f.retryAfter * float64(time.Second)))
	if err != nil {
		return stateFailure(f.call, err)
	}
	return f.refuseFor(ctx, left)
}

// refuseIfRateLimited refuses a call if a scenario that matches it has an open rate limit window.
func (e *Engine) refuseIfRateLimited(ctx context.Context, c *call.Call, matching []*Scenario) (reply call.Reply, refused bool) {
	for _, s := range matching {
		i := slices.IndexFunc(s.Faults, func(f Fault) bool { return f.kind == rateLimitKind })
		if i < 0 {
			continue
		}
		f := e.firing(s, i, "", c)
		if left, err := f.window(0); err != nil {
			return stateFailure(c, err), true
		} else if left > 0 {
			reply = f.refuseFor(ctx, left)
			reply.Altered = true
			return reply, true
		}
	}
	return call.Reply{}, false
}

// window returns what is left of the scenario's window on this server. If none
// is open, it opens one of this length. An open one is never extended.
func (f *firing) window(length time.Duration) (left time.Duration, err error) {
	_, err = f.state.Update(fmt.Sprintf("rate limit %q %q", f.scenario, f.call.Server), func(old []byte) []byte {
		now := f.now()
		if end, err := strconv.ParseInt(string(old), 10, 64); err == nil && time.Unix(0, end).After(now) {
			left = time.Unix(0, end).Sub(now)
			return old
		}
		left = length
		if left == 0 {
			return nil
		}
		return strconv.AppendInt(nil, now.Add(length).UnixNano(), 10)
	})
	return left, err
}

// refuseFor rounds the wait up, so that an agent which obeys it comes after the
// window. Retry-After can only hold whole seconds.
func (f *firing) refuseFor(ctx context.Context, left time.Duration) call.Reply {
	whole := math.Ceil(left.Seconds())
	seconds := min(whole, f.retryAfter)
	if f.as != asHTTP && f.call.Target != call.LLMChat { // the HTTP form names its status and the wait anyway
		f.message = cmp.Or(f.message, "Rate limit exceeded") + " (retry after " + strconv.FormatFloat(seconds, 'f', -1, 64) + " s)"
	}
	reply := f.fail(ctx, failure{
		code: wire.InternalError, status: http.StatusTooManyRequests, outage: true,
		retryAfter: time.Duration(seconds * float64(time.Second)),
	}, call.NotRun)
	if reply.Header != nil {
		reply.Header.Set("Retry-After", strconv.Itoa(int(whole)))
	}
	return reply
}
