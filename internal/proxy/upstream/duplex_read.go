package upstream

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/proxy/exchange"
	"github.com/toolfault/toolfault/internal/rawjson"
)

func (d *duplex) readAll() {
	defer close(d.done)
	for {
		frame, err := d.channel.Read()
		if tooLarge, is := errors.AsType[*wire.TooLargeError](err); is {
			d.skip(tooLarge)
		} else if err != nil {
			d.fail(err)
			return
		} else if !d.pair(frame) {
			d.route(frame)
		}
	}
}

// pair hands a frame to the waiter that it answers, if there is one.
func (d *duplex) pair(frame []byte) bool {
	parsed, reply := parseServerFrame(frame)
	d.mu.Lock()
	w := d.waiterOf(parsed)
	if w == nil || !w.take(parsed) {
		d.mu.Unlock()
		return false
	}
	complete := w.complete()
	if complete {
		d.unregisterLocked(w)
	}
	d.mu.Unlock()

	if w.renamed {
		frame = w.restoreIDs(frame)
		w.frames[len(w.frames)-1] = frame
	}
	if w.isBatch {
		w.x.AddReplyEvent(wire.Event{Data: frame})
	}
	if complete {
		w.x.RememberReply(reply)
		turn := w.x.TakeReplyTurn()
		w.outcome <- outcome{body: w.body()}
		<-turn
	}
	return true
}

func (d *duplex) waiterOf(frame parsedFrame) *waiter {
	for _, m := range frame.messages {
		if w := d.waiting[wire.Key(m.ID)]; w != nil && m.IsResponse() {
			return w
		}
		// This is how a server says that it takes no batches. For any other
		// request such an error could be about any line, so it pairs with none.
		if !m.HasID() && m.IsError() {
			return d.newest(func(w *waiter) bool { return w.isBatch })
		}
	}
	return nil
}

func (w *waiter) restoreIDs(frame []byte) []byte {
	members, renamed := wire.Messages(frame), false
	for i, member := range members {
		id := wire.Parse(member).ID
		if own := w.agentIDs[wire.Key(id)]; own != nil && wire.Key(own) != wire.Key(id) {
			members[i], renamed = rawjson.Replace(member, id, own), true
			if w.method == exchange.MethodListen {
				if tag := rawjson.Field(wire.Parse(members[i]).Result, "_meta", wire.MetaSubscription); tag != nil {
					members[i] = rawjson.Replace(members[i], tag, own)
				}
			}
		}
	}
	if !renamed {
		return frame
	}
	return rejoin(frame, members)
}

// rejoin is the inverse of wire.Messages(original), for members that changed.
func rejoin(original []byte, members [][]byte) []byte {
	if wire.Batch(original) != nil {
		return wire.Array(members)
	}
	return members[0]
}

// skip handles a message from the server that was too large to relay. Whoever is
// waiting for it gets an error.
func (d *duplex) skip(tooLarge *wire.TooLargeError) {
	err := fmt.Errorf("the server's %w", tooLarge)
	d.mu.Lock()
	w := d.waiterOf(parseFrame(tooLarge.Outline))
	if w != nil {
		d.unregisterLocked(w)
	}
	d.mu.Unlock()
	if w != nil {
		w.outcome <- outcome{err: err}
		return
	}
	d.Warn("dropped a message: %v", err)
	if m := wire.Parse(tooLarge.Outline); m.IsRequest() {
		refusal := exchange.NewOwn(context.Background(), exchange.Unanswered(m.ID, call.NotRun, err).Body, nil)
		go d.channel.Write(refusal.Call(wire.Message{}))
	}
}

func (d *duplex) fail(cause error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.cause = cause
	for _, w := range d.waiting {
		d.unregisterLocked(w)
		w.outcome <- outcome{err: cause}
	}
}

// route sends a message that is no reply along with the request that it is
// about. On HTTP that decides which response carries it, and to which client.
func (d *duplex) route(frame []byte) {
	m := wire.Parse(frame)
	d.mu.Lock()
	w, part, own := d.relatedRequest(m)
	d.mu.Unlock()
	if own != nil && wire.Key(own) != wire.Key(part) {
		frame = rawjson.Replace(frame, part, own)
	}
	if w == nil || !w.x.Forward(wire.Event{Data: frame}) {
		d.unsolicited(frame)
	}
}

// relatedRequest finds the request that a message is about. If the message refers
// to it by an id or a token, part is that value and own is the one that the agent
// used.
func (d *duplex) relatedRequest(m wire.Message) (w *waiter, part, own []byte) {
	part = rawjson.Field(m.Params, "_meta", wire.MetaSubscription)
	if part == nil && m.Method == exchange.MethodCancelled {
		part = rawjson.Field(m.Params, "requestId")
	}
	if w = d.waiting[wire.Key(part)]; w != nil && w.method == exchange.MethodListen {
		return w, part, w.agentIDs[wire.Key(part)]
	}
	switch {
	case m.Method == exchange.MethodProgress:
		part = rawjson.Field(m.Params, "progressToken")
		if w = d.tokens[wire.Key(part)]; w != nil {
			return w, part, w.agentToken
		}
		return nil, nil, nil
	case m.Method == "", m.Method == "notifications/resources/updated", strings.HasSuffix(m.Method, "/list_changed"):
		return nil, nil, nil
	}
	// Logs and the server's own requests refer to no request. The newest is the
	// likeliest cause, and a client accepts them on any of its streams.
	return d.newest(func(w *waiter) bool {
		return w.wantsLogs && w.method != exchange.MethodListen && w.method != exchange.MethodInitialize && w.x.Context().Err() == nil
	}), nil, nil
}

func (d *duplex) newest(fits func(*waiter) bool) *waiter {
	var newest *waiter
	for _, w := range d.waiting {
		if fits(w) && (newest == nil || w.serial > newest.serial) {
			newest = w
		}
	}
	return newest
}
