package exchange

import (
	"context"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
)

// ResumeID is the id, as JSON, of the requests with which the shim repeats an agent's handshake to a new server.
const ResumeID = `"toolfault-resume"`

// NewOwn returns the exchange for a message that the shim sends for itself. Other
// messages that come with the reply go to onMessage, if that is set.
func NewOwn(parent context.Context, body []byte, onMessage func(frame []byte)) *Exchange {
	x := New(parent, ownOutlet{take: onMessage}, body, nil)
	x.finished, x.delivered = true, true // so that nothing waits for it
	return x
}

type ownOutlet struct {
	PlainOutlet
	take func(frame []byte)
}

func (ownOutlet) Answer(call.Reply, wire.Event) bool { return true }

func (o ownOutlet) Forward(event wire.Event) bool {
	if o.take != nil && event.IsMessage() {
		o.take(event.Data)
	}
	return o.take != nil
}

// SendOwn sends a message of the shim's own and waits for the reply.
func SendOwn(ctx context.Context, to call.Stage, body []byte, onMessage func(frame []byte)) call.Reply {
	x := NewOwn(ctx, body, onMessage)
	defer x.GiveUp(nil)
	return to.RoundTrip(x.ctx, x.Call(wire.Parse(body)))
}
