package exchange

import "time"

// Turns keep messages in order. A goroutine that reads messages, from the agent
// or from a server, takes a turn from the exchange, hands it the message, and
// reads on when the turn ends. That is once the message has been passed on, or a
// stage has begun to wait. Yield ends the turns of both readers.
type Turns interface {
	// TakeReplyTurn returns a channel that closes when the reader of the
	// server's messages may go on.
	TakeReplyTurn() <-chan struct{}
	// YieldReply lets the reader of the server's messages go on. It must come
	// before every write to a server, which may not read until its output is read.
	YieldReply()
	// YieldRequest lets the reader of the agent's messages go on.
	YieldRequest()
	// YieldSoon yields after half a second, unless stop is called first. It keeps
	// the order during a wait that is normally short.
	YieldSoon() (stop func() bool)
}

// TakeTurn returns a channel that closes at the exchange's next Yield.
func (x *Exchange) TakeTurn() <-chan struct{} {
	turn := make(chan struct{})
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.finished {
		close(turn)
	} else {
		x.turns = append(x.turns, turn)
	}
	return turn
}

// TakeReplyTurn implements Turns.
func (x *Exchange) TakeReplyTurn() <-chan struct{} {
	turn := make(chan struct{})
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.finished || x.replyTurn != nil {
		close(turn)
	} else {
		x.replyTurn = turn
	}
	return turn
}

// YieldReply implements Turns.
func (x *Exchange) YieldReply() {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.replyTurn != nil {
		close(x.replyTurn)
		x.replyTurn = nil
	}
}

// Yield implements call.Agent.
func (x *Exchange) Yield() {
	x.YieldReply()
	x.YieldRequest()
}

// YieldRequest implements Turns.
func (x *Exchange) YieldRequest() {
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, turn := range x.turns {
		close(turn)
	}
	x.turns = nil
}

// YieldSoon implements Turns.
func (x *Exchange) YieldSoon() (stop func() bool) {
	return time.AfterFunc(shortWait, x.Yield).Stop
}

// shortWait is how long a message may hold up those behind it.
const shortWait = 500 * time.Millisecond
