package fallback

import (
	"fmt"
	"strconv"

	"github.com/toolfault/toolfault/call"
)

// A counter is a number that is stored in the run, because some frameworks launch
// a new shim for a retry.
type counter struct {
	state State
	key   string
}

func (n counter) add(delta int) (sum int, err error) {
	_, err = n.state.Update(n.key, func(old []byte) []byte {
		sum, _ = strconv.Atoi(string(old))
		if sum += delta; sum <= 0 {
			return nil
		}
		return strconv.AppendInt(nil, int64(sum), 10)
	})
	return sum, err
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
