package shim

import (
	"context"
	"net/http"
	"strings"
	"sync"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
)

// A detector is the upstream for a URL. It finds out from the first messages
// which HTTP transport the server speaks, the way the specification has it: a
// POST first, and if that is turned away, a GET for an endpoint event.
type detector struct {
	*remote
	streamable upstream
	// older builds the upstream for HTTP+SSE around its first connection.
	older func(first *eventSource) upstream
	// greeting is held by an undecided initialize, so that nothing overtakes it
	// while it is sent a second time.
	greeting sync.RWMutex
	probing  sync.Mutex

	mu      sync.Mutex
	decided upstream
}

func newDetector(r *remote, streamable upstream, older func(*eventSource) upstream) *detector {
	d := &detector{remote: r, streamable: streamable, older: older}
	if r.server.Transport == "http" {
		d.decided = streamable
	}
	return d
}

func (d *detector) current() upstream {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.decided
}

func (d *detector) decide(choice upstream) upstream {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.decided == nil {
		d.decided = choice
	}
	return d.decided
}

func (d *detector) RoundTrip(ctx context.Context, c *call.Call) call.Reply {
	if c.Method == methodInitialize && d.current() == nil {
		d.greeting.Lock()
		defer d.greeting.Unlock()
	} else if c.Method != "" {
		awaitUnlocked(&d.greeting)
	}
	if up := d.current(); up != nil {
		return up.RoundTrip(ctx, c)
	}

	forced := d.server.Transport == "sse"
	probed := forced || strings.HasSuffix(strings.TrimSuffix(d.url.Path, "/"), "/sse")
	if probed {
		// Some such servers take a POST here for a request for a new stream.
		if up, err := d.probe(ctx, c); err == nil {
			return up.RoundTrip(ctx, c)
		} else if forced {
			return notConnected(c.ID, err)
		}
	}
	reply := d.streamable.RoundTrip(ctx, c)
	switch {
	case reply.Status == http.StatusOK:
		d.decide(d.streamable)
	case !probed && turnedAway(reply) && sessionOf(c.Header) == "":
		// This is no resend: the server has shown that it takes no POST at this URL.
		if up, err := d.probe(ctx, c); err == nil && up != d.streamable {
			return up.RoundTrip(ctx, c)
		}
	}
	return reply
}

func awaitUnlocked(lock *sync.RWMutex) {
	lock.RLock()
	defer lock.RUnlock()
}

func turnedAway(reply call.Reply) bool {
	switch reply.Status {
	case http.StatusMethodNotAllowed:
		return true
	case http.StatusBadRequest, http.StatusNotFound:
		return !wire.Parse(reply.Body).IsError()
	}
	return false
}

func (d *detector) probe(ctx context.Context, c *call.Call) (upstream, error) {
	defer exchangeOf(ctx).yieldSoon()()
	d.probing.Lock()
	defer d.probing.Unlock()
	if up := d.current(); up != nil {
		return up, nil
	}
	first, err := openEventSource(d.remote, c.Header)
	if err != nil {
		return nil, err
	}
	return d.decide(d.older(first)), nil
}

func (d *detector) control(ctx context.Context, method string) call.Reply {
	up := d.current()
	if up == nil {
		up = d.streamable
	}
	return up.(endpoint).control(ctx, method)
}

func (d *detector) close() {
	d.streamable.close() // ends the remote, and so any probe
	d.probing.Lock()
	defer d.probing.Unlock()
	if up := d.current(); up != nil && up != d.streamable {
		up.close()
	}
}
