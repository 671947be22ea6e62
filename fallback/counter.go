package fallback

import (
	"crypto/sha256"
	"fmt"
	"strconv"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/intent"
)

// A counter is a number that lasts as long as the run, since some frameworks
// launch the shim anew for a retry.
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

// triesInDoubt counts the tries of a call that may have landed on the primary.
func triesInDoubt(state State, c *call.Call) counter {
	asked := sha256.Sum256([]byte(intent.Fingerprint(c.Arguments, c.Tool.IdempotencyKey, nil)))
	return counter{state, fmt.Sprintf("fallback %q doubt %q %x", c.Server, c.Tool.Name, asked)}
}

// writesOnSecondary counts the writes that the secondary may have taken. After
// the first, its tools stay with it, so that a read-back finds the write.
func (s *stage) writesOnSecondary(c *call.Call) counter {
	return counter{s.state, fmt.Sprintf("fallback %q moved to %q", c.Server, s.secondary.Name)}
}
