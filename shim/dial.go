package shim

import (
	"context"
	"io"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/proxy/upstream"
)

// A Conn is a plain connection to a server, with no faults and no ledger, for
// requests that are not an agent's.
type Conn struct{ conn *upstream.Conn }

// Dial connects to a server. It sends nothing: the handshake is the caller's.
// The server's stderr and the shim's warnings go to stderr.
func Dial(ctx context.Context, server Server, stderr io.Writer) (*Conn, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	conn, err := upstream.Dial(server.upstream(), newSettings(0, stderr, nil))
	if err != nil {
		return nil, err
	}
	return &Conn{conn}, nil
}

// RoundTrip sends c.Body, the only field that it reads, and waits for the reply
// or the end of ctx.
func (conn *Conn) RoundTrip(ctx context.Context, c *call.Call) call.Reply {
	return conn.conn.RoundTrip(ctx, c)
}

// Close ends the connection, and the server if Dial started it.
func (conn *Conn) Close() error {
	conn.conn.Close()
	return nil
}
