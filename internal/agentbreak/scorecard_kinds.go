package agentbreak

import (
	"net/http"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/ledger"
)

// A faultImpact is what faults did to one call, in AgentBreak's terms.
type faultImpact struct {
	delayed bool
	// errored is an HTTP error or a timeout.
	errored bool
	// mutated is any change to a reply, and broken one that leaves it empty or unparsable.
	mutated, broken bool
}

// impactOf counts each of our kinds as the nearest of AgentBreak's.
func impactOf(r *ledger.Record) (t faultImpact) {
	for _, fault := range r.Faults {
		switch fault.Kind {
		case "latency":
			t.delayed = true
		case "timeout", "timeout_after_commit", "late_commit", "hang":
			// AgentBreak's MCP timeout is a wait and then an error, and counts as both.
			t.errored, t.delayed = true, t.delayed || r.Target != call.LLMChat
		case "http_error", "rate_limit", "network_error", "execution_error", "validation_error", "error_in_success",
			"error_after_commit", "disconnect", "disconnect_after_commit",
			"session_expired", "token_expired", "tool_removed", "tool_changed", "agent_restart":
			t.errored = true
		case "empty_response", "invalid_json", "cut_response":
			t.mutated, t.broken = true, true
		case "concurrent_write":
			// Without a call option, this fault refuses the agent's call.
			t.errored, t.mutated = t.errored || r.Effect == call.NotRun, true
		default:
			t.mutated = true
		}
	}
	if t.errored {
		t.mutated, t.broken = false, false
	}
	return t
}

// outcomeOf returns false for both if the call is under way, or the agent gave up before a server
// answered. A tool's own error is a success, as in AgentBreak.
func outcomeOf(r *ledger.Record, t faultImpact) (succeeded, failed bool) {
	reply := r.Shown
	if reply == nil {
		reply = r.Truth
	}
	switch {
	case t.errored, r.Ending == ledger.Dropped, r.Ending == ledger.Silent:
		return false, true
	case reply == nil:
		return false, false
	}
	garbled := reply.Raw != nil && !t.mutated && r.Target != call.LLMChat
	failed = reply.Status >= http.StatusBadRequest || reply.Error != nil || garbled
	return !failed, failed
}
