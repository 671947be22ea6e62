package replay

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/call"
)

// A request expects the raw JSON want at path in its reply.
type request struct{ method, params, path, want string }

func checkRequests(t *testing.T, recording *Recording, requests ...request) {
	t.Helper()
	stage := play(recording, nil)
	for _, r := range requests {
		body := fmt.Appendf(nil, `{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}`, r.method, r.params)
		reply := stage.RoundTrip(t.Context(), &call.Call{Method: r.method, ID: []byte("1"), Body: body})
		if got := gjson.GetBytes(reply.Body, r.path).Raw; got != r.want {
			t.Errorf("%s %s: %s is %s, want %s", r.method, r.params, r.path, got, r.want)
		}
	}
}

type observation struct{ method, params, result string }

func loadObserved(t *testing.T, observations ...observation) *Recording {
	t.Helper()
	run := openRun(t, t.TempDir())
	for _, o := range observations {
		if err := run.Observe("shop", o.method, []byte(o.params), fmt.Appendf(nil, `{"jsonrpc":"2.0","id":1,"result":%s}`, o.result)); err != nil {
			t.Fatal(err)
		}
	}
	return must(Load(run.Dir(), "", ""))
}

func TestTheHandshakeAndListsAreAsRecorded(t *testing.T) {
	const hello = `{"protocolVersion":"2025-06-18","capabilities":{"tools":{},"prompts":{}},"serverInfo":{"name":"Shop","version":"3"}}`
	recording := loadObserved(t,
		observation{"initialize", `{}`, hello},
		observation{"tools/list", `{}`, `{"tools":[{"name":"find"}],"nextCursor":"2"}`},
		observation{"tools/list", `{"cursor":"2"}`, `{"tools":[{"name":"add"}]}`},
	)
	checkRequests(t, recording,
		request{"initialize", `{"protocolVersion":"2025-11-25"}`, "result", hello},
		request{"initialize", `{"protocolVersion":"2025-03-26"}`, "result.protocolVersion", `"2025-03-26"`},
		request{"initialize", `{"protocolVersion":"2025-03-26"}`, "result.serverInfo.name", `"Shop"`},
		request{"server/discover", `{}`, "error.code", "-32601"},
		request{"ping", `{}`, "result", "{}"},
		request{"tools/list", `{}`, "result.tools.#.name", `["find"]`},
		request{"tools/list", `{"cursor":"2"}`, "result.tools.#.name", `["add"]`},
		request{"prompts/list", `{}`, "error.message", `"toolfault: replay miss: the recording has no prompts/list"`},
		request{"resources/list", `{}`, "error.message", `"Method not found"`},
	)
}

func TestAStatelessRecordingAnswersInitialize(t *testing.T) {
	recording := loadObserved(t, observation{"server/discover", `{}`, `{"capabilities":{"resources":{}},"instructions":"Be brief."}`})
	checkRequests(t, recording,
		request{"initialize", `{"protocolVersion":"2025-06-18"}`, "result.capabilities", `{"resources":{}}`},
		request{"initialize", `{"protocolVersion":"2025-06-18"}`, "result.instructions", `"Be brief."`},
	)
}

func TestAToolThatNeverAnsweredIsListedWithItsArguments(t *testing.T) {
	path := filepath.Join(t.TempDir(), "calls.jsonl")
	records := `{"server":"shop","tool":"add","arguments":{"n":1,"id":7},"effect":"failed","shown":{"error":{"code":-32602,"message":"No"}}}
		{"server":"shop","tool":"add","arguments":{"id":"7"},"effect":"unknown","shown":null}
		{"tool":"pay","effect":"unknown","shown":null}`
	if err := os.WriteFile(path, []byte(records), 0o600); err != nil {
		t.Fatal(err)
	}
	recording := must(Load(path, "", ""))
	checkRequests(t, recording, request{"tools/list", `{}`, "result.tools.#.inputSchema.properties", `[{"n":{"type":"number"},"id":{}}]`})
	if server, err := recording.Choose(Unnamed); server != "" || err != nil {
		t.Errorf("the server with no name is %q, %v", server, err)
	}
}

func TestWithNoListTheCalledToolsAreListed(t *testing.T) {
	recording := load(t,
		record{tool: "get_order"}, record{tool: "get_order"},
		record{tool: "get_ticket", write: true},
		record{tool: "update_order", write: true, idempotent: true},
		record{server: "bank", tool: "get_balance"},
	)
	checkRequests(t, recording,
		request{"initialize", `{}`, "result.serverInfo", `{"name":"shop","version":"unknown"}`},
		request{"tools/list", `{}`, "result.tools.#.name", `["get_order","get_ticket","update_order"]`},
		request{"tools/list", `{}`, "result.tools.0.annotations", ""},
		request{"tools/list", `{}`, "result.tools.1.annotations", `{"readOnlyHint":false}`},
		request{"tools/list", `{}`, "result.tools.2.annotations", `{"idempotentHint":true}`},
	)
}
