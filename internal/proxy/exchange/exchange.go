package exchange

import (
	"context"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
)

// An Exchange is one message from the agent and all that comes back for it.
type Exchange struct {
	Outlet
	// ctx ends when the agent gives up, with a *Cancellation as its cause if
	// the agent said so in a message.
	ctx context.Context
	// GiveUp ends ctx. It must be called once the exchange is no longer needed.
	GiveUp context.CancelCauseFunc

	// Body, Header and RawQuery are the message as it arrived. Only Body is set on stdio.
	Body     []byte
	Header   http.Header
	RawQuery string
	// Arrived is when the shim got the message.
	Arrived time.Time
	// TooLarge is set when Body is only the outline of a message over the limit.
	TooLarge *wire.TooLargeError
	// Queued is set by a front whose outlet writes the reply after Answer has returned.
	// That front calls MarkDelivered or MarkUndelivered itself.
	Queued bool
	// batch is set for a member of a batch.
	batch *batch
	// Slots are those of the relay that took the message, or nil if none did.
	Slots Parker
	// Held, Requests and Warn are that relay's too, or nil.
	Held     *Held
	Requests *Requests
	Warn     func(format string, args ...any)
	// sentAt is when the message went upstream, in Unix nanoseconds; it is 0
	// before that and once the server has answered.
	sentAt  atomic.Int64
	engaged atomic.Bool
	// taskAnswered is set once a real server has given a result to a call that asked for a task.
	taskAnswered atomic.Bool
	parsedReply  atomic.Pointer[wire.Reply]

	mu         sync.Mutex
	turns      []chan struct{}
	replyTurn  chan struct{}
	events     []wire.Event
	afterReply []func(context.Context)
	withheld   bool
	// journals are the ledger's entries for the calls that this exchange answers.
	journals []call.Journal
	finished bool
	// delivered is set once the reply has been written, and afterDelivery waits for that.
	delivered     bool
	afterDelivery []func()
	// onFinish runs when the agent has been answered.
	onFinish func()
	// finalReply is set once a later request continues a call that was answered with
	// an interim reply. It receives what the second Finish is given.
	finalReply chan<- call.Reply
}

// New returns the exchange for one message from the agent. The header is nil on stdio.
func New(parent context.Context, out Outlet, body []byte, header http.Header) *Exchange {
	x := &Exchange{Outlet: out, Body: body, Header: header, Arrived: time.Now()}
	x.ctx, x.GiveUp = context.WithCancelCause(parent)
	return x
}

// Of returns the exchange that a call belongs to, or nil if it has none. A stage
// may have copied the call and wrapped its Agent.
func Of(c *call.Call) *Exchange {
	if x, ok := c.Agent.(*Exchange); ok {
		return x
	}
	for agent := range c.Origins() {
		if x, ok := agent.(*Exchange); ok {
			return x
		}
	}
	return nil
}

// Context ends when the agent gives up.
func (x *Exchange) Context() context.Context { return x.ctx }

// Query implements Caller.
func (x *Exchange) Query() string { return x.RawQuery }

// Park implements Parker. Without Slots, nothing is evicted.
func (x *Exchange) Park() (evicted <-chan struct{}, leave func()) {
	if x.Slots == nil {
		return nil, func() {}
	}
	return x.Slots.Park()
}

// InBatch reports whether the message is a member of a batch.
func (x *Exchange) InBatch() bool { return x.batch != nil }

// Send hands a call to the upstream, alone or in the batch that it came in, and
// waits for the reply.
func (x *Exchange) Send(ctx context.Context, c *call.Call, upstream call.Stage) call.Reply {
	x.sentAt.Store(time.Now().UnixNano())
	defer x.sentAt.Store(0)
	reply, batched := x.batch.send(ctx, x, c, upstream)
	if !batched {
		reply = upstream.RoundTrip(ctx, c)
	}
	if asksForTask(c) && reply.Source == "" && wire.Parse(reply.Body).Result != nil {
		x.taskAnswered.Store(true)
	}
	return reply
}

// Withhold implements call.Agent.
func (x *Exchange) Withhold() {
	x.mu.Lock()
	x.withheld = true
	x.mu.Unlock()
	x.HoldHeaders()
}

// Engaged implements call.Agent.
func (x *Exchange) Engaged() bool { return x.engaged.Load() }

// Forward implements Caller. A request from the server engages the agent.
func (x *Exchange) Forward(event wire.Event) bool {
	if wire.Parse(event.Data).IsRequest() {
		x.engaged.Store(true)
	}
	return x.Outlet.Forward(event)
}

// AddReplyEvent implements Caller.
func (x *Exchange) AddReplyEvent(event wire.Event) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.events = append(x.events, event)
}

func (x *Exchange) replyEvents() []wire.Event {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.events
}

// AfterReply implements Caller.
func (x *Exchange) AfterReply(relay func(context.Context)) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.finished {
		go x.relayRest(relay)
	} else {
		x.afterReply = append(x.afterReply, relay)
	}
}

func (x *Exchange) relayRest(afterReply ...func(context.Context)) {
	ctx, cancel := x.TrailingContext()
	defer cancel()
	for _, relay := range afterReply {
		relay(ctx)
	}
}

// AwaitsAnswer reports whether a reply would still reach the agent.
func (x *Exchange) AwaitsAnswer() bool {
	x.mu.Lock()
	defer x.mu.Unlock()
	return !x.finished || x.finalReply != nil
}

// Finish answers the agent and ends the exchange.
func (x *Exchange) Finish(reply call.Reply) {
	x.mu.Lock()
	again, finalReply, onFinish, afterReply := x.finished, x.finalReply, x.onFinish, x.afterReply
	var replyEvent wire.Event
	if len(x.events) > 0 {
		replyEvent = x.events[len(x.events)-1]
	}
	x.finished, x.afterReply, x.events = true, nil, nil
	x.mu.Unlock()
	if again {
		if finalReply != nil {
			finalReply <- reply
		}
		return
	}

	if !x.Answer(reply, replyEvent) {
		x.MarkUndelivered()
	} else if !x.Queued {
		x.MarkDelivered()
	}
	if onFinish != nil {
		onFinish()
	}
	x.Yield()
	if len(afterReply) == 0 {
		x.End()
		return
	}
	go func() {
		x.relayRest(afterReply...)
		x.End()
	}()
}
