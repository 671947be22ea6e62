package call

import (
	"encoding/json"
	"sync/atomic"
	"time"
)

// A Journal receives what stages do to one call, for the ledger. It is safe
// for concurrent use.
type Journal interface {
	Note(Note)
}

// A Note is one thing that happened to a call. Unset fields say nothing.
type Note struct {
	// Fired is a fault that took effect. A fault that acts before the reply
	// exists notes itself before it waits or sends.
	Fired *Fault
	// Unfired is a fault that was due but found nothing to act on.
	Unfired *Fault
	// Changes are values that a fault corrupted.
	Changes []Change
	// Waited is a pause that a fault imposed.
	Waited time.Duration
	// Interim is a message that answered the agent without completing the call:
	// a request for input, or a task handle.
	Interim []byte
	// Effect is what Interim says of the call's effect, as a task's status can. It
	// holds until the call has a final reply.
	Effect Effect
	// Tried is a call that failover sent toward one of its two servers. If a
	// fault stopped it on the way, the record still gets an attempt for it.
	Tried *Call
	// Held is true when a fault keeps the call, to send it after the agent has been
	// answered, and false once that is over.
	Held *bool
	// Guarded is something that a guard did to the call.
	Guarded *GuardAct
	// NoFailover is why a call that had reason to fail over did not.
	NoFailover string
	// Undelivered says that the reply could not be written to the agent.
	Undelivered bool

	// findOrigin asks the Journal that WithJournal set to store itself here.
	findOrigin *atomic.Pointer[origin]
}

// Fault names a fault and the scenario that caused it.
type Fault struct {
	Scenario string `json:"scenario"`
	Kind     string `json:"kind"`
}

// Change is one corrupted value. From and To are raw JSON. To is absent where
// the value was removed, and From where it was added.
type Change struct {
	Path string          `json:"path"`
	From json.RawMessage `json:"from,omitempty"`
	To   json.RawMessage `json:"to,omitempty"`
}
