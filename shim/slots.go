package shim

import (
	"container/list"
	"sync"
	"sync/atomic"
	"time"
)

// slots admits requests up to a limit. At the limit the one parked longest makes
// way. With none parked a request waits a little, which slows an agent that
// pipes them in to the server's pace.
type slots struct {
	taken chan struct{}
	// stalled is set from a wait in vain until a slot is free, and spares others that wait.
	stalled atomic.Bool

	mu     sync.Mutex
	parked list.List // of chan struct{}, oldest first
}

func newSlots(limit int) *slots { return &slots{taken: make(chan struct{}, limit)} }

func (s *slots) take() bool {
	const patience = time.Second
	s.letRepliesIn()
	select {
	case s.taken <- struct{}{}:
		s.stalled.Store(false)
		return true
	default:
	}
	if !s.evict() && s.stalled.Load() {
		return false
	}
	select {
	case s.taken <- struct{}{}:
		return true
	case <-time.After(patience):
		s.stalled.Store(true)
		return false
	}
}

// letRepliesIn pauses now and then in a crowd, for as long as that thins it. Piped
// requests would otherwise be read far ahead of replies that are already waiting.
func (s *slots) letRepliesIn() {
	const crowd, every, pause = 128, 16, time.Millisecond
	open := len(s.taken)
	if open%every != 0 || open == cap(s.taken) {
		return
	}
	for before := open + 1; crowd <= open && open < before; open = len(s.taken) {
		before = open
		time.Sleep(pause)
	}
}

func (s *slots) release() { <-s.taken }

// park is for a request that waits for what may never come, such as a
// cancellation or a late reply. It must give that up when evicted closes, and
// call leave in any case. With nil slots, nothing is evicted.
func (s *slots) park() (evicted <-chan struct{}, leave func()) {
	if s == nil {
		return nil, func() {}
	}
	notice := make(chan struct{})
	s.mu.Lock()
	defer s.mu.Unlock()
	place := s.parked.PushBack(notice)
	return notice, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.parked.Remove(place)
	}
}

func (s *slots) evict() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	oldest := s.parked.Front()
	if oldest != nil {
		close(s.parked.Remove(oldest).(chan struct{}))
	}
	return oldest != nil
}
