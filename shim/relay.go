package shim

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/fallback"
	"github.com/toolfault/toolfault/faults"
	"github.com/toolfault/toolfault/internal/mcp/intent"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/proxy/exchange"
	"github.com/toolfault/toolfault/internal/proxy/upstream"
)

// A relay takes an agent's messages to one server, whatever the transports.
type relay struct {
	*upstream.Settings
	server string
	faults *faults.Engine
	lists  *lists
	conn   upstream.Connection
	// standIn is nil for a server with no fallback.
	standIn *upstream.StandIn
	// chain carries calls, and direct all other messages.
	chain, direct call.Stage
	requests      exchange.Requests
	slots         *exchange.Slots
	rounds        exchange.Rounds
	localTasks    exchange.LocalTasks
	held          exchange.Held
	showsStatus   bool
	isRemote      bool
	// warn is Warn, bound once.
	warn func(format string, args ...any)
	// reached is set once a message may have reached the server. missed is set once a
	// message has got no answer.
	reached, missed atomic.Bool

	// closing ends when no more calls can be served.
	closing      context.Context
	beginClosing context.CancelCauseFunc
	handlers     *workers
}

// newRelay builds the chain of stages. The caller must then call attach. If
// showsStatus is false the front has no way to show an HTTP status, so HTTP
// failures are turned into JSON-RPC errors.
func newRelay(server Server, o Options, showsStatus bool) *relay {
	r := &relay{
		Settings:    newSettings(o.MaxMessageSize, o.Stderr, o.Run),
		server:      server.Name,
		faults:      o.Faults,
		lists:       newLists(server, o.Run),
		showsStatus: showsStatus,
		isRemote:    server.URL != "",
		slots:       exchange.NewSlots(maxOpenRequests),
	}
	r.warn = r.Warn
	r.closing, r.beginClosing = context.WithCancelCause(context.Background())
	r.handlers = newWorkers(r.closing.Done())

	forFront := func(next call.Stage) call.Stage {
		if showsStatus {
			return next
		}
		return call.StageFunc(func(ctx context.Context, c *call.Call) call.Reply {
			return exchange.AsMessage(c.ID, next.RoundTrip(ctx, c))
		})
	}
	deliver := call.StageFunc(r.deliver)
	r.direct = r.withLastingFaults(forFront(deliver))
	r.chain = r.withFaults(forFront(o.Run.Attempts(r.rounds.Stage(deliver, r.direct))))
	if f := server.Fallback; f != nil {
		second := upstream.NewSecondary(f.Server.upstream(), r.Settings)
		r.standIn = upstream.NewStandIn(server.upstream(), second, f.Rules, r.Settings)
		stage := r.withFaults(upstream.ForAgent(o.Run.Attempts(second)))
		r.chain = fallback.New(r.chain, fallback.Secondary{Stage: stage, Name: f.Server.Name, Tool: second.Tool}, f.Rules, o.Run)
	}
	if o.Intercept != nil {
		r.chain = o.Intercept(r.afterIntercept(r.chain))
	}
	r.chain = r.recorded(r.untilClosing(r.withGuards(server, r.chain)))
	return r
}

// attach sets the connection to the primary server.
func (r *relay) attach(primary upstream.Connection) {
	r.conn = primary
	if r.standIn != nil {
		r.standIn.SetPrimary(primary)
		r.conn = r.standIn
	}
}

func (r *relay) withFaults(next call.Stage) call.Stage {
	if r.faults != nil {
		next = r.faults.Stage(next)
	}
	return r.held.Stage(next)
}

func (r *relay) withLastingFaults(next call.Stage) call.Stage {
	if r.faults == nil {
		return next
	}
	return r.faults.Lasting(next)
}

// recorded puts the ledger's outer stage in front of next.
func (r *relay) recorded(next call.Stage) call.Stage {
	return r.Run.Calls(call.StageFunc(func(ctx context.Context, c *call.Call) call.Reply {
		exchange.Of(c).RecordIn(c.Journal)
		reply := next.RoundTrip(ctx, c)
		if reply.Err != nil && !r.showsStatus {
			reply.Status = 0 // this status came from no server, and the agent never sees it
		}
		return reply
	}))
}

// neverReached reports whether messages were sent and none got to a server.
func (r *relay) neverReached() bool { return r.standIn == nil && r.missed.Load() && !r.reached.Load() }

// start handles an exchange in a goroutine of its own, and returns its turn.
func (r *relay) start(x *exchange.Exchange) <-chan struct{} {
	x.Slots, x.Held, x.Requests, x.Warn = r.slots, &r.held, &r.requests, r.warn
	turn := x.TakeTurn()
	r.handlers.Go(func() {
		defer x.GiveUp(nil)
		switch members := wire.Batch(x.Body); {
		case members == nil || x.InBatch():
			x.Finish(r.handle(x))
		case len(members) > wire.MaxBatch:
			r.Warn("refused a message from the agent: %v", errBatchTooLong)
			x.Finish(exchange.Refused(nil, http.StatusRequestEntityTooLarge, wire.InvalidRequest, errBatchTooLong))
		default:
			x.Finish(exchange.RunBatch(x, members, r.start, r.conn))
		}
	})
	return turn
}

// handle returns the reply to one message that is not a batch.
func (r *relay) handle(x *exchange.Exchange) call.Reply {
	m := wire.Parse(x.Body)
	c := r.describe(x, m)
	if x.TooLarge != nil {
		return r.refuseTooLarge(x, m, c)
	}
	if m.Method == exchange.MethodCancelled && r.requests.Cancel(m, c) {
		return exchange.Accepted()
	}
	if m.IsRequest() || r.isCall(m) {
		if !r.slots.Take() {
			return r.refuse(x, m, c, exchange.Refused(c.ID, http.StatusServiceUnavailable, wire.InternalError, errTooManyRequests))
		}
		defer r.slots.Release()
	}
	if m.IsRequest() {
		r.requests.Add(m, x)
	}
	if m.Method == exchange.MethodToolsList {
		defer r.lists.expect()()
	}

	reply := r.route(x, c, m)
	if reply.Err != nil && !errors.Is(reply.Err, exchange.ErrClosing) {
		r.Warn("%v", reply.Err)
	}
	if reply.Ending == call.Silent && m.IsRequest() && !x.InBatch() && x.AwaitsAnswer() {
		r.holdOpen(x)
	}
	return reply
}

// describe returns the call for a message, with what is known of its tool.
func (r *relay) describe(x *exchange.Exchange, m wire.Message) *call.Call {
	c := x.Call(m)
	c.Server = r.server
	if c.Method == call.ToolsCall {
		c.Tool = intent.ForCall(r.lists.tool(c.Tool.Name, func() { r.listForFaults(x, c) }), c.Arguments)
		c.Tool.Local = c.Tool.Local && !r.isRemote
	}
	return c
}

// holdOpen keeps open a request that will get no answer, so that the agent
// goes on waiting, and its cancellation doesn't reach a server that never saw it.
func (r *relay) holdOpen(x *exchange.Exchange) {
	r.requests.ExpectNoAnswer(x)
	evicted, leave := r.slots.Park()
	defer leave()
	x.Yield()
	select {
	case <-x.Context().Done():
	case <-evicted:
	case <-r.closing.Done():
	}
}

// isCall reports whether a message goes through the chain. It does not require an
// id, because some servers run a call that has none.
func (r *relay) isCall(m wire.Message) bool {
	return call.IsCall(m.Method) || m.IsRequest() && r.faults != nil && r.faults.Covers(m.Method)
}

// deliver hands a message to the upstream, or to the batch that it came in.
func (r *relay) deliver(ctx context.Context, c *call.Call) call.Reply {
	x := exchange.Of(c)
	if c.Stateless && c.Header != nil && !exchange.SameSlice(c.Body, x.Body) {
		edited := *c
		edited.Header = c.Header.Clone()
		upstream.MirrorInHeader(edited.Header, c.Body, c.Tool.InputSchema)
		c = &edited
	}
	reply := x.Send(ctx, c, r.conn)
	if reply.Err != nil {
		r.missed.Store(true)
	}
	if reply.Effect != call.NotRun {
		r.reached.Store(true)
	}
	if err := r.lists.observe(c, reply); err != nil {
		r.Warn("%v", err)
	}
	return reply
}

// untilClosing cuts a fault's wait short when the relay closes, and answers
// the call with the reason.
func (r *relay) untilClosing(next call.Stage) call.Stage {
	return call.StageFunc(func(agentCtx context.Context, c *call.Call) call.Reply {
		ctx, cancel := context.WithCancelCause(agentCtx)
		defer cancel(nil)
		defer context.AfterFunc(r.closing, func() { cancel(exchange.ErrClosing) })()
		reply := next.RoundTrip(ctx, c)
		if reply.Ending == call.Silent && errors.Is(context.Cause(ctx), exchange.ErrClosing) {
			return exchange.Unanswered(c.ID, reply.Effect, context.Cause(r.closing))
		}
		return reply
	})
}

// close stops the upstream and waits until every exchange has finished. The front
// must have stopped starting new ones.
func (r *relay) close() {
	r.held.LandAll()
	r.conn.Close()
	r.beginClosing(exchange.ErrClosing)
	r.handlers.Wait()
	r.held.Wait()
}
