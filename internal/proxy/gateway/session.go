package gateway

import (
	"bytes"
	"context"
	"io"
	"maps"
	"net/http"
	"strings"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/proxy/exchange"
	"github.com/toolfault/toolfault/internal/proxy/resume"
)

// A session is an MCP session as the agent knows it.
type session struct {
	mu        sync.Mutex
	handshake resume.Handshake
	// ids has the session's id on each line where it is open. It is "" where the server gives none.
	ids map[*Line]string
	// line is where it was last used. When that changes, moved is closed and replaced.
	line  *Line
	moved chan struct{}
}

func newSession(h resume.Handshake) *session {
	return &session{handshake: h, ids: map[*Line]string{}, moved: make(chan struct{})}
}

// A sessionKey has the id that the agent sends. The agents that were given none share a key.
type sessionKey struct{ path, id string }

// sessions forgets the oldest past a limit, since few clients delete theirs.
type sessions struct {
	mu    sync.Mutex
	byKey map[sessionKey]*session
	order []sessionKey
}

func (s *sessions) get(key sessionKey) *session {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.byKey[key]
}

// add returns the session that the key has now: the one that was there, unless replace is set.
func (s *sessions) add(key sessionKey, added *session, replace bool) *session {
	const limit = 1024
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byKey == nil {
		s.byKey = map[sessionKey]*session{}
	}
	if known := s.byKey[key]; known == nil {
		s.order = append(s.order, key)
	} else if !replace {
		return known
	}
	if s.byKey[key] = added; len(s.order) > limit {
		delete(s.byKey, s.order[0])
		s.order = s.order[1:]
	}
	return added
}

// serveInSession passes an MCP request to a line, under the id that its session has there.
func (s *Switch) serveInSession(w http.ResponseWriter, r *http.Request, m wire.Message, line *Line) {
	key, revision := sessionKey{strings.TrimSuffix(r.URL.Path, "/"), exchange.SessionOf(r.Header)}, r.Header.Get(mcp.HeaderProtocolVersion)
	if wire.IsStateless(revision) || m.Revision() != "" || m.Method == exchange.MethodDiscover {
		line.ServeHTTP(w, r)
		return
	}
	if m.Method == exchange.MethodInitialize {
		line.ServeHTTP(&headerHook{ResponseWriter: w, before: func(status int) {
			if key.id = exchange.SessionOf(w.Header()); status == http.StatusOK {
				begun := newSession(resume.Handshake{})
				begun.handshake.Note(m)
				begun.line, begun.ids[line] = line, key.id
				s.sessions.add(key, begun, true)
			}
		}}, r)
		return
	}
	known := s.sessions.get(key)
	if known == nil && line != s.home && (r.Method == http.MethodPost || r.Method == http.MethodGet && key.id != "") {
		// The agent has it from an earlier toolfault on this address.
		known = s.sessions.add(key, newSession(resume.Guess(revision)), false)
	}
	switch {
	case known == nil, key.id == "" && (line == s.home || r.Method != http.MethodPost):
		line.ServeHTTP(w, r)
	case r.Method == http.MethodGet:
		s.stream(w, r, known, line)
	default:
		id, _ := known.useOn(line, r, m)
		serveAs(id, line, w, r)
	}
}

// useOn returns the session's id on a line, and opens it there first if need be.
// The request gives the path and the headers for that.
func (s *session) useOn(line *Line, r *http.Request, m wire.Message) (id string, moved <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	id, isOpen := s.ids[line]
	if !isOpen {
		maps.DeleteFunc(s.ids, func(l *Line, _ string) bool { return l.isClosed() })
		if id, isOpen = repeatHandshake(s.handshake, line, r); isOpen {
			s.ids[line] = id
		} else {
			id = exchange.SessionOf(r.Header) // so the request meets the server's failure itself
		}
	}
	s.handshake.Note(m)
	if s.line != line {
		close(s.moved)
		s.line, s.moved = line, make(chan struct{})
	}
	return id, s.moved
}

func repeatHandshake(h resume.Handshake, line *Line, like *http.Request) (id string, ok bool) {
	for i, message := range h.Messages() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(like.Context()), resume.Timeout)
		r := withSession(like.WithContext(ctx), id)
		r.Method, r.Body, r.ContentLength = http.MethodPost, io.NopCloser(bytes.NewReader(message)), int64(len(message))
		for _, name := range []string{"Content-Encoding", "Last-Event-Id", "Idempotency-Key", "X-Idempotency-Key", mcp.HeaderMethod, mcp.HeaderName} {
			r.Header.Del(name)
		}
		r.Header.Set("Content-Type", "application/json")
		r.Header.Set("Accept", "application/json, text/event-stream")
		reply := &ownReply{header: http.Header{}, done: cancel}
		line.ServeHTTP(reply, r)
		cancel()
		if i == 0 && reply.status != http.StatusOK {
			return "", false
		} else if i == 0 {
			id = exchange.SessionOf(reply.header)
		}
	}
	return id, true
}

// serveAs serves a request under another session id, which the agent doesn't get to see.
func serveAs(id string, line *Line, w http.ResponseWriter, r *http.Request) {
	agentID := exchange.SessionOf(r.Header)
	if id == agentID {
		line.ServeHTTP(w, r)
		return
	}
	line.ServeHTTP(&headerHook{ResponseWriter: w, before: func(int) {
		if exchange.SessionOf(w.Header()) != "" {
			setSession(w.Header(), agentID)
		}
	}}, withSession(r, id))
}

func withSession(r *http.Request, id string) *http.Request {
	r = r.Clone(r.Context())
	setSession(r.Header, id)
	return r
}

func setSession(header http.Header, id string) {
	if header.Del(mcp.HeaderSessionID); id != "" {
		header.Set(mcp.HeaderSessionID, id)
	}
}

// stream serves a session's GET from whichever line the session is on. Clients open
// that stream again only a few times, so it must not end with each trial.
func (s *Switch) stream(w http.ResponseWriter, r *http.Request, of *session, line *Line) {
	joined := &joinedStream{ResponseWriter: w}
	for {
		id, moved := of.useOn(line, r, wire.Message{})
		ctx, cancel := context.WithCancel(r.Context())
		go func() {
			defer cancel()
			select {
			case <-moved:
			case <-ctx.Done():
			}
		}()
		serveAs(id, line, joined, r.WithContext(ctx))
		hasMoved := ctx.Err() != nil
		if cancel(); joined.first != http.StatusOK || !hasMoved && !line.isClosed() {
			return
		}
		select {
		case <-moved:
		case <-r.Context().Done():
			return
		case <-s.open.Done():
			return
		}
		of.mu.Lock()
		line = of.line
		of.mu.Unlock()
		r.Header.Del("Last-Event-Id") // it was another server's
	}
}
