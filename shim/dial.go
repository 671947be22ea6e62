package shim

import (
	"context"
	"io"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
)

// A link is one client's connection to a server, on any transport.
type link struct {
	upstream
	// process is nil for a URL.
	process *process
	// lost yields the reason if the server ends the connection.
	lost <-chan error
}

// connect starts a command, or prepares a URL; no request is made yet.
func connect(server Server, s *settings, stray func(frame []byte)) (*link, error) {
	lost := make(chan error, 1)
	watched := func(ch channel) upstream {
		d := newDuplex(s, ch, stray)
		go func() {
			<-d.done
			lost <- d.cause
		}()
		return d
	}
	if server.Offline != nil {
		return &link{upstream: inside{server.Offline(s.run)}}, nil
	}
	if server.URL == "" {
		p, err := startProcess(server, s)
		if err != nil {
			return nil, err
		}
		return &link{upstream: watched(p), process: p, lost: lost}, nil
	}
	r, err := newRemote(server, s)
	if err != nil {
		return nil, err
	}
	older := func(first *eventSource) upstream { return watched(first) }
	return &link{upstream: newDetector(r, newHTTPClient(r, stray), older), lost: lost}, nil
}

// A Conn is a plain connection to a server, with no faults and no ledger, for
// requests that are not an agent's.
type Conn struct {
	link  *link
	ready chan struct{}
}

// Dial connects to a server. It sends nothing: the handshake is the caller's.
// The server's stderr and the shim's warnings go to stderr.
func Dial(ctx context.Context, server Server, stderr io.Writer) (*Conn, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return dial(server, newSettings(0, stderr))
}

func dial(server Server, s *settings) (*Conn, error) {
	conn := &Conn{ready: make(chan struct{})}
	defer close(conn.ready)
	var err error
	if conn.link, err = connect(server, s, conn.decline); err != nil {
		return nil, err
	}
	return conn, nil
}

// RoundTrip sends c.Body, the only field that it reads, and waits for the reply
// or the end of ctx.
func (conn *Conn) RoundTrip(ctx context.Context, c *call.Call) call.Reply {
	id := wire.Parse(c.Body).ID
	replies := make(chan call.Reply, 1)
	go func() { replies <- sendOwn(ctx, conn.link, c.Body, conn.decline) }()
	select {
	case reply := <-replies:
		if reply.Ending == call.Answered {
			return asMessage(id, reply)
		}
	case <-ctx.Done():
	}
	return unanswered(id, call.Unknown, context.Cause(ctx))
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
		sendOwn(context.Background(), conn.link, answer, nil)
	}()
}

// Close ends the connection, and the server if Dial started it.
func (conn *Conn) Close() error {
	conn.link.close()
	return nil
}
