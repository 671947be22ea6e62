// Package restart is what the fault agent_restart and the runner of a trial agree on. The
// fault leaves a write unanswered, and the runner, which finds it in the ledger, does the rest.
package restart

import "github.com/toolfault/toolfault/internal/runstate"

// Kind is the fault's name.
const Kind = "agent_restart"

const allowedKey = "the agent can be restarted"

// Allow tells the run's shims that someone will restart the agent.
func Allow(state runstate.Store) error { return runstate.Set(state, allowedKey, []byte("true")) }

// Allowed reports whether Allow was called.
func Allowed(state runstate.Store) bool { return len(runstate.Get(state, allowedKey)) > 0 }
