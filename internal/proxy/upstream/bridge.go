package upstream

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/proxy/exchange"
)

const (
	// streamAfter is how long to wait for a reply before starting an event stream. An
	// earlier reply is sent as plain JSON, with a status that fits it.
	streamAfter = 250 * time.Millisecond
)

// A bridge serves streamable HTTP from a server that speaks over a channel.
// Each session has a channel of its own, as its client would without the shim.
// Stateless requests share one.
type bridge struct {
	*Settings
	open channelTransport

	// opening keeps two requests from opening the shared channel at once.
	opening sync.Mutex
	closers sync.WaitGroup
	// running has an entry for each session's channel, also one that is still being closed.
	running chan struct{}

	mu       sync.Mutex
	sessions map[string]*session
	// starting counts the sessions that are reserved, but not yet in sessions.
	starting int
	shared   *session
	// spare is the channel that was opened to check the server, until a session uses
	// it.
	spare  *session
	closed bool
}

func newBridge(s *Settings, first channel, open channelTransport) *bridge {
	b := &bridge{Settings: s, open: open, sessions: map[string]*session{}, running: make(chan struct{}, maxSessions)}
	b.spare = newSession(s, first)
	return b
}

func (b *bridge) RoundTrip(ctx context.Context, c *call.Call) call.Reply {
	if refusal, ok := checkRequest(c); !ok {
		return refusal
	}
	if c.Method == exchange.MethodInitialize && !c.Stateless {
		return b.initialize(ctx, c)
	}
	s, refusal := b.sessionFor(c)
	if s == nil {
		return refusal
	}
	defer s.use()()
	if c.Method == exchange.MethodDiscover {
		return b.discover(ctx, s, c)
	}
	if x := exchange.CallerOf(c); ExpectsReply(c.Body) {
		defer time.AfterFunc(streamAfter, func() { x.OpenStream(http.StatusOK, nil) }).Stop()
	}
	return forHTTP(s.RoundTrip(ctx, c), c)
}

// checkRequest refuses the malformed requests that an HTTP server would refuse. It
// is for servers that aren't on HTTP.
func checkRequest(c *call.Call) (refusal call.Reply, ok bool) {
	m, valid := wire.ParseValid(c.Body)
	if !valid {
		return exchange.Refused(nil, http.StatusBadRequest, wire.ParseError, errors.New("the request's body is not JSON")), false
	}
	if m.Method == "" && !m.IsResponse() && m.Error == nil && wire.Batch(c.Body) == nil {
		return exchange.Refused(m.ID, http.StatusBadRequest, wire.InvalidRequest, errors.New("the request's body is no JSON-RPC message")), false
	}
	return checkHeaders(c, m)
}

// forHTTP frames a reply that came over a channel as an HTTP server would.
func forHTTP(reply call.Reply, c *call.Call) call.Reply {
	if reply.Ending == call.Answered && reply.Status == 0 && reply.Err == nil {
		reply.Body = wire.Trim(reply.Body)
		reply.Status = statusOf(reply.Body, c.Stateless)
	}
	return reply
}

// discover sends server/discover. An older stdio server declines it by staying
// silent or exiting. That is turned into the 400 of an older HTTP server, which is
// what an HTTP client expects.
func (b *bridge) discover(agentCtx context.Context, s *session, c *call.Call) call.Reply {
	ctx, cancel := context.WithTimeout(agentCtx, exchange.DiscoverTimeout)
	defer cancel()
	reply := s.RoundTrip(ctx, c)
	if IsExit(reply.Err) || reply.Ending == call.Silent && agentCtx.Err() == nil {
		body := wire.ErrorMessage(c.ID, wire.MethodNotFound, "Method not found", nil)
		return call.Reply{Body: body, Status: http.StatusBadRequest, Effect: call.Unknown, Err: reply.Err}
	}
	return forHTTP(reply, c)
}

func (b *bridge) initialize(ctx context.Context, c *call.Call) call.Reply {
	if err := b.reserve(); err != nil {
		return exchange.Refused(c.ID, http.StatusServiceUnavailable, wire.InternalError, err)
	}
	id := rand.Text()
	s, done, err := b.startSession(id, c.Header)
	if err != nil {
		return notConnected(c.ID, err)
	}
	defer done()
	reply := forHTTP(s.RoundTrip(ctx, c), c)
	if reply.Effect != call.Committed {
		b.endSession(id, s)
		return reply
	}
	reply.Header = http.Header{mcp.HeaderSessionID: {id}}
	go func() {
		s.waitUntilAbandoned()
		b.endSession(id, s)
	}()
	return reply
}

func (b *bridge) Control(ctx context.Context, method string, header http.Header, x exchange.Caller) call.Reply {
	id := exchange.SessionOf(header)
	if id == "" || method != http.MethodGet && method != http.MethodDelete {
		return noControl()
	}
	s, refusal := b.named(id, nil)
	if s == nil {
		return refusal
	}
	if method == http.MethodDelete {
		b.endSession(id, s)
		return call.Reply{Status: http.StatusNoContent}
	}
	defer s.use()()
	x.OpenStream(http.StatusOK, nil)
	s.stream(ctx, x)
	return exchange.Accepted()
}

func noControl() call.Reply {
	return call.Reply{Status: http.StatusMethodNotAllowed, Header: http.Header{"Allow": {http.MethodPost}}}
}
