package runstate

import (
	"slices"
	"sync"
)

// Memory is a Store for one process. The zero value is ready to use.
type Memory struct {
	mu     sync.Mutex
	counts map[string]int
	values map[string][]byte
}

// Update implements Store.
func (m *Memory) Update(key string, change func(old []byte) []byte) ([]byte, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	value := change(slices.Clone(m.values[key]))
	if len(value) == 0 {
		delete(m.values, key)
		return value, nil
	}
	if m.values == nil {
		m.values = map[string][]byte{}
	}
	m.values[key] = value
	return value, nil
}

// Count adds one to each key, in one step, and returns the new counts.
func (m *Memory) Count(keys ...string) ([]int, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.counts == nil {
		m.counts = map[string]int{}
	}
	counts := make([]int, len(keys))
	for i, key := range keys {
		m.counts[key]++
		counts[i] = m.counts[key]
	}
	return counts, nil
}
