package shim

import (
	"context"
	"net/http"
	"sync"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
)

// A bundle is a JSON-RPC batch on its way upstream. Each member passes the
// chain as a message of its own. Those that come through at once are sent
// together, as the very bytes that the agent sent if no fault touched any;
// one that a fault delays goes later, alone.
type bundle struct {
	// sent closes once the batch has gone upstream.
	sent  <-chan struct{}
	whole *exchange

	mu      sync.Mutex
	sealed  bool
	parcels []*parcel
}

// A parcel is one member that reached the bundle.
type parcel struct {
	call  *call.Call
	reply chan call.Reply
	// given is the server's answer to this member.
	given []byte
}

// memberOutlet keeps a member's answer for the batch's own.
type memberOutlet struct {
	plainOutlet
	whole *exchange
	shown chan call.Reply
}

func (o memberOutlet) aside(event wire.Event) bool { return o.whole.aside(event) }

func (o memberOutlet) answer(reply call.Reply, _ wire.Event) bool {
	o.shown <- reply
	return true
}

// send puts a call in the bundle and waits for its share of the answer. It
// reports false if there is no bundle, or it has left.
func (b *bundle) send(ctx context.Context, c *call.Call, up upstream) (call.Reply, bool) {
	if b == nil {
		return call.Reply{}, false
	}
	p := &parcel{call: c, reply: make(chan call.Reply, 1)}
	b.mu.Lock()
	sealed := b.sealed
	if !sealed {
		b.parcels = append(b.parcels, p)
	}
	b.mu.Unlock()
	if sealed {
		return call.Reply{}, false
	}

	x := exchangeOf(ctx)
	x.Yield()
	select {
	case reply := <-p.reply:
		return reply, true
	case <-ctx.Done():
	}
	x.Yield()
	<-b.sent
	if notice := noticeOf(ctx); notice != nil {
		up.RoundTrip(context.WithoutCancel(ctx), notice)
	}
	return <-p.reply, true
}

func (b *bundle) seal() []*parcel {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.sealed = true
	return b.parcels
}

func (r *relay) batch(x *exchange, members [][]byte) call.Reply {
	b := &bundle{sent: x.takeTurn(), whole: x}
	answers := make([]chan call.Reply, len(members))
	for i, body := range members {
		answers[i] = make(chan call.Reply, 1)
		member := newExchange(x.ctx, memberOutlet{whole: x, shown: answers[i]}, body, x.header)
		member.bundle, member.tooLarge = b, x.tooLarge
		<-r.start(member)
	}

	parcels := b.seal()
	intact := len(parcels) == len(members)
	bodies := make([][]byte, len(parcels))
	for i, p := range parcels {
		bodies[i] = p.call.Body
		intact = intact && sameBytes(p.call.Body, members[i])
	}
	whole := call.Reply{}
	if len(parcels) > 0 {
		c := newCall(x, wire.Message{})
		if !intact {
			c.Body = wire.Array(bodies)
		}
		whole = r.upstream.RoundTrip(x.ctx, c)
		share(parcels, whole, x.carried())
	}
	x.Yield()

	var shown [][]byte
	for i, member := range members {
		reply := <-answers[i]
		if reply.Ending == call.Dropped {
			return reply
		}
		if m := wire.Parse(member); m.IsRequest() && reply.Ending == call.Answered {
			shown = append(shown, reply.Body)
			intact = intact && sameBytes(reply.Body, parcels[i].given)
		}
	}
	return answerBatch(x, whole, shown, intact)
}

// share gives each member its part of the server's answer.
func share(parcels []*parcel, whole call.Reply, carriers []wire.Event) {
	byID := map[string][]byte{}
	for _, frame := range append(dataOf(carriers), whole.Body) {
		for _, message := range wire.Messages(frame) {
			if m := wire.Parse(message); m.IsResponse() {
				byID[wire.Key(m.ID)] = message
			}
		}
	}
	for _, p := range parcels {
		reply := whole
		switch own, found := byID[wire.Key(p.call.ID)]; {
		case p.call.ID == nil:
			reply = accepted()
		case found:
			reply = answered(own, 0, nil, false)
		case whole.Err != nil:
			reply = unanswered(p.call.ID, whole.Effect, whole.Err)
		case wire.Batch(whole.Body) != nil:
			reply = silence(call.Unknown)
		}
		p.given = reply.Body
		p.reply <- reply
	}
}

func dataOf(events []wire.Event) [][]byte {
	data := make([][]byte, len(events))
	for i, event := range events {
		data[i] = event.Data
	}
	return data
}

// answerBatch answers in the form that the server chose: one array, or a
// message for each member.
func answerBatch(x *exchange, whole call.Reply, shown [][]byte, intact bool) call.Reply {
	if carriers := x.carried(); len(carriers) > 0 && wire.Parse(carriers[0].Data).IsResponse() {
		byID := map[string][]byte{}
		for _, body := range shown {
			byID[wire.Key(wire.Parse(body).ID)] = body
		}
		for _, carrier := range carriers {
			key := wire.Key(wire.Parse(carrier.Data).ID)
			if body, found := byID[key]; found {
				x.aside(carrier.WithData(body))
				delete(byID, key)
			}
		}
		for _, body := range shown {
			if _, left := byID[wire.Key(wire.Parse(body).ID)]; left {
				x.aside(wire.Event{Data: body})
			}
		}
		return accepted()
	}
	if intact && whole.Err == nil && (len(shown) > 0 || len(whole.Body) > 0 || whole.Status != 0) {
		return whole
	}
	if len(shown) == 0 {
		return accepted()
	}
	reply := call.Reply{Body: wire.Array(shown)}
	if whole.Status < http.StatusMultipleChoices {
		reply.Header = whole.Header
	}
	return reply
}
