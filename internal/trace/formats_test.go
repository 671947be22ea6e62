package trace

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// otlpSpan writes a span that lasts a second. Pairs are the keys and texts of its attributes.
func otlpSpan(trace string, id, parent, kind, second int, name string, pairs ...string) string {
	var list []string
	for pair := range slices.Chunk(pairs, 2) {
		list = append(list, fmt.Sprintf(`{"key":%q,"value":{"stringValue":%q}}`, pair[0], pair[1]))
	}
	const form = `{"resourceSpans":[{"scopeSpans":[{"spans":[{"traceId":%q,"spanId":"%d","parentSpanId":"%d","kind":%d,"name":%q,` +
		`"startTimeUnixNano":"%d000000000","endTimeUnixNano":%d000000000,"attributes":[%s]}]}]}]}` + "\n"
	return fmt.Sprintf(form, trace, id, parent, kind, name, 1772532000+second, 1772532001+second, strings.Join(list, ","))
}

const internalKind, serverKind, clientKind = 1, 2, 3

func TestMCPSpansAlone(t *testing.T) {
	const method = "mcp.method.name"
	checkCalls(t, otlpSpan("a", 1, 0, clientKind, 0, "tools/list", method, "tools/list")+
		otlpSpan("b", 1, 0, clientKind, 2, "tools/call pay", method, "tools/call", "error.type", "-32602", argumentsKey, `{"n":1}`)+
		otlpSpan("c", 1, 0, clientKind, 4, "tools/call pay", method, "tools/call", "error.type", "-32603", argumentsKey, `{"n":2}`)+
		otlpSpan("d", 1, 0, clientKind, 6, "tools/call pay", method, "tools/call")+
		otlpSpan("lost", 1, 0, serverKind, 6, "tools/call pay", method, "tools/call", argumentsKey, `{"n":3}`)+
		otlpSpan("lost", 2, 1, clientKind, 6, "tools/call audit", method, "tools/call")+
		otlpSpan("e", 1, 0, clientKind, 8, "resources/read", method, "resources/read", "mcp.resource.uri", "file:///a")+
		otlpSpan("f", 1, 0, clientKind, 10, "tools/call pay", method, "tools/call", "error.type", "tool_error"),
		`pay {"n":1} write failed {"code":-32602,"message":""}`, `pay {"n":2} write unknown {"code":-32603,"message":""}`,
		`pay {"n":3} write committed {"content":[]} result`, `file:///a read committed {"content":[]} result`, `pay write failed tool_error arguments`)
}

func TestAFrameworksOwnRetryIsACall(t *testing.T) {
	checkCalls(t, otlpSpan("a", 1, 0, internalKind, 0, "execute_tool bank_pay", argumentsKey, `{"n":1}`, "gen_ai.tool.call.result", "paid")+
		otlpSpan("a", 2, 1, clientKind, 0, "tools/call pay", "mcp.method.name", "tools/call", "error.type", "timeout")+
		otlpSpan("a", 3, 1, clientKind, 1, "tools/call pay", "mcp.method.name", "tools/call"),
		`pay {"n":1} write unknown timeout`, `pay {"n":1} write committed paid`)
}

func TestCallsInAModelsMessages(t *testing.T) {
	const (
		asked = `{"role":"user","parts":[{"type":"text","content":"Pay."}]}`
		pays  = `{"role":"assistant","parts":[{"type":"tool_call","id":"1","name":"pay","arguments":{"n":1}}]}`
		paid  = `{"role":"tool","parts":[{"type":"tool_call_response","id":"1","response":{"ref":"R1"}}]}`
		says  = `{"role":"assistant","parts":[{"type":"reasoning","content":"Hm."},{"type":"text","content":"Paid."}]}`
	)
	chats := func(second string) string {
		return otlpSpan("a", 1, 0, clientKind, 0, "chat gpt-5", "gen_ai.input.messages", "["+asked+"]", "gen_ai.output.messages", "["+pays+"]") +
			otlpSpan(second, 3, 0, clientKind, 4, "chat gpt-5", "gen_ai.input.messages", "["+asked+","+pays+","+paid+"]", "gen_ai.output.messages", "["+says+"]")
	}
	for name, text := range map[string]string{
		"no span for the tool":   chats("a"),
		"a span with no content": chats("a") + otlpSpan("a", 2, 0, internalKind, 2, "execute_tool pay"),
		"a trace for each span":  chats("c") + otlpSpan("b", 2, 0, internalKind, 2, "execute_tool pay", "gen_ai.tool.call.id", "1"),
	} {
		t.Run(name, func(t *testing.T) {
			if said := checkCalls(t, text, `pay {"n":1} write committed {"ref":"R1"}`); said.Prompt != "Pay." || said.Answer != "Paid." {
				t.Errorf("said: %+v", said)
			}
		})
	}
}

func TestASpanFromTheConsole(t *testing.T) {
	checkCalls(t, `{"name":"execute_tool pay","context":{"trace_id":"0x1","span_id":"0x2"},"parent_id":null,"start_time":"2026-03-03T10:00:00.000000Z",
		"status":{"status_code":"ERROR","description":"slow"},"attributes":{"error.type":"httpx.ReadTimeout"},
		"events":[{"name":"gen_ai.tool.message","attributes":{"content":"{\"n\": 1}"}}]}`, `pay {"n":1} write unknown httpx.ReadTimeout: slow`)
}

func TestWhatARCKnowsBeyondTheReply(t *testing.T) {
	said := checkCalls(t, `{"trace_id":"t","outcome":{"status":"agent_error"},"effects":[{"step_id":0}],"steps":[
		{"step_id":0,"kind":"tool_call","request":{"tool":"pay","args":{},"idempotency_key":"k1"},"response":{"status":"timeout"}},
		{"step_id":1,"kind":"tool_call","request":{"tool":"policy","args_ref":"sha256:1","mutating":false},"response":{"status":"ok","body_ref":"sha256:2"}}]}`,
		`pay {"idempotency_key":"k1"} write committed timeout`, `policy read committed {"content":[]} arguments result`)
	if said.Crash == "" {
		t.Error("the agent's error is lost")
	}
}

func TestClaudeCodesOwnTools(t *testing.T) {
	var log strings.Builder
	for i, c := range [][3]string{
		{"Read", `{"file_path":"a"}`, `"content":"Error: timed out"`},
		{"Bash", `{"command":"git commit -m a && git push"}`, `"is_error":true,"content":"Exit code 1"`},
		{"Bash", `{"command":"rm a"}`, `"is_error":true,"content":"Exit code 1"`},
		{"Write", `{}`, `"is_error":true,"content":"The user doesn't want to proceed."`},
		{"Task", `{}`, `"content":"Done."`},
	} {
		const line = `{"type":%q,"uuid":"%[1]s%d","sessionId":"s","isSidechain":%t,"message":{"role":%[1]q,"content":[{%[4]s}]}}` + "\n"
		fmt.Fprintf(&log, line, "assistant", i, i == 2, fmt.Sprintf(`"type":"tool_use","id":"%d","name":%q,"input":%s`, i, c[0], c[1]))
		fmt.Fprintf(&log, line, "user", i, i == 2, fmt.Sprintf(`"type":"tool_result","tool_use_id":"%d",%s`, i, c[2]))
	}
	checkCalls(t, log.String()+log.String(),
		`claude-code/Read {"file_path":"a"} read committed Error: timed out`,
		`claude-code/Bash {"command":"git commit -m a && git push"} write unknown Exit code 1`,
		`claude-code/Bash {"command":"rm a"} write failed Exit code 1`,
		`claude-code/Write {} write not_run The user doesn't want to proceed.`,
		`claude-code/Task {} write committed Done. inner_calls`)
}

func TestCodexsOwnTools(t *testing.T) {
	var log strings.Builder
	for i, c := range [][3]string{
		{"exec_command", `{"cmd":"rm a"}`, "Wall time: 1 seconds\nProcess exited with code 1\nOutput:\n"},
		{"shell_command", `{"command":"cat log"}`, "Exit code: 0\nOutput:\nError: timed out"},
		{"shell", `{"command":["rm","a"]}`, `{"output":"command timed out","metadata":{"exit_code":124}}`},
		{"bank__pay", `{}`, "aborted by user after 3.0s"},
	} {
		fmt.Fprintf(&log, `{"type":"response_item","payload":{"type":"function_call","call_id":"%d","name":%q,"arguments":%q}}`+"\n", i, c[0], c[1])
		fmt.Fprintf(&log, `{"type":"response_item","payload":{"type":"function_call_output","call_id":"%d","output":%q}}`+"\n", i, c[2])
	}
	checkCalls(t, log.String(),
		`codex/exec_command {"cmd":"rm a"} write failed Wall time: 1 seconds Process exited with code 1 Output:`,
		`codex/shell_command {"command":"cat log"} read committed Exit code: 0 Output: Error: timed out`,
		`codex/shell {"command":["rm","a"]} write unknown {"output":"command timed out","metadata":{"exit_code":124}}`,
		`bank/pay {} write unknown aborted by user after 3.0s`)

	const event = `{"type":"item.%s","item":{"id":"item_0","type":"mcp_tool_call","server":"bank","tool":"pay","arguments":{},"status":%s}}` + "\n"
	started := fmt.Sprintf(event, "started", `"in_progress"`)
	checkCalls(t, started+fmt.Sprintf(event, "completed", `"failed","error":{"message":"No funds"}`)+started,
		`bank/pay {} write failed No funds`, `bank/pay {} write unknown`)
}
