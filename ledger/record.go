package ledger

import (
	"bytes"
	"encoding/json"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// A Record is all that is known of one call.
type Record struct {
	V int `json:"v"`
	// Seq is the call's place in the run, from 1.
	Seq    int         `json:"seq"`
	Time   time.Time   `json:"time,omitzero"`
	Target call.Target `json:"target,omitempty"`
	Server string      `json:"server,omitempty"`
	Method string      `json:"method,omitempty"`
	// Tool is the name of a tool or prompt, or the URI of a resource.
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
	// Guard names the guard that made the call, if the agent didn't. Shown is then what the guard got.
	Guard string `json:"guard,omitempty"`
	// Write is nil only where a file of records doesn't say.
	Write *bool `json:"write,omitempty"`
	// DeclaredWrite is set for a write whose tool has the name of a read, so that no later guess undoes it.
	DeclaredWrite  bool   `json:"declared_write,omitempty"`
	Idempotent     bool   `json:"idempotent,omitempty"`
	IdempotencyKey string `json:"idempotency_key,omitempty"`
	ReadBack       string `json:"read_back,omitempty"`
	// Rules are what the config said of the tool when the call was made.
	Rules *call.Rules `json:"rules,omitempty"`

	Faults []call.Fault `json:"faults"`
	// Unfired are faults that were due but found nothing to act on.
	Unfired []call.Fault `json:"unfired,omitempty"`
	// Guards are the things that guards did to the call, in order.
	Guards []call.GuardAct `json:"guards,omitempty"`

	// Effect is the strongest effect among the agent's attempts, and Truth is the answer to the
	// attempt that had it.
	Effect   call.Effect `json:"effect"`
	Attempts []Attempt   `json:"attempts"`
	// Held is set while a fault has yet to send the call, and stays so if the shim is killed.
	Held bool `json:"held,omitempty"`
	// NoFailover says why a call that qualified for failover did not fail over.
	NoFailover string   `json:"no_failover,omitempty"`
	Truth      *Message `json:"truth"`
	Shown      *Message `json:"shown"`
	// Interim are answers that did not complete the call, such as task handles.
	Interim []Message     `json:"interim,omitempty"`
	Changes []call.Change `json:"changes"`

	// Replayed and Mocked say that no real server answered, and Miss that a
	// recording had no answer.
	Replayed bool `json:"replayed,omitempty"`
	Mocked   bool `json:"mocked,omitempty"`
	Miss     bool `json:"miss,omitempty"`

	Ending Ending `json:"ending,omitempty"`
	// DurationMS is how long the agent waited, and WaitedMS how much waiting
	// faults imposed.
	DurationMS float64 `json:"duration_ms"`
	WaitedMS   float64 `json:"waited_ms,omitempty"`

	// Lacks names what the trace that the call was imported from left out: "arguments", "result" or "inner_calls".
	Lacks []string `json:"lacks,omitempty"`
	// Said is an object with that trace's "prompt" and "answer". The last record of a file has it.
	Said json.RawMessage `json:"said,omitempty"`
}

// An Attempt is one delivery of a call to a server.
type Attempt struct {
	Server string      `json:"server"`
	Effect call.Effect `json:"effect"`
	// OtherWriter marks a call that a fault made in someone else's name. It has
	// no part in the record's Effect and Truth.
	OtherWriter bool `json:"other_writer,omitempty"`
	// Guard names the guard that made this try.
	Guard string `json:"guard,omitempty"`
	// Tool and Arguments are set where they differ from the agent's, and for another writer.
	Tool      string          `json:"tool,omitempty"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
	// Truth is set only where the call has several attempts, and for another writer.
	Truth *Message `json:"truth,omitempty"`
	// Error says why there is no answer.
	Error string `json:"error,omitempty"`
	// Late is set if the attempt settled after the agent had stopped waiting.
	Late bool `json:"late,omitempty"`
	// At is set for a call that a fault held back: when the attempt settled, or until then when it was sent.
	At time.Time `json:"at,omitzero"`
}

// A Message is a reply, without its envelope.
type Message struct {
	Result json.RawMessage `json:"result,omitempty"`
	Error  json.RawMessage `json:"error,omitempty"`
	// Raw is a body, perhaps an empty one, that isn't a JSON-RPC reply.
	Raw *string `json:"raw,omitempty"`
	// Status and RetryAfter are from an HTTP response of 300 or above.
	Status     int    `json:"status,omitempty"`
	RetryAfter string `json:"retry_after,omitempty"`
}

// Ending says how a call ended for the agent.
type Ending string

const (
	// Answered means that the agent was sent Shown.
	Answered Ending = "answered"
	// Silent means that the agent was sent nothing.
	Silent Ending = "silent"
	// Dropped means that the agent's connection was broken. Of a model's reply, Shown is what came before.
	Dropped Ending = "dropped"
	// Cancelled means that the agent gave up, after DurationMS.
	Cancelled Ending = "cancelled"
	// Unfinished means that the call is under way, or was when the shim died.
	Unfinished Ending = "unfinished"
	// Undelivered means that the agent was gone when its reply was written.
	Undelivered Ending = "undelivered"
)

// MarshalJSON writes lists as [] and never as null, and only valid UTF-8.
func (r Record) MarshalJSON() ([]byte, error) {
	type fields Record
	r.Faults, r.Attempts, r.Changes = orEmpty(r.Faults), orEmpty(r.Attempts), orEmpty(r.Changes)
	raw, err := rawjson.Marshal(fields(r))
	return bytes.ToValidUTF8(raw, []byte("\uFFFD")), err
}

func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
