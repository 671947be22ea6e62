// Package upstream holds the transports to MCP servers: a process, streamable
// HTTP, HTTP+SSE, and a server that answers inside the shim. Secondary and
// StandIn build on them for a server that has a fallback.
//
// To add a transport, implement channel in a file of its own, and add a case to
// transportFor in transport.go.
package upstream

import (
	"context"
	"net/http"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/proc"
	"github.com/toolfault/toolfault/internal/proxy/exchange"
)

// A Connection is the last stage of a chain: it sends any message to a server.
//
// Each call that it gets has an exchange.Caller, which it must yield before it
// waits. For a message that expects no reply, RoundTrip returns once that is sent.
type Connection interface {
	call.Stage
	// Close ends the connection and answers all that is pending on it.
	Close()
}

// An Endpoint is a Connection for any number of agents on streamable HTTP.
type Endpoint interface {
	Connection
	// Control answers an HTTP request that is not a POST.
	Control(ctx context.Context, method string, header http.Header, x exchange.Caller) call.Reply
}

// A Link is a Connection for a single agent.
type Link struct {
	Connection
	// Process is nil unless the server is a command.
	Process *proc.Process
	// Lost yields the reason if the server ends the connection.
	Lost <-chan error
}

// isLost reports whether the server has ended the connection. A pending call hears
// of that before Lost yields, and its retry may come in between.
func (l *Link) isLost() bool {
	if d, ok := l.Connection.(*duplex); ok {
		d.mu.Lock()
		defer d.mu.Unlock()
		return d.cause != nil
	}
	return len(l.Lost) > 0
}

// Connect starts a command, or prepares a URL, for a single agent. No request is
// made yet. The server's messages that belong to no request go to unsolicited.
func Connect(server Server, s *Settings, unsolicited func(frame []byte)) (*Link, error) {
	t, err := transportFor(server, s)
	if err != nil {
		return nil, err
	}
	return t.connect(s, unsolicited)
}

// Serve starts a command, or prepares a URL, for agents on streamable HTTP.
func Serve(server Server, s *Settings) (Endpoint, error) {
	t, err := transportFor(server, s)
	if err != nil {
		return nil, err
	}
	return t.serve(s)
}

// Unavailable returns the Connection to a server that could not be started. It
// answers every message with cause.
func Unavailable(cause error) Connection { return unavailable{cause} }

type unavailable struct{ cause error }

func (u unavailable) RoundTrip(_ context.Context, c *call.Call) call.Reply {
	return exchange.Unanswered(c.ID, call.NotRun, u.cause)
}

func (unavailable) Close() {}
