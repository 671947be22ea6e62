package exchange

import (
	"context"
	"net/http"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
)

// An Outlet is a front's way back to the agent for one message. Its methods
// may be called from any goroutine.
type Outlet interface {
	// OpenStream says that the server answers with a stream.
	OpenStream(status int, header http.Header)
	// HoldHeaders keeps the HTTP status and headers back until Answer.
	HoldHeaders()
	// Forward passes on an event that is not the reply, and reports whether the
	// agent was there to take it.
	Forward(event wire.Event) bool
	// Answer passes on the reply. replyEvent is the event that brought the server's
	// own reply, if one did. It reports false if the agent has gone.
	Answer(reply call.Reply, replyEvent wire.Event) bool
	// TrailingContext returns a context that lasts while the agent would still take
	// events that follow the reply.
	TrailingContext() (context.Context, context.CancelFunc)
	// End says that nothing more will come.
	End()
}

// PlainOutlet implements the methods of Outlet that only matter on HTTP. Other
// outlets embed it.
type PlainOutlet struct{}

// OpenStream does nothing.
func (PlainOutlet) OpenStream(int, http.Header) {}

// HoldHeaders does nothing.
func (PlainOutlet) HoldHeaders() {}

// End does nothing.
func (PlainOutlet) End() {}

// TrailingContext is short, since a server that never closes its streams would
// otherwise cost a connection for every call.
func (PlainOutlet) TrailingContext() (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.Background(), 2*time.Second)
}
