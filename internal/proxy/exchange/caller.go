// Package exchange tracks one message from an agent until it is answered: the
// way back to the agent, the order among messages, cancellation, batches, and
// calls that take several requests. It knows no transport.
//
// A front creates an Exchange for each message and gives it an Outlet to write
// to. The Exchange is the Agent of the message's call, and an upstream sees it
// as a Caller.
package exchange

import (
	"context"
	"net/http"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
)

// A Caller is what an upstream may do with the exchange of a call. Its methods
// may be called from any goroutine.
type Caller interface {
	call.Agent
	Turns
	Parker

	// Context ends when the agent gives up.
	Context() context.Context
	// Query returns the query of the agent's URL, or "".
	Query() string

	// OpenStream says that the server answers with a stream of events.
	OpenStream(status int, header http.Header)
	// Forward passes on an event that is not the reply, and reports whether the
	// agent was there to take it.
	Forward(event wire.Event) bool
	// AddReplyEvent notes an event that brought a reply, so that the agent gets
	// the reply in the same framing.
	AddReplyEvent(event wire.Event)
	// ParseReply parses a reply, unless it is the one that it or RememberReply was last given.
	ParseReply(frame []byte) wire.Reply
	RememberReply(reply wire.Reply)
	// AfterReply runs relay once the agent has its reply, to pass on the rest of
	// the server's stream.
	AfterReply(relay func(context.Context))
}

// A Parker holds requests that wait for something that may never come, such as
// a cancellation or a late reply.
type Parker interface {
	// Park marks the request as one that may be evicted when slots run out. The
	// request must stop waiting when evicted closes, and call leave in any case.
	Park() (evicted <-chan struct{}, leave func())
}

// CallerOf returns the Caller of a call that has an exchange, as every call
// that reaches an upstream does.
func CallerOf(c *call.Call) Caller { return Of(c) }
