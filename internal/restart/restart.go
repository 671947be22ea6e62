// Package restart is what the fault agent_restart and the runner of a trial agree on. The
// fault leaves a write unanswered, and the runner, which finds it in the ledger, does the rest.
package restart

// Kind is the fault's name.
const Kind = "agent_restart"

const allowedKey = "the agent can be restarted"

// State holds small values for all processes of a run.
type State interface {
	Update(key string, change func(old []byte) []byte) ([]byte, error)
}

// Allow tells the run's shims that someone will restart the agent.
func Allow(state State) error {
	_, err := state.Update(allowedKey, func([]byte) []byte { return []byte("true") })
	return err
}

// Allowed reports whether Allow was called.
func Allowed(state State) bool {
	value, _ := state.Update(allowedKey, func(old []byte) []byte { return old })
	return len(value) > 0
}
