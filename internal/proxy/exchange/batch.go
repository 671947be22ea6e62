package exchange

import (
	"context"
	"net/http"
	"sync"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
)

// A batch is a JSON-RPC batch on its way upstream. Each member passes the chain as
// a message of its own. Those that come through without delay are sent together,
// in the agent's original bytes if no fault changed any. A member that a fault
// delays is sent later, alone.
type batch struct {
	// sent closes once the batch has gone upstream.
	sent  <-chan struct{}
	whole *Exchange

	mu     sync.Mutex
	sealed bool
	joined []*batchMember
}

// A batchMember is a call that came through the chain in time to join the batch.
type batchMember struct {
	call  *call.Call
	reply chan call.Reply
	// serverReply is the server's answer to this member.
	serverReply []byte
}

// A memberOutlet collects a member's answer, to be sent with the others.
type memberOutlet struct {
	PlainOutlet
	whole *Exchange
	shown chan call.Reply
}

func (o memberOutlet) Forward(event wire.Event) bool { return o.whole.Forward(event) }

func (o memberOutlet) Answer(reply call.Reply, _ wire.Event) bool {
	o.shown <- reply
	return true
}

// send adds a call to the batch and waits for its part of the answer. It reports
// false if b is nil, or has been sent already.
func (b *batch) send(ctx context.Context, x *Exchange, c *call.Call, upstream call.Stage) (call.Reply, bool) {
	if b == nil {
		return call.Reply{}, false
	}
	p := &batchMember{call: c, reply: make(chan call.Reply, 1)}
	b.mu.Lock()
	sealed := b.sealed
	if !sealed {
		b.joined = append(b.joined, p)
	}
	b.mu.Unlock()
	if sealed {
		return call.Reply{}, false
	}

	x.Yield()
	select {
	case reply := <-p.reply:
		return reply, true
	case <-ctx.Done():
	}
	x.Yield()
	<-b.sent
	if notice := CancelNotice(ctx); notice != nil {
		sent := *notice
		sent.Agent = x // the agent's reader is waiting for this exchange to yield
		upstream.RoundTrip(context.WithoutCancel(ctx), &sent)
	}
	return <-p.reply, true
}

func (b *batch) seal() []*batchMember {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.sealed = true
	return b.joined
}

// RunBatch handles an exchange whose message is a batch, and returns its reply.
// It calls start for each member, which must return that member's turn.
func RunBatch(x *Exchange, members [][]byte, start func(*Exchange) <-chan struct{}, upstream call.Stage) call.Reply {
	b := &batch{sent: x.TakeTurn(), whole: x}
	answers := make([]chan call.Reply, len(members))
	for i, body := range members {
		answers[i] = make(chan call.Reply, 1)
		member := New(x.ctx, memberOutlet{whole: x, shown: answers[i]}, body, x.Header)
		member.batch, member.TooLarge = b, x.TooLarge
		<-start(member)
	}

	joined := b.seal()
	intact := len(joined) == len(members)
	bodies := make([][]byte, len(joined))
	for i, p := range joined {
		bodies[i] = p.call.Body
		intact = intact && SameSlice(p.call.Body, members[i])
	}
	whole := call.Reply{}
	if len(joined) > 0 {
		c := x.Call(wire.Message{})
		if !intact {
			c.Body = wire.Array(bodies)
		}
		whole = upstream.RoundTrip(x.ctx, c)
		distribute(joined, whole, x.replyEvents())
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
			intact = intact && SameSlice(reply.Body, joined[i].serverReply)
		}
	}
	return answerBatch(x, whole, shown, intact)
}

// distribute gives each member its part of the server's answer.
func distribute(joined []*batchMember, whole call.Reply, events []wire.Event) {
	byID := map[string][]byte{}
	for _, frame := range append(dataOf(events), whole.Body) {
		for _, message := range wire.Messages(frame) {
			if m := wire.Parse(message); m.IsResponse() {
				byID[wire.Key(m.ID)] = message
			}
		}
	}
	for _, p := range joined {
		reply := whole
		switch own, found := byID[wire.Key(p.call.ID)]; {
		case p.call.ID == nil:
			reply = Accepted()
		case found:
			reply = Answered(wire.ParseReply(own), 0, nil, false)
		case whole.Err != nil:
			reply = Unanswered(p.call.ID, whole.Effect, whole.Err)
		case wire.Batch(whole.Body) != nil:
			reply = Silent(call.Unknown)
		}
		p.serverReply = reply.Body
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
func answerBatch(x *Exchange, whole call.Reply, shown [][]byte, intact bool) call.Reply {
	if events := x.replyEvents(); len(events) > 0 && wire.Parse(events[0].Data).IsResponse() {
		byID := map[string][]byte{}
		for _, body := range shown {
			byID[wire.Key(wire.Parse(body).ID)] = body
		}
		for _, replyEvent := range events {
			key := wire.Key(wire.Parse(replyEvent.Data).ID)
			if body, found := byID[key]; found {
				x.Forward(replyEvent.WithData(body))
				delete(byID, key)
			}
		}
		for _, body := range shown {
			if _, left := byID[wire.Key(wire.Parse(body).ID)]; left {
				x.Forward(wire.Event{Data: body})
			}
		}
		return Accepted()
	}
	if intact && whole.Err == nil && (len(shown) > 0 || len(whole.Body) > 0 || whole.Status != 0) {
		return whole
	}
	if len(shown) == 0 {
		return Accepted()
	}
	reply := call.Reply{Body: wire.Array(shown)}
	if whole.Status < http.StatusMultipleChoices {
		reply.Header = whole.Header
	}
	return reply
}
