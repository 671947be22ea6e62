package upstream

import (
	"context"
	"sync"
	"time"

	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/proxy/exchange"
)

const (
	// A session ends after idleTimeout with no request, or after disconnectTimeout if its
	// client had a GET stream, dropped it and has not come back.
	idleTimeout       = 30 * time.Minute
	disconnectTimeout = time.Minute
	// maxBacklog bounds the messages kept for a GET stream that isn't open.
	maxBacklog = 256
)

// A session is one channel behind a bridge, with the GET stream of its client.
type session struct {
	*duplex
	backlog chan []byte

	state    sync.Mutex
	users    int
	lastUsed time.Time
	streamed bool
}

func newSession(s *Settings, ch channel) *session {
	created := &session{backlog: make(chan []byte, maxBacklog), lastUsed: time.Now()}
	created.duplex = newDuplex(s, ch, func(frame []byte) { created.keep(s, frame) })
	return created
}

func (s *session) share() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.shared = true
}

// keep holds a message for the GET stream, dropping the oldest if the backlog is
// full. Other output, such as a banner, goes to stderr.
func (s *session) keep(to *Settings, frame []byte) {
	if m := wire.Parse(frame); m.Method == "" {
		if !m.IsResponse() && len(wire.Trim(frame)) > 0 {
			_, _ = to.Stderr.Write(wire.Line(frame))
		}
		return
	}
	for {
		select {
		case s.backlog <- frame:
			return
		default:
		}
		select {
		case <-s.backlog:
		default:
		}
	}
}

// stream serves a GET until its client or the server goes.
func (s *session) stream(ctx context.Context, x exchange.Caller) {
	s.state.Lock()
	s.streamed = true
	s.state.Unlock()
	for {
		select {
		case frame := <-s.backlog:
			x.Forward(wire.Event{Data: frame})
		case <-ctx.Done():
			return
		case <-s.done:
			return
		}
	}
}

// use keeps the session from counting as idle until done is called.
func (s *session) use() (done func()) {
	s.state.Lock()
	defer s.state.Unlock()
	s.users++
	return func() {
		s.state.Lock()
		defer s.state.Unlock()
		s.users--
		s.lastUsed = time.Now()
	}
}

func (s *session) idleFor() (time.Duration, bool) {
	s.state.Lock()
	defer s.state.Unlock()
	return time.Since(s.lastUsed), s.users == 0
}

// waitUntilAbandoned returns when the server has ended or the client seems gone.
func (s *session) waitUntilAbandoned() {
	ticker := time.NewTicker(disconnectTimeout / 4)
	defer ticker.Stop()
	for {
		select {
		case <-s.done:
			return
		case <-ticker.C:
		}
		idle, isIdle := s.idleFor()
		s.state.Lock()
		streamed := s.streamed
		s.state.Unlock()
		if isIdle && (idle > idleTimeout || streamed && idle > disconnectTimeout) {
			return
		}
	}
}
