package call

import "net/http"

// A Reply is what comes back for a call.
type Reply struct {
	// Body is the answer as it goes on the wire: a JSON-RPC message, unless the
	// server or a fault broke it.
	Body []byte
	// Status and Header belong to the HTTP response that carried or should
	// carry the body. Status is 0 where HTTP has no part in it.
	Status int
	Header http.Header
	Ending Ending
	// Effect is what is known to have happened at the server. Faults that
	// replace a reply keep its Effect, and one that stops a call gives NotRun.
	Effect Effect
	// Err is set when the server gave no usable answer. Body is then the
	// shim's own error message, which no server sent.
	Err error
	// Altered is set when a fault made or changed the reply.
	Altered bool
	// Outage is set by a fault that stands for a server out of service, where
	// the reply has the form of an ordinary tool error and so can't show it.
	Outage bool
	// Source is set when no real server was asked.
	Source Source
}

// Source is what answered in a server's place.
type Source string

const (
	// Replayed means that the answer is from a recording.
	Replayed Source = "replayed"
	// Mocked means that it was made up from the tool's schema.
	Mocked Source = "mocked"
	// Missed means that a recording was asked, and had no answer.
	Missed Source = "miss"
)

// Ending says how a call ends for the agent.
type Ending int

const (
	// Answered means that the agent is sent the body, even an empty one.
	Answered Ending = iota
	// Silent means that the agent is sent nothing.
	Silent
	// Dropped means that the agent's connection breaks.
	Dropped
)

// Effect is what a call did at a server.
type Effect string

const (
	// NotRun means that the call never reached a server.
	NotRun Effect = "not_run"
	// Committed means that a server answered with success.
	Committed Effect = "committed"
	// Failed means that a server refused, or reported the tool's own error.
	Failed Effect = "failed"
	// Unknown means that the call was sent and nothing says how it ended.
	Unknown Effect = "unknown"
)
