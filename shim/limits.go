package shim

import (
	"context"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/wire"
)

// maxOpenRequests bounds the requests to one server that are under way, each of
// which costs a goroutine.
const maxOpenRequests = 4096

var (
	errTooManyRequests = fmt.Errorf("%d requests to this server are under way, which is the limit; wait for some to end", maxOpenRequests)
	errBatchTooLong    = fmt.Errorf("a batch is over the limit of %d messages; send them in several", wire.MaxBatch)
)

// refuse answers a message that is past a limit. A call is recorded too, since the agent did make it.
func (r *relay) refuse(x *exchange, m wire.Message, c *call.Call, refusal call.Reply) call.Reply {
	r.warn("refused a message from the agent: %v", refusal.Err)
	if !r.isCall(m) {
		return refusal
	}
	return r.recorded(call.StageFunc(func(context.Context, *call.Call) call.Reply { return refusal })).RoundTrip(x.ctx, c)
}

// refuseTooLarge answers a message of which only an outline was kept.
func (r *relay) refuseTooLarge(x *exchange, m wire.Message, c *call.Call) call.Reply {
	c.Arguments = nil
	if m.IsResponse() {
		// The server is the one left waiting.
		c.Body = unanswered(m.ID, call.NotRun, x.tooLarge).Body
		r.direct.RoundTrip(x.ctx, c)
	}
	return r.refuse(x, m, c, refused(c.ID, http.StatusRequestEntityTooLarge, wire.InvalidRequest, x.tooLarge))
}

// slots admits requests up to the limit. At the limit a request waits a little,
// which slows an agent that pipes them in to the server's pace.
type slots struct {
	taken chan struct{}
	// stalled is set from a wait in vain until a slot is free, and spares others that wait.
	stalled atomic.Bool
}

func newSlots(limit int) *slots { return &slots{taken: make(chan struct{}, limit)} }

func (s *slots) take() bool {
	const patience = time.Second
	select {
	case s.taken <- struct{}{}:
		s.stalled.Store(false)
		return true
	default:
	}
	if s.stalled.Load() {
		return false
	}
	select {
	case s.taken <- struct{}{}:
		return true
	case <-time.After(patience):
		s.stalled.Store(true)
		return false
	}
}

func (s *slots) release() { <-s.taken }
