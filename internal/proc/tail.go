package proc

import (
	"slices"
	"sync"
)

// A Tail keeps the end of what a process prints. It is safe for concurrent use.
type Tail struct {
	// Limit is how many bytes are kept.
	Limit int

	mu   sync.Mutex
	kept []byte
}

func (t *Tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, p...)
	if len(t.kept) > 2*t.Limit {
		t.kept = t.kept[:copy(t.kept, t.kept[len(t.kept)-t.Limit:])]
	}
	return len(p), nil
}

// Bytes returns a copy of what is kept.
func (t *Tail) Bytes() []byte {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.kept[max(0, len(t.kept)-t.Limit):])
}
