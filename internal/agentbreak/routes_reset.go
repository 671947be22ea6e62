package agentbreak

import (
	"crypto/rand"
	"sync/atomic"

	"github.com/toolfault/toolfault/ledger"
)

// RestartableState adapts a run as a fault engine's state whose schedules and rate limits can start
// over. Random values still follow from the run's seed.
type RestartableState struct {
	// Run is embedded because an engine checks its state for optional methods.
	*ledger.Run
	prefix atomic.Pointer[string]
}

// Restart moves to keys that no process of the run has used.
func (s *RestartableState) Restart() {
	prefix := rand.Text()
	s.prefix.Store(&prefix)
}

func (s *RestartableState) currentPrefix() string {
	if prefix := s.prefix.Load(); prefix != nil {
		return *prefix
	}
	return ""
}

// Count counts since the last restart.
func (s *RestartableState) Count(keys ...string) ([]int, error) {
	prefix, prefixed := s.currentPrefix(), make([]string, len(keys))
	for i, key := range keys {
		prefixed[i] = prefix + key
	}
	return s.Run.Count(prefixed...)
}

// Update is like Run.Update, but does not see values from before the last restart.
func (s *RestartableState) Update(key string, change func(old []byte) []byte) ([]byte, error) {
	return s.Run.Update(s.currentPrefix()+key, change)
}
