package faults

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/runstate"
)

// maxSharedBytes limits the size of a result in the shared state, since the run's other processes wait
// while it is written.
const maxSharedBytes = 1 << 20

// A resultHistory holds each tool's latest successful result. Latest is by the order of the calls, since
// that of the replies changes from run to run. A result that is too large or contains a secret stays in
// this process, and the shared state holds only its digest. The digest lets a process see that its own
// copy is out of date.
type resultHistory struct {
	state   State
	private sync.Map // from a key to a result of which the state has only the digest

	mu sync.Mutex
	// pending holds, by key and in order, the calls under way whose result could still become the latest.
	pending map[string][]*historyPlace
}

// A historyPlace is one call's place in the order.
type historyPlace struct {
	history *resultHistory
	key     string
	agent   call.Agent
	earlier *earlierResults
	left    sync.Once
	// done closes once result is set. That stays nil if the call had no success.
	done   chan struct{}
	result []byte
}

// earlierResults are what came before a call: the stored result, and the calls that were still under way.
type earlierResults struct {
	stored  []byte
	pending []*historyPlace
}

// historyKey separates stateless from stateful protocol revisions, since a result of one is not valid
// in the other.
func historyKey(c *call.Call) string {
	return fmt.Sprintf("result %q %q %q %t", c.Server, c.Method, c.Tool.Name, c.Stateless)
}

func resultDigest(result []byte) []byte { return fmt.Appendf(nil, "#%x", sha256.Sum256(result)) }

// enter gives a call its place, which it must leave. It must come before the call yields.
func (h *resultHistory) enter(c *call.Call, key string, looksBack bool) *historyPlace {
	p := &historyPlace{history: h, key: key, agent: c.Agent, done: make(chan struct{})}
	h.mu.Lock()
	defer h.mu.Unlock()
	if looksBack {
		p.earlier = &earlierResults{stored: h.recall(p.key), pending: slices.Clone(h.pending[p.key])}
	}
	if h.pending == nil {
		h.pending = map[string][]*historyPlace{}
	}
	h.pending[p.key] = append(h.pending[p.key], p)
	return p
}

// stage records what keep makes of the reply of next: JSON, or nil for nothing.
func (p *historyPlace) stage(next call.Stage, keep func(call.Reply) []byte) call.Stage {
	return call.StageFunc(func(ctx context.Context, c *call.Call) call.Reply {
		reply := next.RoundTrip(ctx, c)
		p.leave(bytes.Clone(keep(reply)))
		return reply
	})
}

// leave takes the call's successful result, or nil. Only the first one counts.
func (p *historyPlace) leave(result []byte) {
	p.left.Do(func() {
		p.result = result
		close(p.done)
		h := p.history
		h.mu.Lock()
		defer h.mu.Unlock()
		at := slices.Index(h.pending[p.key], p)
		if at < 0 {
			return // a later call has succeeded
		}
		from := at
		if result != nil {
			h.remember(p.key, result)
			from = 0
		}
		if h.pending[p.key] = slices.Delete(h.pending[p.key], from, at+1); len(h.pending[p.key]) == 0 {
			delete(h.pending, p.key)
		}
	})
}

// earlierReplyTimeout bounds the wait for earlier calls, which a server may never answer.
const earlierReplyTimeout = 5 * time.Second

// latest returns the result of the last earlier call that succeeded, or nil.
func (e *earlierResults) latest(ctx context.Context, agent call.Agent) []byte {
	ctx, cancel := context.WithTimeout(ctx, earlierReplyTimeout)
	defer cancel()
	for _, p := range slices.Backward(e.pending) {
		// An engaged call waits for the agent, which may be waiting for this one.
		if !p.isDone() && !p.agent.Engaged() {
			agent.Yield()
			select {
			case <-p.done:
			case <-ctx.Done():
			}
		}
		if p.isDone() && p.result != nil {
			return p.result
		}
	}
	return e.stored
}

func (p *historyPlace) isDone() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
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
	_ = runstate.Set(h.state, key, shared)
}

// recall returns the previous result, or nil if it is not available to this process.
func (h *resultHistory) recall(key string) []byte {
	shared := runstate.Get(h.state, key)
	if rawjson.Valid(shared) {
		return shared
	}
	stored, _ := h.private.Load(key)
	if result, ok := stored.([]byte); ok && bytes.Equal(resultDigest(result), shared) {
		return result
	}
	return nil
}
