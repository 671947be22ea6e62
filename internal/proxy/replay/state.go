package replay

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/intent"
	"github.com/toolfault/toolfault/internal/runstate"
)

// serverState identifies a server's state by the sum of a hash of each write
// applied to it. A sum has a fixed size and doesn't depend on the writes' order.
type serverState struct {
	state  runstate.Store
	server string
}

func (s serverState) key(what string) string { return fmt.Sprintf("replay %q %s", s.server, what) }

func (s serverState) sum() (uint64, error) { return runstate.Add(s.state, s.key("effects"), 0) }

// apply adds an entry's effect, if it has one, and returns the new sum. A repeat
// adds none if the tool is idempotent or the key has been seen.
func (s serverState) apply(r *Recording, e *entry, asked []byte) (uint64, error) {
	if !e.tool.Write || e.effect != call.Committed {
		return s.sum()
	}
	write := e.tool.Name + " " + r.maskedFingerprint(e.arguments, e.tool)
	repeatKey := intent.Key(e.tool, asked)
	if e.tool.Idempotent {
		repeatKey = "idempotent"
	}
	if repeatKey != "" {
		if times, err := runstate.Add(s.state, s.key("taken "+repeatKey+" "+write), 1); err != nil {
			return 0, err
		} else if times > 1 {
			return s.sum()
		}
	}
	hash := sha256.Sum256([]byte(write))
	return runstate.Add(s.state, s.key("effects"), binary.LittleEndian.Uint64(hash[:]))
}

// exactFingerprint identifies arguments by every value but the idempotency key,
// which no two runs share.
func exactFingerprint(raw []byte, tool call.Tool) string {
	return intent.Fingerprint(tool, raw, func(string, string) bool { return true })
}

// maskedFingerprint also leaves out timestamps, and UUIDs that the agent made up.
func (r *Recording) maskedFingerprint(raw []byte, tool call.Tool) string {
	return intent.Fingerprint(tool, raw, func(_, value string) bool { return r.serverIDs[value] })
}

// Unchanged reports whether the named servers have had no write yet, and lists the
// recorded ledgers that ended with the same writes as they have had. With no
// servers named, it looks at all of them.
func (r *Recording) Unchanged(state runstate.Store, servers ...string) (atStart bool, atEndOf []string, err error) {
	if len(servers) == 0 {
		servers = r.Servers()
	}
	now := map[string]uint64{}
	atStart = true
	for _, server := range servers {
		if now[server], err = (serverState{state, server}).sum(); err != nil {
			return false, nil, err
		}
		atStart = atStart && now[server] == 0
	}
	for _, run := range r.runs {
		same := true
		for server, sum := range now {
			same = same && run.final[server] == sum
		}
		if same {
			atEndOf = append(atEndOf, run.path)
		}
	}
	return atStart, atEndOf, nil
}

// Path returns the first ledger of the recording.
func (r *Recording) Path() string { return r.runs[0].path }
