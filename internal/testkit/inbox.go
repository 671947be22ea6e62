package testkit

import (
	"slices"
	"sync"
	"testing"
	"time"
)

// An inbox holds what has arrived until a test takes it, in any order.
type inbox[T any] struct {
	mu      sync.Mutex
	all     []T
	unread  []T
	arrived chan struct{}
}

func (in *inbox[T]) put(item T) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.all, in.unread = append(in.all, item), append(in.unread, item)
	if in.arrived != nil {
		close(in.arrived)
		in.arrived = nil
	}
}

func (in *inbox[T]) take(t testing.TB, what string, match func(T) bool) T {
	t.Helper()
	deadline := time.After(Patience)
	for {
		in.mu.Lock()
		if i := slices.IndexFunc(in.unread, match); i >= 0 {
			item := in.unread[i]
			in.unread = slices.Delete(in.unread, i, i+1)
			in.mu.Unlock()
			return item
		}
		if in.arrived == nil {
			in.arrived = make(chan struct{})
		}
		arrived := in.arrived
		in.mu.Unlock()
		select {
		case <-arrived:
		case <-deadline:
			t.Fatalf("gave up waiting for %s; unread: %v", what, in.left())
		}
	}
}

func (in *inbox[T]) left() []T {
	in.mu.Lock()
	defer in.mu.Unlock()
	return slices.Clone(in.unread)
}

func (in *inbox[T]) history() []T {
	in.mu.Lock()
	defer in.mu.Unlock()
	return slices.Clone(in.all)
}
