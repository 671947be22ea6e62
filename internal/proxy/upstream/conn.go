package upstream

import (
	"context"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/proxy/exchange"
)

// A Conn is a plain connection to a server, with no faults and no ledger, for
// requests that are not an agent's.
type Conn struct {
	link  *Link
	ready chan struct{}
}

// Dial connects to a server. It sends nothing: the handshake is the caller's.
func Dial(server Server, s *Settings) (*Conn, error) {
	conn := &Conn{ready: make(chan struct{})}
	defer close(conn.ready)
	var err error
	if conn.link, err = Connect(server, s, conn.decline); err != nil {
		return nil, err
	}
	return conn, nil
}

// RoundTrip sends c.Body, the only field that it reads, and waits for the reply
// or the end of ctx.
func (conn *Conn) RoundTrip(ctx context.Context, c *call.Call) call.Reply {
	id := wire.Parse(c.Body).ID
	replies := make(chan call.Reply, 1)
	go func() { replies <- exchange.SendOwn(ctx, conn.link, c.Body, conn.decline) }()
	select {
	case reply := <-replies:
		if reply.Ending == call.Answered {
			return exchange.AsMessage(id, reply)
		}
	case <-ctx.Done():
	}
	return exchange.Unanswered(id, call.Unknown, context.Cause(ctx))
}

// decline answers the server's own requests, so that it doesn't wait for them.
func (conn *Conn) decline(frame []byte) {
	m := wire.Parse(frame)
	if !m.IsRequest() {
		return
	}
	answer := wire.ErrorMessage(m.ID, wire.MethodNotFound, "Method not found", nil)
	if m.Method == "ping" {
		answer = wire.ResultMessage(m.ID, []byte("{}"))
	}
	go func() {
		<-conn.ready
		exchange.SendOwn(context.Background(), conn.link, answer, nil)
	}()
}

// Close ends the connection, and the server if Dial started it.
func (conn *Conn) Close() { conn.link.Close() }
