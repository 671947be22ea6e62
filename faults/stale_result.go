package faults

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/payload"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
)

const staleResultKind = "stale_result"

func staleResult(ctx context.Context, f *firing) call.Reply {
	previous := f.history.recall(f.call)
	reply := f.next.RoundTrip(ctx, f.call)
	current := successfulResult(reply)
	if previous == nil || current == nil || payload.Equal(previous, current) {
		return f.pass(reply)
	}
	f.fired()
	reply.Body = rawjson.Replace(reply.Body, current, previous)
	return reply
}

// successfulResult returns a slice of the reply's body, or nil.
func successfulResult(reply call.Reply) []byte {
	if !answered(reply) || reply.Effect != call.Committed || !rawjson.Valid(wire.Trim(reply.Body)) {
		return nil
	}
	return wire.Parse(reply.Body).Result
}

// mayGoStale reports whether a later call to this tool, with whatever arguments, could meet stale_result.
func (e *Engine) mayGoStale(c *call.Call) bool {
	return slices.ContainsFunc(e.scenarios, func(s Scenario) bool {
		s.Match.Arguments = nil
		return slices.ContainsFunc(s.Faults, func(f Fault) bool { return f.kind == staleResultKind }) && s.covers(c)
	})
}

// largestShared bounds what is written while the run's other processes wait.
const largestShared = 1 << 20

// A resultHistory holds each tool's latest successful result. The state has either
// the result or, where that must stay in this process, a mark that names it. So
// no process takes an older result of its own for the previous one.
type resultHistory struct {
	state   State
	private sync.Map // from a key to the result that its mark names
}

// historyKey keeps the eras apart, since a result of one is not valid in the other.
func historyKey(c *call.Call) string {
	return fmt.Sprintf("result %q %q %q %t", c.Server, c.Method, c.Tool.Name, c.Stateless)
}

func mark(result []byte) []byte { return fmt.Appendf(nil, "#%x", sha256.Sum256(result)) }

// stage remembers what next answers.
func (h *resultHistory) stage(next call.Stage) call.Stage {
	return call.StageFunc(func(ctx context.Context, c *call.Call) call.Reply {
		reply := next.RoundTrip(ctx, c)
		if result := successfulResult(reply); result != nil {
			h.remember(historyKey(c), bytes.Clone(result))
		}
		return reply
	})
}

func (h *resultHistory) remember(key string, result []byte) {
	shared := result
	if judge, ok := h.state.(secretJudge); ok && len(result) <= largestShared && !judge.HoldsSecret(result) {
		h.private.Delete(key)
	} else {
		h.private.Store(key, result)
		shared = mark(result)
	}
	// The call has run, so its reply must not be lost over this. The next count fails on a broken state.
	_, _ = h.state.Update(key, func([]byte) []byte { return shared })
}

// recall returns the previous result, or nil if this process can't have it.
func (h *resultHistory) recall(c *call.Call) []byte {
	key := historyKey(c)
	shared, err := h.state.Update(key, func(old []byte) []byte { return old })
	if err == nil && rawjson.Valid(shared) {
		return shared
	}
	stored, _ := h.private.Load(key)
	if result, ok := stored.([]byte); ok && bytes.Equal(mark(result), shared) {
		return result
	}
	return nil
}
