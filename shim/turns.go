package shim

import "time"

// An exchange keeps messages in order. Whoever reads a stream of them takes a
// turn from the exchange, hands it the message, and reads on when the turn ends:
// once the message has been passed on, or a stage has begun to wait.

// takeTurn returns a channel that closes at the exchange's next Yield.
func (x *exchange) takeTurn() <-chan struct{} {
	turn := make(chan struct{})
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.concluded {
		close(turn)
	} else {
		x.turns = append(x.turns, turn)
	}
	return turn
}

// takeReplyTurn is takeTurn for the reader of a server's messages.
func (x *exchange) takeReplyTurn() <-chan struct{} {
	turn := make(chan struct{})
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.concluded || x.replyTurn != nil {
		close(turn)
	} else {
		x.replyTurn = turn
	}
	return turn
}

// yieldReply lets the reader of the server's messages go on. It comes before
// every write to a server, which may be unable to read until it has been read.
func (x *exchange) yieldReply() {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.replyTurn != nil {
		close(x.replyTurn)
		x.replyTurn = nil
	}
}

// Yield implements call.Agent.
func (x *exchange) Yield() {
	x.yieldReply()
	x.yieldRequest()
}

// yieldRequest lets the reader of the agent's messages go on.
func (x *exchange) yieldRequest() {
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, turn := range x.turns {
		close(turn)
	}
	x.turns = nil
}

// yieldSoon is for a wait that is normally too short to give up the order for.
// The function that it returns is called when the wait is over.
func (x *exchange) yieldSoon() (stop func() bool) {
	return time.AfterFunc(500*time.Millisecond, x.Yield).Stop
}
