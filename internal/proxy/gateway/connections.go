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
	// idleLimit is far above that of any client's pool, so that it is the client
	// who closes, and no call is sent just as the connection goes.
	idleLimit = 30 * time.Minute
)

// A limitedListener turns away the connections past maxConnections. Leaving them in the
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
		go l.turnAway(conn)
	}
}

// count is the http.Server's ConnState.
func (l *limitedListener) count(_ net.Conn, state http.ConnState) {
	switch state {
	case http.StateNew:
		l.open.Add(1)
	case http.StateClosed, http.StateHijacked:
		l.open.Add(-1)
	}
}

func (l *limitedListener) turnAway(conn net.Conn) {
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(time.Second))
	// A client drops a response that comes before its request has begun.
	_, _ = conn.Read(make([]byte, 1))
	body := wire.ErrorMessage(nil, wire.InternalError, fmt.Sprintf("toolfault: %d connections are open, which is the limit; close some first", maxConnections), nil)
	fmt.Fprintf(conn, "HTTP/1.1 503 Service Unavailable\r\nConnection: close\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", len(body), body)
	// Closing with the request unread would reset the connection, and lose the answer.
	_, _ = io.Copy(io.Discard, conn)
}
