package agentbreak

import (
	"net/http"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/ledger"
)

// A treatment is what faults did to one call, in AgentBreak's terms.
type treatment struct {
	delayed bool
	// erred is an HTTP error or a timeout.
	erred bool
	// mutated is any change to a reply, and broken one that leaves it empty or unparsable.
	mutated, broken bool
}

// treatmentOf counts each of our kinds as the nearest of AgentBreak's.
func treatmentOf(r *ledger.Record) (t treatment) {
	for _, fault := range r.Faults {
		switch fault.Kind {
		case "latency":
			t.delayed = true
		case "timeout", "timeout_after_commit", "hang":
			// AgentBreak's MCP timeout is a wait and then an error, and counts as both.
			t.erred, t.delayed = true, t.delayed || r.Target != call.LLMChat
		case "http_error", "rate_limit", "network_error", "execution_error", "validation_error",
			"error_after_commit", "disconnect", "disconnect_after_commit":
			t.erred = true
		case "empty_response", "invalid_json", "cut_response":
			t.mutated, t.broken = true, true
		case "concurrent_write":
			// With no other writer's call to make, it refuses the agent's.
			t.erred, t.mutated = t.erred || r.Effect == call.NotRun, true
		default:
			t.mutated = true
		}
	}
	if t.erred {
		t.mutated, t.broken = false, false
	}
	return t
}

// outcomeOf reports neither for a call that is under way, or that the agent gave
// up before a server answered. A tool's own error is a success, as in AgentBreak.
func outcomeOf(r *ledger.Record, t treatment) (succeeded, failed bool) {
	reply := r.Shown
	if reply == nil {
		reply = r.Truth
	}
	switch {
	case t.erred, r.Ending == ledger.Dropped, r.Ending == ledger.Silent:
		return false, true
	case reply == nil:
		return false, false
	}
	garbled := reply.Raw != nil && !t.mutated && r.Target != call.LLMChat
	failed = reply.Status >= http.StatusBadRequest || reply.Error != nil || garbled
	return !failed, failed
}
