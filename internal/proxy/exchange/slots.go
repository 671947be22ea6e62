package exchange

import (
	"container/list"
	"sync"
	"sync/atomic"
	"time"
)

// Slots limits the number of open requests. At the limit, the request that has
// been parked longest is evicted. If none is parked, the new request waits
// briefly, which slows a pipelining agent to the server's pace.
type Slots struct {
	taken chan struct{}
	// stalled is set when a request times out waiting for a slot. Until one is free,
	// later requests fail at once.
	stalled atomic.Bool

	mu     sync.Mutex
	parked list.List // of chan struct{}, oldest first
}

// NewSlots returns slots for up to limit requests.
func NewSlots(limit int) *Slots { return &Slots{taken: make(chan struct{}, limit)} }

// Take reports whether the request got a slot. If so, it must call Release.
func (s *Slots) Take() bool {
	const timeout = time.Second
	s.throttle()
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
	case <-time.After(timeout):
		s.stalled.Store(true)
		return false
	}
}

// throttle pauses at intervals while many requests are open, for as long as their
// number keeps falling. Otherwise piped requests would be read far ahead of
// replies that are already waiting.
func (s *Slots) throttle() {
	const threshold, every, pause = 128, 16, time.Millisecond
	open := len(s.taken)
	if open%every != 0 || open == cap(s.taken) {
		return
	}
	for before := open + 1; threshold <= open && open < before; open = len(s.taken) {
		before = open
		time.Sleep(pause)
	}
}

// Release frees a slot.
func (s *Slots) Release() { <-s.taken }

// Park implements Parker.
func (s *Slots) Park() (evicted <-chan struct{}, leave func()) {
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

func (s *Slots) evict() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	oldest := s.parked.Front()
	if oldest != nil {
		close(s.parked.Remove(oldest).(chan struct{}))
	}
	return oldest != nil
}
