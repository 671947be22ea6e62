package shim

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// An outlet is a front's way back to the agent for one message. Its methods
// may be called from any goroutine.
type outlet interface {
	// open says that the server answers with a stream.
	open(status int, header http.Header)
	// withhold is call.Agent's Withhold.
	withhold()
	// aside passes on an event that is not the reply, and reports whether the
	// agent was there to take it.
	aside(event wire.Event) bool
	// answer passes on the reply. The carrier is the event that brought the
	// server's own reply, if one did. It reports false if the agent has gone.
	answer(reply call.Reply, carrier wire.Event) bool
	// linger returns a context that lasts while the agent would still take
	// events that follow the reply.
	linger() (context.Context, context.CancelFunc)
	// end says that nothing more will come.
	end()
}

// plainOutlet is the part of an outlet that a front without HTTP has no use for.
type plainOutlet struct{}

func (plainOutlet) open(int, http.Header) {}
func (plainOutlet) withhold()             {}
func (plainOutlet) end()                  {}

// linger is short, since a server that never closes its streams would
// otherwise cost a connection for every call.
func (plainOutlet) linger() (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.Background(), 2*time.Second)
}

// An exchange is one message from the agent and all that comes back for it.
type exchange struct {
	outlet
	// ctx ends when the agent gives up, with a *cancellation as its cause if
	// the agent said so in a message.
	ctx    context.Context
	giveUp context.CancelCauseFunc

	body   []byte
	header http.Header
	query  string
	// tooLarge is set when body is only the outline of a message over the limit.
	tooLarge *wire.TooLargeError
	// bundle is set for a member of a batch.
	bundle *bundle
	// slots are those of the relay that took the message, if one did.
	slots *slots
	// sentAt is when the message went upstream, in Unix nanoseconds; it is 0
	// before that and once the server has answered.
	sentAt  atomic.Int64
	engaged atomic.Bool

	mu        sync.Mutex
	turns     []chan struct{}
	replyTurn chan struct{}
	carriers  []wire.Event
	tails     []func(context.Context)
	withheld  bool
	// journals are the ledger's entries for the calls that this exchange answers.
	journals  []call.Journal
	concluded bool
	// onConclude runs when the agent has been answered.
	onConclude func()
	// successor takes the final reply of a call that outlived its first answer.
	successor chan<- call.Reply
}

// A cancellation is the agent's notifications/cancelled for a request. The
// upstream that holds the request sends it on, so it can't overtake it.
type cancellation struct{ notice *call.Call }

func (*cancellation) Error() string { return "cancelled by the agent" }

func cancelMessage(id []byte) []byte {
	return wire.RequestMessage(nil, methodCancelled, rawjson.WithField(nil, "requestId", id))
}

// noticeOf returns the cancellation that ended ctx, if one did.
func noticeOf(ctx context.Context) *call.Call {
	if cancelled, is := errors.AsType[*cancellation](context.Cause(ctx)); is {
		return cancelled.notice
	}
	return nil
}

type exchangeKey struct{}

func newExchange(parent context.Context, out outlet, body []byte, header http.Header) *exchange {
	x := &exchange{outlet: out, body: body, header: header}
	x.ctx, x.giveUp = context.WithCancelCause(context.WithValue(parent, exchangeKey{}, x))
	return x
}

// ownExchange is the exchange of a message that the shim sends for itself.
// What the server sends along with the reply goes to aside, if that is set.
func ownExchange(parent context.Context, body []byte, aside func(frame []byte)) *exchange {
	x := newExchange(parent, ownOutlet{take: aside}, body, nil)
	x.concluded = true // so that it holds no turns
	return x
}

type ownOutlet struct {
	plainOutlet
	take func(frame []byte)
}

func (ownOutlet) answer(call.Reply, wire.Event) bool { return true }

func (o ownOutlet) aside(event wire.Event) bool {
	if o.take != nil && event.IsMessage() {
		o.take(event.Data)
	}
	return o.take != nil
}

// sendOwn sends a message of the shim's own and waits for the reply.
func sendOwn(ctx context.Context, to call.Stage, body []byte, aside func(frame []byte)) call.Reply {
	x := ownExchange(ctx, body, aside)
	defer x.giveUp(nil)
	return to.RoundTrip(x.ctx, newCall(x, wire.Parse(body)))
}

// exchangeOf returns the exchange that a stage's context descends from.
func exchangeOf(ctx context.Context) *exchange { return ctx.Value(exchangeKey{}).(*exchange) }

// Withhold implements call.Agent.
func (x *exchange) Withhold() {
	x.mu.Lock()
	x.withheld = true
	x.mu.Unlock()
	x.withhold()
}

// Engaged implements call.Agent.
func (x *exchange) Engaged() bool { return x.engaged.Load() }

// aside passes on an event. A request among them is the server's, to the agent.
func (x *exchange) aside(event wire.Event) bool {
	if wire.Parse(event.Data).IsRequest() {
		x.engaged.Store(true)
	}
	return x.outlet.aside(event)
}

// carry notes an event that brought a reply, so that its framing can be kept.
func (x *exchange) carry(event wire.Event) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.carriers = append(x.carriers, event)
}

func (x *exchange) carried() []wire.Event {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.carriers
}

// follow has tail relay the rest of a server's stream, after the answer.
func (x *exchange) follow(tail func(context.Context)) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.concluded {
		go x.runTails(tail)
	} else {
		x.tails = append(x.tails, tail)
	}
}

func (x *exchange) runTails(tails ...func(context.Context)) {
	ctx, cancel := x.linger()
	defer cancel()
	for _, tail := range tails {
		tail(ctx)
	}
}

func (x *exchange) recordIn(journal call.Journal) {
	if x.bundle != nil {
		x = x.bundle.whole
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	x.journals = append(x.journals, journal)
}

// undelivered corrects the ledger, which holds a reply as shown before it is written.
func (x *exchange) undelivered() {
	x.mu.Lock()
	journals := x.journals
	x.mu.Unlock()
	for _, journal := range journals {
		journal.Note(call.Note{Undelivered: true})
	}
}

// awaitsAnswer reports whether a reply would still reach the agent.
func (x *exchange) awaitsAnswer() bool {
	x.mu.Lock()
	defer x.mu.Unlock()
	return !x.concluded || x.successor != nil
}

// conclude answers the agent and ends the exchange.
func (x *exchange) conclude(reply call.Reply) {
	x.mu.Lock()
	again, successor, onConclude, tails := x.concluded, x.successor, x.onConclude, x.tails
	var carrier wire.Event
	if len(x.carriers) > 0 {
		carrier = x.carriers[len(x.carriers)-1]
	}
	x.concluded, x.tails, x.carriers = true, nil, nil
	x.mu.Unlock()
	if again {
		if successor != nil {
			successor <- reply
		}
		return
	}

	if !x.answer(reply, carrier) {
		x.undelivered()
	}
	if onConclude != nil {
		onConclude()
	}
	x.Yield()
	if len(tails) == 0 {
		x.end()
		return
	}
	go func() {
		x.runTails(tails...)
		x.end()
	}()
}
