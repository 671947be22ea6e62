package upstream

import (
	"context"
	"net/http"
	"strings"
	"sync"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/proxy/exchange"
)

func (r *remote) connect(s *Settings, unsolicited func([]byte)) (*Link, error) {
	lost := make(chan error, 1)
	newSSE := func(first *eventSource) Connection { return newDuplex(s, first, unsolicited).reportEnd(lost) }
	return &Link{Connection: newDetector(r, newHTTPClient(r, unsolicited), newSSE), Lost: lost}, nil
}

func (r *remote) serve(s *Settings) (Endpoint, error) {
	open := func(header http.Header) (channel, error) { return openEventSource(r, header) }
	newSSE := func(first *eventSource) Connection { return newBridge(s, first, open) }
	return newDetector(r, streamable{remote: r, agentOnHTTP: true}, newSSE), nil
}

// A detector is the Connection for a URL. It finds out from the first messages
// which HTTP transport the server speaks, as the specification describes: it sends
// a POST, and if that is rejected, a GET that looks for an endpoint event.
type detector struct {
	*remote
	streamable Connection
	// newSSE builds the upstream for HTTP+SSE around its first connection.
	newSSE func(first *eventSource) Connection
	// initializing is held by an initialize while the transport is unknown, so that no
	// message overtakes it if it has to be sent again.
	initializing sync.RWMutex
	probing      sync.Mutex

	mu      sync.Mutex
	decided Connection
}

func newDetector(r *remote, streamable Connection, newSSE func(*eventSource) Connection) *detector {
	d := &detector{remote: r, streamable: streamable, newSSE: newSSE}
	if r.server.Transport == "http" {
		d.decided = streamable
	}
	return d
}

func (d *detector) current() Connection {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.decided
}

func (d *detector) decide(choice Connection) Connection {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.decided == nil {
		d.decided = choice
	}
	return d.decided
}

func (d *detector) RoundTrip(ctx context.Context, c *call.Call) call.Reply {
	if c.Method == exchange.MethodInitialize && d.current() == nil {
		d.initializing.Lock()
		defer d.initializing.Unlock()
	} else if c.Method != "" {
		awaitUnlocked(&d.initializing)
	}
	if up := d.current(); up != nil {
		return up.RoundTrip(ctx, c)
	}

	forced := d.server.Transport == "sse"
	probed := forced || strings.HasSuffix(strings.TrimSuffix(d.url.Path, "/"), "/sse")
	if probed {
		// Probe first, because some HTTP+SSE servers treat a POST here as a request for a
		// new stream.
		if up, err := d.probe(c); err == nil {
			return up.RoundTrip(ctx, c)
		} else if forced {
			return notConnected(c.ID, err)
		}
	}
	reply := d.streamable.RoundTrip(ctx, c)
	switch {
	case reply.Status == http.StatusOK:
		d.decide(d.streamable)
	case !probed && rejectsPOST(reply) && exchange.SessionOf(c.Header) == "":
		// The message can't run twice: the server has shown that it takes no POST at this
		// URL.
		if up, err := d.probe(c); err == nil && up != d.streamable {
			return up.RoundTrip(ctx, c)
		}
	}
	return reply
}

func awaitUnlocked(lock *sync.RWMutex) {
	lock.RLock()
	defer lock.RUnlock()
}

func rejectsPOST(reply call.Reply) bool {
	switch reply.Status {
	case http.StatusMethodNotAllowed:
		return true
	case http.StatusBadRequest, http.StatusNotFound:
		return !wire.Parse(reply.Body).IsError()
	}
	return false
}

func (d *detector) probe(c *call.Call) (Connection, error) {
	defer exchange.CallerOf(c).YieldSoon()()
	d.probing.Lock()
	defer d.probing.Unlock()
	if up := d.current(); up != nil {
		return up, nil
	}
	first, err := openEventSource(d.remote, c.Header)
	if err != nil {
		return nil, err
	}
	return d.decide(d.newSSE(first)), nil
}

func (d *detector) Control(ctx context.Context, method string, header http.Header, x exchange.Caller) call.Reply {
	up := d.current()
	if up == nil {
		up = d.streamable
	}
	return up.(Endpoint).Control(ctx, method, header, x)
}

func (d *detector) Close() {
	d.streamable.Close() // ends the remote, and so any probe
	d.probing.Lock()
	defer d.probing.Unlock()
	if up := d.current(); up != nil && up != d.streamable {
		up.Close()
	}
}
