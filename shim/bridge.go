package shim

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/wire"
)

// An endpoint is an upstream that can stand behind the HTTP front.
type endpoint interface {
	upstream
	// control answers a request that is no POST, for the context's exchange.
	control(ctx context.Context, method string) call.Reply
}

const (
	// maxSessions bounds the processes that one served command may have.
	maxSessions = 64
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

	mu       sync.Mutex
	sessions map[string]*session
	shared   *session
	// spare is the channel that proved the server to be there, still unused.
	spare  *session
	closed bool
}

func newBridge(s *settings, first channel, open func(http.Header) (channel, error)) *bridge {
	b := &bridge{settings: s, open: open, sessions: map[string]*session{}}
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
	m := wire.Parse(c.Body)
	if !wire.Valid(wire.Trim(c.Body)) {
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
	id := rand.Text()
	s, err := b.newSession(c.Header)
	if err != nil {
		return notConnected(c.ID, err)
	}
	defer s.use()()
	if err := b.admit(id, s); err != nil {
		b.retire(id, s)
		return refused(c.ID, http.StatusServiceUnavailable, wire.InternalError, err)
	}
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

func (b *bridge) newSession(header http.Header) (*session, error) {
	b.mu.Lock()
	spare, closed := b.spare, b.closed
	b.spare = nil
	b.mu.Unlock()
	if closed {
		return nil, errClosing
	}
	if spare != nil && !spare.ended() {
		return spare, nil
	}
	ch, err := b.open(header)
	if err != nil {
		return nil, err
	}
	return newSession(b.settings, ch), nil
}

// admit lists a session. At the limit it takes the place of the one that has
// been idle longest, since few clients say goodbye.
func (b *bridge) admit(id string, s *session) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed {
		return errClosing
	}
	if len(b.sessions) >= maxSessions {
		idlest, longest := "", time.Duration(-1)
		for other, candidate := range b.sessions {
			if idle, isIdle := candidate.idleFor(); isIdle && idle > longest {
				idlest, longest = other, idle
			}
		}
		if idlest == "" {
			return fmt.Errorf("all %d sessions are in use; close one first", maxSessions)
		}
		b.closers.Go(b.sessions[idlest].close)
		delete(b.sessions, idlest)
	}
	b.sessions[id] = s
	return nil
}

func (b *bridge) retire(id string, s *session) {
	b.mu.Lock()
	delete(b.sessions, id)
	closed := b.closed
	if !closed {
		b.closers.Go(s.close)
	}
	b.mu.Unlock()
	if closed {
		s.close()
	}
}

func (b *bridge) sessionFor(c *call.Call) (*session, call.Reply) {
	if id := sessionOf(c.Header); id != "" && !c.Stateless {
		return b.named(id, c.ID)
	}
	b.opening.Lock()
	defer b.opening.Unlock()
	b.mu.Lock()
	s := b.shared
	b.mu.Unlock()
	if s != nil && !s.ended() {
		return s, call.Reply{}
	}
	s, err := b.newSession(c.Header)
	if err != nil {
		return nil, notConnected(c.ID, err)
	}
	s.share()
	b.mu.Lock()
	defer b.mu.Unlock()
	b.shared = s
	return s, call.Reply{}
}

func (b *bridge) named(sessionID string, requestID []byte) (*session, call.Reply) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if s := b.sessions[sessionID]; s != nil && !s.ended() {
		return s, call.Reply{}
	}
	return nil, refused(requestID, http.StatusNotFound, wire.InvalidRequest, errors.New("the session has ended; initialize a new one"))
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

func (b *bridge) close() {
	b.opening.Lock()
	defer b.opening.Unlock()
	b.mu.Lock()
	b.closed = true
	for _, s := range b.sessions {
		b.closers.Go(s.close)
	}
	for _, s := range []*session{b.shared, b.spare} {
		if s != nil {
			b.closers.Go(s.close)
		}
	}
	b.mu.Unlock()
	b.closers.Wait()
}
