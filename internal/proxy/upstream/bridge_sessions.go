package upstream

import (
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/proxy/exchange"
)

// maxSessions bounds the processes that one served command may have, beside the shared one.
const maxSessions = 64

func (b *bridge) newSession(header http.Header) (*session, error) {
	b.mu.Lock()
	spare, closed := b.spare, b.closed
	b.spare = nil
	b.mu.Unlock()
	if closed {
		return nil, exchange.ErrClosing
	}
	if spare != nil && !spare.ended() {
		return spare, nil
	}
	ch, err := b.open(header)
	if err != nil {
		return nil, err
	}
	return newSession(b.Settings, ch), nil
}

// reserve makes room for a session, before anything is started for it. At the
// limit it closes the session that has been idle longest, since few clients delete
// theirs.
func (b *bridge) reserve() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed {
		return exchange.ErrClosing
	}
	if len(b.sessions)+b.starting >= maxSessions {
		idlest, longest := "", time.Duration(-1)
		for other, candidate := range b.sessions {
			if idle, isIdle := candidate.idleFor(); isIdle && idle > longest {
				idlest, longest = other, idle
			}
		}
		if idlest == "" {
			return fmt.Errorf("all %d sessions are in use; close one first", maxSessions)
		}
		b.closers.Go(b.sessions[idlest].Close)
		delete(b.sessions, idlest)
	}
	b.starting++
	return nil
}

// startSession starts a reserved session and adds it to sessions. It counts as in
// use until done is called.
func (b *bridge) startSession(id string, header http.Header) (s *session, done func(), err error) {
	s, err = b.startCounted(header)
	b.mu.Lock()
	b.starting--
	listed := err == nil && !b.closed
	if listed {
		b.sessions[id], done = s, s.use()
	}
	b.mu.Unlock()
	if err == nil && !listed {
		s.Close()
		err = exchange.ErrClosing
	}
	return s, done, err
}

// startCounted opens a session once fewer than maxSessions channels are running.
// An evicted session counts until its process has exited.
func (b *bridge) startCounted(header http.Header) (*session, error) {
	const timeout = 10 * time.Second
	select {
	case b.running <- struct{}{}:
	case <-time.After(timeout):
		return nil, fmt.Errorf("%d sessions are open or still ending, which is the limit", maxSessions)
	}
	s, err := b.newSession(header)
	go func() {
		if err == nil {
			<-s.done
		}
		<-b.running
	}()
	return s, err
}

func (b *bridge) endSession(id string, s *session) {
	b.mu.Lock()
	delete(b.sessions, id)
	closed := b.closed
	if !closed {
		b.closers.Go(s.Close)
	}
	b.mu.Unlock()
	if closed {
		s.Close()
	}
}

func (b *bridge) sessionFor(c *call.Call) (*session, call.Reply) {
	if id := exchange.SessionOf(c.Header); id != "" && !c.Stateless {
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
	return nil, exchange.Refused(requestID, http.StatusNotFound, wire.InvalidRequest, errors.New("the session has ended; initialize a new one"))
}

func (b *bridge) Close() {
	b.opening.Lock()
	defer b.opening.Unlock()
	b.mu.Lock()
	b.closed = true
	for _, s := range b.sessions {
		b.closers.Go(s.Close)
	}
	for _, s := range []*session{b.shared, b.spare} {
		if s != nil {
			b.closers.Go(s.Close)
		}
	}
	b.mu.Unlock()
	b.closers.Wait()
}
