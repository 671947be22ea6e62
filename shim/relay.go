package shim

import (
	"context"
	"errors"
	"net/http"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/fallback"
	"github.com/toolfault/toolfault/faults"
	"github.com/toolfault/toolfault/internal/mcp/wire"
)

// The methods, other than calls, that the shim takes notice of.
const (
	methodInitialize  = "initialize"
	methodInitialized = "notifications/initialized"
	methodDiscover    = "server/discover"
	methodListen      = "subscriptions/listen"
	methodToolsList   = "tools/list"
	methodCancelled   = "notifications/cancelled"
	methodProgress    = "notifications/progress"
)

// An upstream is the last stage: it sends any message to a server. Its context
// descends from an exchange's, and it yields that exchange's turn before it
// waits. For a message that expects no reply it returns once that is sent.
type upstream interface {
	call.Stage
	// close ends the connection and answers all that is pending on it.
	close()
}

// A relay takes an agent's messages to one server, whatever the transports.
type relay struct {
	*settings
	server   string
	faults   *faults.Engine
	lists    *lists
	upstream upstream
	// standIn is nil for a server with no fallback.
	standIn *standIn
	// chain carries calls, and direct all other messages.
	chain, direct call.Stage
	requests      requests
	slots         *slots
	rounds        rounds
	showsStatus   bool
	// reached is set once a message may have got to the server, and missed once one got no answer.
	reached, missed atomic.Bool

	// closing ends when no more calls can be served.
	closing      context.Context
	beginClosing context.CancelCauseFunc
	handlers     sync.WaitGroup
}

// newRelay builds the chain. The caller attaches the upstream. A front that can't
// show an HTTP status has such replies turned into messages.
func newRelay(server Server, o Options, showsStatus bool) *relay {
	r := &relay{
		settings:    newSettings(o.MaxMessageSize, o.Stderr),
		server:      server.Name,
		faults:      o.Faults,
		lists:       newLists(server, o.Run),
		showsStatus: showsStatus,
		slots:       newSlots(maxOpenRequests),
	}
	r.run = o.Run
	r.closing, r.beginClosing = context.WithCancelCause(context.Background())

	legible := func(next call.Stage) call.Stage {
		if showsStatus {
			return next
		}
		return call.StageFunc(func(ctx context.Context, c *call.Call) call.Reply {
			return asMessage(c.ID, next.RoundTrip(ctx, c))
		})
	}
	deliver := call.StageFunc(r.deliver)
	r.direct = legible(deliver)
	r.chain = r.faulty(legible(o.Run.Attempts(r.rounds.stage(deliver, r.direct))))
	if f := server.Fallback; f != nil {
		r.standIn = newStandIn(server, r.settings)
		second := r.standIn.secondary
		stage := r.faulty(forAgent(o.Run.Attempts(second)))
		r.chain = fallback.New(r.chain, fallback.Secondary{Stage: stage, Name: f.Server.Name, Tool: second.tool}, f.Rules, o.Run)
	}
	if o.Intercept != nil {
		r.chain = o.Intercept(r.chain)
	}
	r.chain = r.recorded(r.untilClosing(r.chain))
	return r
}

// attach gives the relay its way to the primary.
func (r *relay) attach(primary upstream) {
	r.upstream = primary
	if r.standIn != nil {
		r.standIn.primary, r.upstream = primary, r.standIn
	}
}

func (r *relay) faulty(next call.Stage) call.Stage {
	if r.faults == nil {
		return next
	}
	return r.faults.Stage(next)
}

// recorded puts the ledger's outer stage in front of next.
func (r *relay) recorded(next call.Stage) call.Stage {
	return r.run.Calls(call.StageFunc(func(ctx context.Context, c *call.Call) call.Reply {
		exchangeOf(ctx).recordIn(c.Journal)
		reply := next.RoundTrip(ctx, c)
		if reply.Err != nil && !r.showsStatus {
			reply.Status = 0 // the agent is shown none, and no server gave it
		}
		return reply
	}))
}

func (r *relay) neverReached() bool { return r.standIn == nil && r.missed.Load() && !r.reached.Load() }

// start handles an exchange in a goroutine of its own, and returns its turn.
func (r *relay) start(x *exchange) <-chan struct{} {
	x.slots = r.slots
	turn := x.takeTurn()
	r.handlers.Go(func() {
		growStack()
		defer x.giveUp(nil)
		switch members := wire.Batch(x.body); {
		case members == nil || x.bundle != nil:
			x.conclude(r.single(x))
		case len(members) > wire.MaxBatch:
			r.warn("refused a message from the agent: %v", errBatchTooLong)
			x.conclude(refused(nil, http.StatusRequestEntityTooLarge, wire.InvalidRequest, errBatchTooLong))
		default:
			x.conclude(r.batch(x, members))
		}
	})
	return turn
}

// growStack gives a new goroutine the stack that the chain needs in one step,
// while there is nothing on it to copy.
//
//go:noinline
func growStack() {
	var frame [10 << 10]byte
	runtime.KeepAlive(&frame)
}

func (r *relay) single(x *exchange) call.Reply {
	m := wire.Parse(x.body)
	c := r.describe(x, m)
	if x.tooLarge != nil {
		return r.refuseTooLarge(x, m, c)
	}
	if m.Method == methodCancelled && r.requests.cancel(sessionOf(x.header), m, c) {
		return accepted()
	}
	if m.IsRequest() || r.isCall(m) {
		if !r.slots.take() {
			return r.refuse(x, m, c, refused(c.ID, http.StatusServiceUnavailable, wire.InternalError, errTooManyRequests))
		}
		defer r.slots.release()
	}
	if m.IsRequest() {
		r.requests.add(sessionOf(x.header), m, x)
	}
	if m.Method == methodToolsList {
		defer r.lists.expect()()
	}

	var reply call.Reply
	if open := r.rounds.continued(c, m); open != nil {
		reply = open.resume(x, c)
	} else if r.isCall(m) {
		reply = r.chain.RoundTrip(x.ctx, c)
	} else {
		reply = r.direct.RoundTrip(x.ctx, c)
	}

	if reply.Err != nil && !errors.Is(reply.Err, errClosing) {
		r.warn("%v", reply.Err)
	}
	if reply.Ending == call.Silent && m.IsRequest() && x.bundle == nil && x.awaitsAnswer() {
		r.awaitGivingUp(x)
	}
	return reply
}

// awaitGivingUp keeps open a request that will get no answer, so that the agent
// goes on waiting, and its cancellation doesn't reach a server that never saw it.
func (r *relay) awaitGivingUp(x *exchange) {
	r.requests.excuse(x)
	evicted, leave := r.slots.park()
	defer leave()
	x.Yield()
	select {
	case <-x.ctx.Done():
	case <-evicted:
	case <-r.closing.Done():
	}
}

// isCall goes by the method alone: some servers run a call that has no id.
func (r *relay) isCall(m wire.Message) bool {
	return call.IsCall(m.Method) || m.IsRequest() && r.faults != nil && r.faults.Covers(m.Method)
}

// deliver hands a message to the upstream, or to the batch that it came in.
func (r *relay) deliver(ctx context.Context, c *call.Call) call.Reply {
	x := exchangeOf(ctx)
	if c.Stateless && c.Header != nil && !sameBytes(c.Body, x.body) {
		edited := *c
		edited.Header = c.Header.Clone()
		mirrorInHeader(edited.Header, c.Body, c.Tool.InputSchema)
		c = &edited
	}
	x.sentAt.Store(time.Now().UnixNano())
	defer x.sentAt.Store(0)

	reply, bundled := x.bundle.send(ctx, c, r.upstream)
	if !bundled {
		reply = r.upstream.RoundTrip(ctx, c)
	}
	if reply.Err != nil {
		r.missed.Store(true)
	}
	if reply.Effect != call.NotRun {
		r.reached.Store(true)
	}
	if err := r.lists.observe(c, reply); err != nil {
		r.warn("%v", err)
	}
	return reply
}

// sameBytes reports whether a and b are one slice, not merely equal ones.
func sameBytes(a, b []byte) bool { return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0]) }

// untilClosing cuts a fault's wait short when the relay closes, and answers
// the call with the reason.
func (r *relay) untilClosing(next call.Stage) call.Stage {
	return call.StageFunc(func(agentWaits context.Context, c *call.Call) call.Reply {
		ctx, cancel := context.WithCancelCause(agentWaits)
		defer cancel(nil)
		defer context.AfterFunc(r.closing, func() { cancel(errClosing) })()
		reply := next.RoundTrip(ctx, c)
		if reply.Ending == call.Silent && errors.Is(context.Cause(ctx), errClosing) {
			return unanswered(c.ID, reply.Effect, context.Cause(r.closing))
		}
		return reply
	})
}

// close stops the upstream and waits until every exchange has been settled.
// The front must have stopped starting new ones.
func (r *relay) close() {
	r.upstream.close()
	r.beginClosing(errClosing)
	r.handlers.Wait()
}
