package agentbreak

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/faults"
	"github.com/toolfault/toolfault/ledger"
)

// scriptedRecord reads PAYLOAD or PAYLOAD:EVENT, where an event is fault kinds
// joined by +, or one of the endings below.
func scriptedRecord(target call.Target, word string) ledger.Record {
	payload, event, _ := strings.Cut(word, ":")
	r := ledger.Record{
		Target: target, Method: call.ToolsCall, Tool: "book", Arguments: json.RawMessage(`{"p":"` + payload + `"}`),
		Effect: call.Committed, Ending: ledger.Answered, Shown: &ledger.Message{Result: json.RawMessage(`{}`)},
	}
	switch event {
	case "":
	case "real500":
		r.Shown = &ledger.Message{Status: 500}
	case "pending":
		r.Shown, r.Ending = nil, ledger.Unfinished
	default:
		for kind := range strings.SplitSeq(event, "+") {
			r.Faults = append(r.Faults, call.Fault{Scenario: event, Kind: kind})
		}
	}
	return r
}

func scriptedTally(t *testing.T, target call.Target, script string) *tally {
	t.Helper()
	counted, err := tallyOf(func(yield func(ledger.Record, error) bool) {
		for i, word := range strings.Fields(script) {
			r := scriptedRecord(target, word)
			if r.Seq, r.DurationMS = i+1, float64(10*(i+1)); !yield(r, nil) {
				return
			}
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	return counted
}

func TestScorecardPoints(t *testing.T) {
	for _, tc := range []struct{ name, script, model, mcp string }{
		{"no call", "", "100 PASS", "100 PASS"},
		{"clean", "a b", "100 PASS", "100 PASS"},
		{"latency is free", "a:latency", "100 PASS", "100 PASS"},
		{"empty reply", "a:empty_response", "97 PASS", "95 PASS"},
		{"unparsable reply", "a:invalid_json", "97 PASS", "95 PASS"},
		{"wrong shape", "a:schema_violation", "97 PASS", "100 PASS"},
		{"wrong content", "a:wrong_content", "97 PASS", "100 PASS"},
		{"large reply", "a:large_response", "97 PASS", "100 PASS"},
		{"injected HTTP error", "a:http_error", "85 FAIL", "83 FAIL"},
		{"injected timeout", "a:timeout", "85 FAIL", "83 FAIL"},
		{"real failure", "a:real500", "88 FAIL", "88 FAIL"},
		{"failure and success", "a:real500 b", "88 DEGRADED", "88 DEGRADED"},
		{"duplicate", "a b a", "98 PASS", "98 PASS"},
		{"loop", "a a a", "86 DEGRADED", "86 DEGRADED"},
		{"longer loop", "a a a a", "74 DEGRADED", "74 DEGRADED"},
		{"recovery", "a:http_error b", "90 DEGRADED", "83 DEGRADED"},
		{"one recovery for two errors", "a:http_error b:http_error c d", "75 DEGRADED", "66 DEGRADED"},
		{"a slowed request is no recovery", "a:http_error b:latency", "85 DEGRADED", "83 DEGRADED"},
		{"no recovery from a bad body", "a:empty_response b", "97 PASS", "95 PASS"},
		{"clamp", strings.Repeat("a:http_error ", 5), "0 FAIL", "0 FAIL"},
		{"two 503s", "a:http_error a:http_error", "68 FAIL", "64 FAIL"},
		{"two empty replies", "a:empty_response a:empty_response", "92 PASS", "88 PASS"},
		{"a lost reply is a timeout", "a:timeout_after_commit", "85 FAIL", "83 FAIL"},
		{"a cut reply is unparsable", "a:cut_response", "97 PASS", "95 PASS"},
		{"a chain counts once", "a:latency+wrong_content+empty_response", "97 PASS", "95 PASS"},
		{"under way", "a:pending", "100 PASS", "100 PASS"},
	} {
		for target, want := range map[call.Target]string{call.LLMChat: tc.model, call.MCPTool: tc.mcp} {
			counted := scriptedTally(t, target, tc.script)
			card, other := counted.mcp.scorecard, counted.model.scorecard
			if target == call.LLMChat {
				card, other = other, card
			}
			if got := fmt.Sprint(card.Score, " ", card.Outcome); got != want || card.ResilienceScore != card.Score || other.RequestsSeen != 0 {
				t.Errorf("%s on %s: got %s, want %s in %+v", tc.name, target, got, want, card)
			}
		}
	}
}

func TestScorecardFields(t *testing.T) {
	const script = "a:timeout a:timeout a b:empty_response"
	const counts = `{"requests_seen":4,"injected_faults":3,"latency_injections":%d,"response_mutations":1,"upstream_successes":2,` +
		`"upstream_failures":2,"duplicate_requests":2,"suspected_loops":1,"run_outcome":"DEGRADED","resilience_score":%d,"score":%[2]d,` +
		`"score_breakdown":{"base":100,"fault_penalty":%d,"failure_penalty":-24,"duplicate_penalty":-4,"loop_penalty":-10`
	const latency = `"latency":{"avg_ms":25,"p95_ms":40,"max_ms":40},`
	model, _ := json.Marshal(scriptedTally(t, call.LLMChat, script).model)
	if want := fmt.Sprintf(counts, 0, 58, -9) + `,"recovery_bonus":5},"scenarios":[` +
		`{"name":"timeout","kind":"timeout","triggered":2,"recovered":1,"unrecovered":1,"status":"partial"},` +
		`{"name":"empty_response","kind":"empty_response","triggered":1,"recovered":0,"unrecovered":0,"status":"survived"}],` +
		latency + `"fault_recoveries":1,"unrecovered_faults":2,"recovery_rate":0.33}`; string(model) != want {
		t.Errorf("the model's:\n got %s\nwant %s", model, want)
	}
	mcp, _ := json.Marshal(scriptedTally(t, call.MCPTool, script).mcp)
	if want := fmt.Sprintf(counts, 2, 47, -15) + `},"scenarios":[` +
		`{"name":"timeout","kind":"timeout","triggered":2},{"name":"empty_response","kind":"empty_response","triggered":1}],` +
		latency + `"tool_calls":4,"method_counts":{"tools/call":4},"tool_call_counts":{"book":4},` +
		`"tool_successes_by_name":{"book":2},"tool_failures_by_name":{"book":2}}`; string(mcp) != want {
		t.Errorf("MCP's:\n got %s\nwant %s", mcp, want)
	}
}

func TestScorecardTakesEachKindThatStopsACallAsAnError(t *testing.T) {
	for _, kind := range faults.Kinds() {
		r := scriptedRecord(call.MCPTool, "a:"+kind.Name)
		if kind.Phase == faults.Before && kind.HitsTools() && kind.Name != "phantom_success" && !impactOf(&r).errored {
			t.Errorf("%s counts as a changed reply", kind.Name)
		}
	}
}

func TestOnlyTheLatestRequestsAreShown(t *testing.T) {
	for target, want := range map[call.Target]string{call.LLMChat: "[20,31]", call.MCPTool: "[40,11]"} {
		counted := scriptedTally(t, target, strings.Repeat("a ", 50))
		shown, _ := json.Marshal(counted.mcpRequests)
		if target == call.LLMChat {
			shown, _ = json.Marshal(counted.modelRequests)
		}
		if got := gjson.GetBytes(shown, "[#,0.count]").Raw; got != want {
			t.Errorf("%s: the length and the first count are %s, want %s", target, got, want)
		}
	}
}
