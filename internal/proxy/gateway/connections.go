package gateway

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/toolfault/toolfault/internal/mcp/wire"
)

const (
	maxConnections = 4096
	maxHeaderBytes = 128 << 10
	// idleTimeout is far longer than any client's own, so the client closes first.
	// Otherwise it might send a call just as we close the connection.
	idleTimeout       = 30 * time.Minute
	readHeaderTimeout = 30 * time.Second
	// shutdownTimeout is how long pending answers get to reach their clients.
	shutdownTimeout = 1800 * time.Millisecond
)

// A limitedListener rejects the connections past maxConnections. Leaving them in the
// backlog would look to an agent like a fault that nobody injected.
type limitedListener struct {
	net.Listener
	open atomic.Int64
}

func (l *limitedListener) Accept() (net.Conn, error) {
	for {
		conn, err := l.Listener.Accept()
		if err != nil || l.open.Load() < maxConnections {
			return conn, err
		}
		go l.reject(conn)
	}
}

// trackState is the http.Server's ConnState.
func (l *limitedListener) trackState(_ net.Conn, state http.ConnState) {
	switch state {
	case http.StateNew:
		l.open.Add(1)
	case http.StateClosed, http.StateHijacked:
		l.open.Add(-1)
	}
}

func (l *limitedListener) reject(conn net.Conn) {
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(time.Second))
	// A client drops a response that comes before its request has begun.
	_, _ = conn.Read(make([]byte, 1))
	body := wire.ErrorMessage(nil, wire.InternalError, fmt.Sprintf("toolfault: %d connections are open, which is the limit; close some first", maxConnections), nil)
	fmt.Fprintf(conn, "HTTP/1.1 503 Service Unavailable\r\nConnection: close\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", len(body), body)
	// Closing with the request unread would reset the connection, and lose the answer.
	_, _ = io.Copy(io.Discard, conn)
}
