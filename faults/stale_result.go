package faults

import (
	"context"
	"slices"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/payload"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
)

const staleResultKind = "stale_result"

func staleResult(ctx context.Context, f *firing) call.Reply {
	reply := f.next.RoundTrip(ctx, f.call)
	current := successfulResult(reply)
	if current == nil {
		return f.pass(reply)
	}
	previous := f.earlier.latest(ctx, f.call.Agent)
	if previous == nil || payload.Equal(previous, current) {
		return f.pass(reply)
	}
	f.fired()
	reply.Body = rawjson.Replace(reply.Body, wire.Parse(reply.Body).Result, previous)
	return reply
}

// successfulResult returns the reply's result, without the name of the task that brought it, or nil.
func successfulResult(reply call.Reply) []byte {
	if !answered(reply) || reply.Effect != call.Committed || !rawjson.Valid(wire.Trim(reply.Body)) {
		return nil
	}
	return wire.Parse(wire.WithRelatedTask(reply.Body, nil)).Result
}

// mayGoStale reports whether stale_result could fire on a later call to this tool, whatever its
// arguments.
func (e *Engine) mayGoStale(c *call.Call) bool {
	return slices.ContainsFunc(e.scenarios, func(s Scenario) bool {
		s.Match.Arguments = nil
		return s.hasStaleResult() && s.covers(c)
	})
}

func (s *Scenario) hasStaleResult() bool {
	return slices.ContainsFunc(s.Faults, func(f Fault) bool { return f.kind == staleResultKind })
}
