package replay

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/intent"
	"github.com/toolfault/toolfault/internal/proxy/stub"
)

// effects stands for a server's state: the sum of a hash for each write that it
// has taken. A sum doesn't depend on their order, and never grows.
type effects struct {
	state  stub.State
	server string
}

func (f effects) key(what string) string { return fmt.Sprintf("replay %q %s", f.server, what) }

func (f effects) sum() (uint64, error) { return stub.Add(f.state, f.key("effects"), 0) }

// take adds an entry's effect, if it has one, and returns the new sum. A repeat
// adds none if the tool is idempotent or the key has been seen.
func (f effects) take(r *Recording, e *entry, asked []byte) (uint64, error) {
	if !e.tool.Write || e.effect != call.Committed {
		return f.sum()
	}
	write := e.tool.Name + " " + r.masked(e.arguments, e.tool)
	once := intent.Key(asked, e.tool.IdempotencyKey)
	if e.tool.Idempotent {
		once = "idempotent"
	}
	if once != "" {
		if times, err := stub.Add(f.state, f.key("taken "+once+" "+write), 1); err != nil {
			return 0, err
		} else if times > 1 {
			return f.sum()
		}
	}
	hash := sha256.Sum256([]byte(write))
	return stub.Add(f.state, f.key("effects"), binary.LittleEndian.Uint64(hash[:]))
}

// exact keeps every value but the idempotency key, which no two runs share.
func exact(raw []byte, tool call.Tool) string {
	return intent.Fingerprint(raw, tool.IdempotencyKey, func(string, string) bool { return true })
}

func (r *Recording) masked(raw []byte, tool call.Tool) string {
	return intent.Fingerprint(raw, tool.IdempotencyKey, func(_, value string) bool { return r.given[value] })
}

// Unchanged reports, for each ledger of the recording, whether the run's servers
// stand as that one's did at its start or at its end. With no servers named, it
// is all of them.
func (r *Recording) Unchanged(state stub.State, servers ...string) (atStart bool, atEndOf []string, err error) {
	if len(servers) == 0 {
		servers = r.Servers()
	}
	now := map[string]uint64{}
	atStart = true
	for _, server := range servers {
		if now[server], err = (effects{state, server}).sum(); err != nil {
			return false, nil, err
		}
		atStart = atStart && now[server] == 0
	}
	for _, t := range r.takes {
		same := true
		for server, sum := range now {
			same = same && t.final[server] == sum
		}
		if same {
			atEndOf = append(atEndOf, t.path)
		}
	}
	return atStart, atEndOf, nil
}

// Path returns the first ledger of the recording.
func (r *Recording) Path() string { return r.takes[0].path }
