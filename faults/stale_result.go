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

// mayGoStale reports whether stale_result could fire on a later call to this tool, whatever its
// arguments.
func (e *Engine) mayGoStale(c *call.Call) bool {
	return slices.ContainsFunc(e.scenarios, func(s Scenario) bool {
		s.Match.Arguments = nil
		return slices.ContainsFunc(s.Faults, func(f Fault) bool { return f.kind == staleResultKind }) && s.covers(c)
	})
}

// maxSharedBytes limits the size of a result in the shared state, since the run's other processes wait
// while it is written.
const maxSharedBytes = 1 << 20

// A resultHistory holds each tool's latest successful result. A result that is too large or contains a
// secret stays in this process, and the shared state holds only its digest. The digest lets a process
// see that its own copy is out of date.
type resultHistory struct {
	state   State
	private sync.Map // from a key to a result of which the state has only the digest
}

// historyKey separates stateless from stateful protocol revisions, since a result of one is not valid
// in the other.
func historyKey(c *call.Call) string {
	return fmt.Sprintf("result %q %q %q %t", c.Server, c.Method, c.Tool.Name, c.Stateless)
}

func resultDigest(result []byte) []byte { return fmt.Appendf(nil, "#%x", sha256.Sum256(result)) }

// stage records the successful results of next.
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
	if judge, ok := h.state.(secretDetector); ok && len(result) <= maxSharedBytes && !judge.HoldsSecret(result) {
		h.private.Delete(key)
	} else {
		h.private.Store(key, result)
		shared = resultDigest(result)
	}
	// The call has run, so an error here must not lose its reply. If the state is broken, the next
	// count reports it.
	_, _ = h.state.Update(key, func([]byte) []byte { return shared })
}

// recall returns the previous result, or nil if it is not available to this process.
func (h *resultHistory) recall(c *call.Call) []byte {
	key := historyKey(c)
	shared, err := h.state.Update(key, func(old []byte) []byte { return old })
	if err == nil && rawjson.Valid(shared) {
		return shared
	}
	stored, _ := h.private.Load(key)
	if result, ok := stored.([]byte); ok && bytes.Equal(resultDigest(result), shared) {
		return result
	}
	return nil
}
