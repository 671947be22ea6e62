package exchange

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
)

// landingTimeout bounds the wait for a held call's reply, which a server may never give.
const landingTimeout = 5 * time.Second

// Held holds the calls that are still on their way to a server, though the agent
// has had its answer. The zero value is ready to use.
type Held struct {
	mu sync.Mutex
	// calls are in order. Each stays until its server has answered.
	calls []*heldCall
}

type heldCall struct {
	server, session string
	release         func()
	// overdue closes landingTimeout after the release, and landed when the delivery has returned.
	overdue, landed chan struct{}
}

// Add holds a call for limit at most, and then runs deliver in a goroutine of its
// own. That gets a copy of the call which no longer answers to the agent.
func (h *Held) Add(c *call.Call, limit time.Duration, deliver func(context.Context, *call.Call)) {
	released := make(chan struct{})
	held := &heldCall{
		server: c.Server, session: SessionOf(c.Header), release: sync.OnceFunc(func() { close(released) }),
		overdue: make(chan struct{}), landed: make(chan struct{}),
	}
	h.mu.Lock()
	h.calls = append(h.calls, held)
	h.mu.Unlock()
	x, late := detach(c), *c
	late.Agent = x
	go func() {
		select {
		case <-released:
		case <-time.After(limit):
		}
		defer time.AfterFunc(landingTimeout, func() { close(held.overdue) }).Stop()
		deliver(x.ctx, &late)
		x.GiveUp(nil)
		h.mu.Lock()
		defer h.mu.Unlock()
		h.calls = slices.DeleteFunc(h.calls, func(other *heldCall) bool { return other == held })
		close(held.landed)
	}()
}

// Stage lands the calls that are held for a server before the next write to it.
func (h *Held) Stage(next call.Stage) call.Stage {
	return call.StageFunc(func(ctx context.Context, c *call.Call) call.Reply {
		if !c.Tool.Write {
			return next.RoundTrip(ctx, c)
		}
		if due := h.pick(func(held *heldCall) bool { return held.server == c.Server }); due != nil && !isDetached(c) {
			// The order of messages is kept for a wait of the usual length.
			yield := time.AfterFunc(shortWait, c.Agent.Yield)
			land(ctx, due)
			yield.Stop()
		}
		return next.RoundTrip(ctx, c)
	})
}

// LandSession lands the calls of a session that is about to end.
func (h *Held) LandSession(session string) {
	land(context.Background(), h.pick(func(held *heldCall) bool { return held.session == session }))
}

// LandAll lands every call, before the connection to the server is closed.
func (h *Held) LandAll() { land(context.Background(), h.pick(nil)) }

// Wait returns once every call has its outcome. The connection must have been closed.
func (h *Held) Wait() {
	for _, held := range h.pick(nil) {
		held.release()
		<-held.landed
	}
}

// pick returns the calls that fit, or all if fits is nil.
func (h *Held) pick(fits func(*heldCall) bool) (picked []*heldCall) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, held := range h.calls {
		if fits == nil || fits(held) {
			picked = append(picked, held)
		}
	}
	return picked
}

func land(ctx context.Context, calls []*heldCall) {
	for _, held := range calls {
		held.release()
		select {
		case <-held.landed:
		case <-held.overdue:
		case <-ctx.Done():
		}
	}
}

// detach returns the exchange for a call that goes on after its own has ended.
func detach(c *call.Call) *Exchange {
	x := NewOwn(context.Background(), c.Body, nil)
	x.Outlet = detachedOutlet{}
	if origin := Of(c); origin != nil {
		x.Outlet, x.Body, x.Header, x.RawQuery = detachedOutlet{agent: origin.Outlet}, origin.Body, origin.Header, origin.RawQuery
	}
	return x
}

func isDetached(c *call.Call) bool {
	x := Of(c)
	if x == nil {
		return false
	}
	_, is := x.Outlet.(detachedOutlet)
	return is
}

// A detachedOutlet passes on only the server's requests, for which it would wait.
type detachedOutlet struct {
	ownOutlet
	agent Outlet
}

func (o detachedOutlet) Forward(event wire.Event) bool {
	return o.agent != nil && wire.Parse(event.Data).IsRequest() && o.agent.Forward(event)
}
