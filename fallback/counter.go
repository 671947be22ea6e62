package fallback

import (
	"fmt"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/runstate"
)

// A counter is a number that is stored in the run, because some frameworks launch
// a new shim for a retry.
type counter struct {
	state State
	key   string
}

func (n counter) add(delta int) (sum uint64, err error) {
	return runstate.Add(n.state, n.key, uint64(delta))
}

// lostOnPrimary counts the tries with a fingerprint that may have landed on the
// primary unseen. It outlasts their place in the list of tries.
func (s *stage) lostOnPrimary(c *call.Call, fingerprint string) counter {
	return counter{s.state, fmt.Sprintf("fallback %q doubt %q %s", c.Server, c.Tool.Name, fingerprint)}
}

// writesOnSecondary counts the writes that the secondary may have taken. After the
// first, calls to its tools go straight to it, so that a read-back finds the
// write.
func (s *stage) writesOnSecondary(c *call.Call) counter {
	return counter{s.state, fmt.Sprintf("fallback %q moved to %q", c.Server, s.secondary.Name)}
}
