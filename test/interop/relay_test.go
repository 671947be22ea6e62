package interop

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/testkit"
)

// everythingOn starts or names server-everything on one of its three transports.
func everythingOn(t *testing.T, transport string) server {
	t.Helper()
	switch transport {
	case "streamableHttp":
		return server{URL: everythingOverHTTP(t, transport) + "/mcp"}
	case "sse":
		return server{URL: everythingOverHTTP(t, transport) + "/sse"}
	}
	return server{Command: npmProgram(t, "server-everything", transport)}
}

func TestClientsSeeNoDifferenceWithoutFaults(t *testing.T) {
	t.Parallel()
	succeeding := []request{
		toolCall("echo", object{"message": "h\u00e9llo \U0001F30D <&> \"quoted\"\nsecond line\u2028"}),
		toolCall("echo", object{"message": strings.Repeat("a long message ", 6000)}),
		toolCall("get-sum", object{"a": 0.1, "b": 0.2}),
		toolCall("get-structured-content", object{"location": "Chicago"}),
		toolCall("get-tiny-image", object{}),
		toolCall("get-annotated-message", object{"messageType": "error", "includeImage": true}),
		{"resources/read", params{URI: "demo://resource/static/document/architecture.md"}},
		{"prompts/get", params{Name: "args-prompt", Arguments: object{"city": "Lisbon"}}},
	}
	calls := slices.Concat(succeeding, []request{
		toolCall("get-sum", object{"a": "one"}),
		toolCall("no-such-tool", object{}),
		{"prompts/get", params{Name: "no-such-prompt"}},
	})
	eachClient(t, func(t *testing.T, c client) {
		direct := c.run(t, everythingOn(t, "stdio"), calls)
		for i, o := range direct.Outcomes {
			if o.failed() != (i >= len(succeeding)) {
				t.Fatalf("without toolfault, call %d gave %.300s", i+1, o)
			}
		}
		// A client meets only the front, so one upstream each puts every client and every upstream on both fronts.
		upstream := everythingOn(t, map[client]string{sdk1: "streamableHttp", client2: "sse", pythonClient: "stdio"}[c])
		eachFront(t, func(t *testing.T, through front) { checkInvisible(t, c, through, upstream, calls, direct) })
	})
}

func TestNewestRevisionIsNegotiatedThroughTheShim(t *testing.T) {
	t.Parallel()
	node(t)
	calls := []request{
		toolCall("test_simple_text", object{}),
		toolCall("test_error_handling", object{}),
		toolCall("test_x_mcp_header", object{"region": "s\u00e3o paulo", "level": 3}),
		{"resources/read", params{URI: "test://static-text"}},
		{"prompts/get", params{Name: "test_simple_prompt"}},
	}
	for transport, upstream := range map[string]server{
		"stdio": {Command: []string{reference(t)}},
		"http":  {URL: referenceOverHTTP(t, true)},
	} {
		t.Run(transport, func(t *testing.T) {
			direct := client2.run(t, upstream, calls)
			// Only under 2026-07-28 does each result name its server.
			if !strings.Contains(direct.Outcomes[0].String(), "io.modelcontextprotocol/serverInfo") || direct.Outcomes[2].failed() {
				t.Fatalf("without toolfault, the client did not get the results of 2026-07-28: %s", direct.Outcomes)
			}
			eachFront(t, func(t *testing.T, through front) { checkInvisible(t, client2, through, upstream, calls, direct) })
		})
	}
}

// checkInvisible checks that c gets through toolfault what it got directly, and
// that the ledger has each call.
func checkInvisible(t *testing.T, c client, through front, upstream server, calls []request, direct report) {
	t.Helper()
	runDir := t.TempDir()
	relayed := c.run(t, through(t, upstream, "--run-dir", runDir), calls)
	if !reflect.DeepEqual(relayed.Tools, direct.Tools) {
		t.Errorf("tools differ:\nrelayed %.2000s\ndirect  %.2000s", marshal(t, relayed.Tools), marshal(t, direct.Tools))
	}
	records := testkit.Log(t, runDir)
	if len(records) != len(calls) {
		t.Fatalf("the ledger has %d records of %d calls", len(records), len(calls))
	}
	for i, record := range records {
		if got, want := relayed.Outcomes[i].String(), direct.Outcomes[i].String(); got != want {
			t.Errorf("call %d:\nrelayed %.500s\ndirect  %.500s", i+1, got, want)
		}
		want := call.Committed
		if direct.Outcomes[i].failed() {
			want = call.Failed
		}
		if record.Method != calls[i].Method || record.Effect != want || len(record.Faults) > 0 {
			t.Errorf("call %d is recorded as %s, %s, faults %v; want %s, %s, none",
				i+1, record.Method, record.Effect, record.Faults, calls[i].Method, want)
		}
		if record.Truth == nil || record.Shown.String() != record.Truth.String() {
			t.Errorf("call %d:\nshown %.500s\ntruth %.500s", i+1, record.Shown, record.Truth)
		}
	}
}

// An injected error must reach the agent as a tool's error, though it has no
// structuredContent, while a damaged result must trip the SDK's validation.
func TestClientsValidateFaultedResults(t *testing.T) {
	t.Parallel()
	calls := []request{toolCall("get-structured-content", object{"location": "Chicago"})}
	eachClient(t, func(t *testing.T, c client) {
		upstream := everythingOn(t, "stdio")
		got := c.run(t, wrap(t, upstream, "--fault", "execution_error"), calls).Outcomes[0]
		if !gjson.GetBytes(got.Result, "isError").Bool() {
			t.Errorf("execution_error gave %s, want a result with isError", got)
		}
		got = c.run(t, wrap(t, upstream, "--fault", "remove_fields", "--seed", "1"), calls).Outcomes[0]
		if got.Error == nil || !strings.Contains(got.Error.Message, "required") {
			t.Errorf("remove_fields gave %s, want the SDK to miss a required field", got)
		}
	})
}
