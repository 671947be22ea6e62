package shim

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
)

// An endpoint is an upstream that can stand behind the HTTP front.
type endpoint interface {
	upstream
	// control answers a request that is no POST, for the context's exchange.
	control(ctx context.Context, method string) call.Reply
}

const (
	// streamAfter is how long a reply may take and still come as plain JSON,
	// under a status that fits it. Then the headers go out, for a stream.
	streamAfter = 250 * time.Millisecond
	// discoverPatience is how long a server that may be ignoring
	// server/discover is waited for.
	discoverPatience = 5 * time.Second
)

// A bridge serves streamable HTTP from a server that speaks over a channel.
// Each session has a channel of its own, as its client would without the shim.
// Stateless requests share one.
type bridge struct {
	*settings
	open func(agentHeader http.Header) (channel, error)

	// opening keeps two requests from opening the shared channel at once.
	opening sync.Mutex
	closers sync.WaitGroup
	// running has an entry for each session's channel, also one that is still being closed.
	running chan struct{}

	mu       sync.Mutex
	sessions map[string]*session
	// starting counts the sessions that have a place, but aren't listed yet.
	starting int
	shared   *session
	// spare is the channel that proved the server to be there, still unused.
	spare  *session
	closed bool
}

func newBridge(s *settings, first channel, open func(http.Header) (channel, error)) *bridge {
	b := &bridge{settings: s, open: open, sessions: map[string]*session{}, running: make(chan struct{}, maxSessions)}
	b.spare = newSession(s, first)
	return b
}

func (b *bridge) RoundTrip(ctx context.Context, c *call.Call) call.Reply {
	if refusal, ok := checkRequest(c); !ok {
		return refusal
	}
	if c.Method == methodInitialize && !c.Stateless {
		return b.initialize(ctx, c)
	}
	s, refusal := b.sessionFor(c)
	if s == nil {
		return refusal
	}
	defer s.use()()
	if c.Method == methodDiscover {
		return b.discover(ctx, s, c)
	}
	if x := exchangeOf(ctx); !expect(c.Body).met() {
		defer time.AfterFunc(streamAfter, func() { x.open(http.StatusOK, nil) }).Stop()
	}
	return forHTTP(s.RoundTrip(ctx, c), c)
}

// checkRequest refuses what any HTTP server would, for a server that isn't on HTTP.
func checkRequest(c *call.Call) (refusal call.Reply, ok bool) {
	m, valid := wire.ParseValid(c.Body)
	if !valid {
		return refused(nil, http.StatusBadRequest, wire.ParseError, errors.New("the request's body is not JSON")), false
	}
	if m.Method == "" && !m.IsResponse() && m.Error == nil && wire.Batch(c.Body) == nil {
		return refused(m.ID, http.StatusBadRequest, wire.InvalidRequest, errors.New("the request's body is no JSON-RPC message")), false
	}
	return checkMirror(c, m)
}

// forHTTP frames a reply that came over a channel as an HTTP server would.
func forHTTP(reply call.Reply, c *call.Call) call.Reply {
	if reply.Ending == call.Answered && reply.Status == 0 && reply.Err == nil {
		reply.Body = wire.Trim(reply.Body)
		reply.Status = statusOf(reply.Body, c.Stateless)
	}
	return reply
}

// discover turns the ways in which an older stdio server declines, silence and
// exit, into the way an older HTTP server does, which is what the client knows.
func (b *bridge) discover(agentWaits context.Context, s *session, c *call.Call) call.Reply {
	ctx, cancel := context.WithTimeout(agentWaits, discoverPatience)
	defer cancel()
	reply := s.RoundTrip(ctx, c)
	var exited *exitedError
	if errors.As(reply.Err, &exited) || reply.Ending == call.Silent && agentWaits.Err() == nil {
		body := wire.ErrorMessage(c.ID, wire.MethodNotFound, "Method not found", nil)
		return call.Reply{Body: body, Status: http.StatusBadRequest, Effect: call.Unknown, Err: reply.Err}
	}
	return forHTTP(reply, c)
}

func (b *bridge) initialize(ctx context.Context, c *call.Call) call.Reply {
	if err := b.reserve(); err != nil {
		return refused(c.ID, http.StatusServiceUnavailable, wire.InternalError, err)
	}
	id := rand.Text()
	s, done, err := b.admit(id, c.Header)
	if err != nil {
		return notConnected(c.ID, err)
	}
	defer done()
	reply := forHTTP(s.RoundTrip(ctx, c), c)
	if reply.Effect != call.Committed {
		b.retire(id, s)
		return reply
	}
	reply.Header = http.Header{mcp.HeaderSessionID: {id}}
	go func() {
		s.awaitAbandonment()
		b.retire(id, s)
	}()
	return reply
}

func (b *bridge) control(ctx context.Context, method string) call.Reply {
	x := exchangeOf(ctx)
	id := sessionOf(x.header)
	if id == "" || method != http.MethodGet && method != http.MethodDelete {
		return noControl()
	}
	s, refusal := b.named(id, nil)
	if s == nil {
		return refusal
	}
	if method == http.MethodDelete {
		b.retire(id, s)
		return call.Reply{Status: http.StatusNoContent}
	}
	defer s.use()()
	x.open(http.StatusOK, nil)
	s.stream(ctx, x)
	return accepted()
}

func noControl() call.Reply {
	return call.Reply{Status: http.StatusMethodNotAllowed, Header: http.Header{"Allow": {http.MethodPost}}}
}
