package faults

import (
	"context"
	"fmt"
	"slices"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/proxy/exchange"
)

// Lasting returns the stage for the messages that are not calls, such as lists and pings. It
// fires no fault, but applies what earlier ones have left: an expired session or token, or other tools.
func (e *Engine) Lasting(next call.Stage) call.Stage {
	next = e.withChangedLists(next)
	if !e.has(sessionExpiredKind, tokenExpiredKind) {
		return next
	}
	return call.StageFunc(func(ctx context.Context, c *call.Call) call.Reply {
		if reply, refused := e.refuseIfExpired(ctx, c); refused {
			return reply
		}
		return next.RoundTrip(ctx, c)
	})
}

// has reports whether a scenario has one of these kinds.
func (e *Engine) has(kinds ...string) bool {
	return slices.ContainsFunc(kinds, func(kind string) bool { return e.used[kind] })
}

// refuse answers a call that what an earlier fault left keeps from running. Otherwise it returns
// the call as its server is to get it.
func (e *Engine) refuse(ctx context.Context, c *call.Call, matching []*Scenario) (_ *call.Call, reply call.Reply, refused bool) {
	if reply, refused = e.refuseIfExpired(ctx, c); refused {
		return c, reply, true
	}
	if reply, refused = e.refuseIfRateLimited(ctx, c, matching); refused {
		return c, reply, true
	}
	return e.undoToolChange(ctx, c)
}

// refiring returns the firing with which a scenario's fault of this kind refuses a later call. The
// scenario may be another process's, and the fault then has its defaults.
func (e *Engine) refiring(scenario, kind string, c *call.Call) *firing {
	fault, _ := NewFault(kind) // it is one of ours
	for _, s := range e.scenarios {
		if i := slices.IndexFunc(s.Faults, func(f Fault) bool { return f.kind == kind }); i >= 0 && s.Name == scenario {
			fault = s.Faults[i]
		}
	}
	return e.firing(&Scenario{Name: scenario, Faults: []Fault{fault}}, 0, "", c)
}

func altered(reply call.Reply) call.Reply {
	reply.Altered = true
	return reply
}

// hasHadItsTurn keeps a scenario with no schedule to one firing on each server, for the
// kinds from which an agent could otherwise never recover.
func (f *firing) hasHadItsTurn() bool {
	if !f.unscheduled {
		return false
	}
	counts, err := f.state.Count(fmt.Sprintf("turn %q %q", f.scenario, f.call.Server))
	return err == nil && counts[0] > 1
}

// decline lets the call pass, and tells the user why the fault can't act on it.
func (f *firing) decline(ctx context.Context, reason string) call.Reply {
	if x := exchange.Of(f.call); x != nil && x.Warn != nil {
		x.Warn("%s did not fire: %s", f.kind, reason)
	}
	return f.pass(f.next.RoundTrip(ctx, f.call))
}
