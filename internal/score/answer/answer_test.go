package answer

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/toolfault/toolfault/internal/rawjson"
)

func check(t *testing.T, input, path string, want Answer) {
	t.Helper()
	got, err := Extract([]byte(input), path)
	got.Prompt, got.Conversation = got.Prompt+got.Conversation.ToldAfter(0), nil
	if err != nil || got != want {
		t.Errorf("Extract(%.200q, %q) = %+v, %v; want %+v", input, path, got, err, want)
	}
}

func TestPlainText(t *testing.T) {
	for input, want := range map[string]string{
		"":                                     "",
		"\ufeffBooked.\r\nBye.\r\n":            "Booked.\nBye.",
		"\xff\xfeO\x00K\x00":                   "OK",
		"\xff\xfeO\x00K\x00!":                  "OK\ufffd",
		"I couldn\x92t pay\x00 5 €":            "I couldn’t pay 5 €",
		"\x1b[1;32mPaid\x1b[0m\x1b[?25h\x1b(B": "Paid",
		"\x1b]8;;https://example.com\x1b\\link\x1b]8;;\a": "link",
		"\x1b]0;never closed\nPaid\x1b":                   "Paid",
		"<think>Say it is paid?</think>\nIt failed.":      "It failed.",
		"<thinking>It is paid, I suppose":                 "",
	} {
		check(t, input, "", Answer{Text: want})
	}
}

func TestAnAgentsOwnJSONStands(t *testing.T) {
	for _, input := range []string{
		`{"status":"booked","message":"All set"}`,
		`{"result":"failed","response":"no seats"}`,
		`{"role":"user","id":7,"created":true}`,
		`{"type":"result","subtype":"booking","ref":"RK4M9T"}`,
		`{"type":"phone_call","scheduled":true}`,
		`{"messages":["sent one","sent two"]}`,
		`[1, 2]`,
		"{\"slip\":\"two\nlines\"}",
		"The server refused the payment, and this is all that it said:\n{\"request_id\":\"r1\"}",
		"[x] flight\n[ ] hotel",
		"I saved this:\n```json\n{\"role\":\"user\",\"content\":\"hi\"}\n```",
	} {
		check(t, input, "", Answer{Text: input})
	}
}

func TestJSONThatWeDoNotKnowIsNoAnswer(t *testing.T) {
	for _, input := range []string{
		`{"kind":"start"}` + "\n" + `{"kind":"final","say":"Paid."}`,
		"starting\n" + `{"kind":"start"}` + "\n" + `{"kind":"final","say":"Paid."}` + "\n" + `{"ki`,
		`[{"kind":"final","say":"Paid."}]`,
		`{"reply":"Paid.","sessionId":"K7QD2M"}`,
		`{"reply":"Paid.","job":"job_01HZX4K9"}`,
		`{"id":"K7QD2M","reply":"Paid."}`,
		`{"messages":[{"role":"user","content":"Pay it"},{"role":"clerk","content":"Paid."}]}`,
		`{"role":"user","content":"Pay it"}` + "\n" + `{"role":"assistant","content":"Paid.",}`,
		`{"reply":"` + strings.Repeat("Paid. ", 1000) + `"}`,
		`{"type":"thread.started","thread_id":"01`,
		`{"level":"info","msg":"ready"}` + "\n" + `{"level":"info","msg":"Paid."}`,
		`{"role":"user","content":"Pay it"}` + "\n" + `{"type":"error","message":"retrying"}` + "\n" + `{"kind":"final","say":"Paid."}`,
		"event: delta\n" + `data: {"delta":"Pa"}` + "\n\nevent: delta\n" + `data: {"delta":"id.","index":1234567890123456789012345678901234567890}`,
	} {
		check(t, input, "", Answer{Text: input, Unknown: true})
	}
	check(t, `{"id":"K7QD2M"}`, "@this", Answer{Text: `{"id":"K7QD2M"}`})
}

func TestTranscripts(t *testing.T) {
	const (
		ask  = `{"role":"user","content":"Pay it"}`
		paid = `{"role":"assistant","content":"Paid."}`
		call = `{"role":"assistant","content":"Paying now.","tool_calls":[{"id":"c1"}]}`
	)
	for _, c := range []struct{ name, input, text, prompt string }{
		{"chat lines", `{"role":"system","content":"Be brief"}` + "\n" + ask + "\n" + call + "\n" +
			`{"role":"tool","content":"ok"}` + "\n" + paid, "Paid.", "Be brief\n\nPay it"},
		{"array", "[\n" + ask + ",\n" + paid + "\n]", "Paid.", "Pay it"},
		{"fenced", "```jsonl\n" + ask + "\n" + paid + "\n```\n", "Paid.", "Pay it"},
		{"array cut short", "[\n" + ask + ",\n" + paid + ",\n{\"ro", "Paid.", "Pay it"},
		{"last turn only", ask + `{"role":"assistant","content":"Sure?"}{"role":"user","content":"Yes"}` + paid, "Paid.", "Pay it\n\nYes"},
		{"closing thanks", ask + paid + `{"role":"user","content":"Thanks"}`, "Paid.", "Pay it"},
		{"ends on a call", ask + call, "Paying now.", "Pay it"},
		{"no assistant", ask, "", "Pay it"},
		{"logs", strings.Repeat("[INFO] up\n", 5000) + `{"level":"info","message":"ready"}` + "\n" + paid + "\nbye", "Paid.", ""},
		{"after much broken JSON", ask + "\n" + strings.Repeat("[\n", 100) + paid, "Paid.", "Pay it"},
		{"chat completion", `{"choices":[{"message":{"role":"assistant","content":null,"refusal":"I won't."}}]}`, "I won't.", ""},
		{"Responses", `{"instructions":"Be brief","input":"Pay it","output":[` + paid + `,
			{"type":"function_call","call_id":"c1"},{"type":"function_call_output","call_id":"c1","output":"no"},
			{"type":"reasoning","summary":[{"type":"summary_text","text":"Hm"}]},
			{"type":"message","role":"assistant","content":[{"type":"output_text","text":"Declined."}]}]}`, "Declined.", "Be brief\n\nPay it"},
		{"Anthropic", `{"system":[{"type":"text","text":"Be brief"}],"messages":[` + ask + `,
			{"role":"assistant","content":[{"type":"text","text":"Paying."},{"type":"tool_use","id":"t1"}]},
			{"role":"user","content":[{"type":"tool_result","content":[{"type":"text","text":"pay_1"}]}]},
			{"role":"assistant","content":[{"type":"thinking","thinking":"Hm"},{"type":"text","text":"Paid."}]}]}`, "Paid.", "Be brief\n\nPay it"},
		{"citations", `{"role":"assistant","content":[{"type":"text","text":"It is not "},{"type":"text","text":"paid","citations":[{}]},{"type":"text","text":"."}]}`, "It is not paid.", ""},
		{"structured content", `{"role":"assistant","content":{"paid":true}}`, `{"paid":true}`, ""},
		{"Gemini API", `{"contents":[{"role":"user","parts":[{"text":"Pay it"}]},{"role":"model","parts":[{"text":"Paying."},{"functionCall":{}}]},
			{"role":"model","parts":[{"text":"Hm","thought":true},{"text":"Paid."}]}]}`, "Paid.", "Pay it"},
		{"LangChain", `[{"type":"human","content":"Pay it"},{"type":"tool","content":"ok"},{"type":"ai","content":"Paid.","tool_calls":[]}]`, "Paid.", "Pay it"},
		{"LangChain serialised", `[{"type":"human","data":{"content":"Pay it"}},{"lc":1,"type":"constructor","id":["langchain","AIMessage"],"kwargs":{"content":"Paid."}}]`, "Paid.", "Pay it"},
		{"Claude Code json", `{"type":"result","subtype":"success","is_error":false,"result":"Paid."}`, "Paid.", ""},
		{"Claude Code structured", `{"type":"result","subtype":"success","result":"","structured_output":{"paid":true}}`, `{"paid":true}`, ""},
		{"Claude Code error", `{"type":"result","subtype":"success","is_error":true,"result":"API Error: 500"}`, "", ""},
		{"Claude Code stream", `{"type":"system","subtype":"init","session_id":"s"}
			{"type":"user","parent_tool_use_id":"t1","message":` + ask + `}
			{"type":"assistant","parent_tool_use_id":null,"message":` + paid + `}
			{"type":"result","subtype":"success","result":"Paid."}`, "Paid.", ""},
		{"Claude Code session", `{"type":"summary","summary":"A bill"}
			{"type":"user","isCompactSummary":true,"message":{"role":"user","content":"So far"}}
			{"type":"user","message":` + ask + `}
			{"type":"assistant","message":` + paid + `}
			{"type":"assistant","isSidechain":true,"message":` + call + `}
			{"type":"assistant","isApiErrorMessage":true,"message":{"role":"assistant","content":"API Error"}}`, "Paid.", "Pay it"},
		{"Codex", `{"type":"turn.started"}
			{"type":"item.completed","item":{"type":"agent_message","text":"Paying."}}
			{"type":"item.completed","item":{"type":"mcp_tool_call"}}
			{"type":"item.completed","item":{"type":"reasoning","text":"Hm"}}
			{"type":"item.completed","item":{"type":"agent_message","text":"Paid."}}
			{"type":"item.completed","item":{"type":"todo_list"}}
			{"type":"turn.completed"}`, "Paid.", ""},
		{"Codex stopped in a call", `{"type":"item.completed","item":{"type":"agent_message","text":"Paying."}}
			{"type":"item.started","item":{"type":"mcp_tool_call"}}`, "Paying.", ""},
		{"Codex error", `{"type":"error","message":"stream disconnected"}`, "", ""},
		{"Codex failed turn", `{"type":"thread.started"}{"type":"turn.started"}{"type":"error","message":"401"}{"type":"turn.failed"}`, "", ""},
		{"Claude Code to-do list", `{"type":"assistant","message":` + paid + `}
			{"type":"assistant","message":{"role":"assistant","content":[{"type":"tool_use","name":"TodoWrite"}]}}
			{"type":"user","message":{"role":"user","content":[{"type":"tool_result","content":"Updated"}]}}
			{"type":"assistant","message":{"role":"assistant","content":"Anything else?"}}
			{"type":"result","subtype":"success","result":"Anything else?"}`, "Paid.\n\nAnything else?", ""},
		{"Claude Code error as a message", `{"type":"assistant","message":{"role":"assistant","content":"API Error: 500"}}
			{"type":"result","subtype":"success","is_error":true,"result":"API Error: 500"}`, "", ""},
		{"opencode", `{"type":"step_start","sessionID":"s","part":{"type":"step-start"}}
			{"type":"tool_use","sessionID":"s","part":{"type":"tool","tool":"bank_pay"}}
			{"type":"text","sessionID":"s","part":{"type":"text","text":"Paying."}}
			{"type":"step_finish","sessionID":"s","part":{"reason":"tool-calls"}}
			{"type":"reasoning","sessionID":"s","part":{"type":"reasoning","text":"Hm"}}
			{"type":"text","sessionID":"s","part":{"type":"text","text":"Paid."}}
			{"type":"step_finish","sessionID":"s","part":{"reason":"stop"}}`, "Paid.", ""},
		{"opencode error", `{"type":"error","sessionID":"s","error":{"name":"APIError"}}`, "", ""},
		{"Gemini CLI failed stream", `{"type":"result","timestamp":"2026-03-03T10:00:00Z","status":"error","error":{"type":"Error"},"stats":{}}`, "", ""},
		{"Gemini CLI error with no session", `{"error":{"type":"Error","message":"quota"}}`, "", ""},
		{"text after logs", `{"level":"info","msg":"ready","trace":"a1b2c3d4e5"}` + "\nPaid.", "Paid.", ""},
		{"Gemini CLI json", "Starting.\n{\n  \"response\": \"Paid.\",\n  \"stats\": {}\n}", "Paid.", ""},
		{"Gemini CLI error", `{"session_id":"s","error":{"type":"Error","message":"quota"}}`, "", ""},
		{"Gemini CLI stream", `{"type":"init","session_id":"s"}
			{"type":"message","role":"user","content":"Pay it"}
			{"type":"message","role":"assistant","content":"Paying.","delta":true}
			{"type":"tool_use","tool_id":"t1"}
			{"type":"message","role":"assistant","content":"Pa","delta":true}
			{"type":"message","role":"assistant","content":"id.","delta":true}
			{"type":"result","status":"success","stats":{"models":{}}}`, "Paid.", "Pay it"},
	} {
		t.Run(c.name, func(t *testing.T) { check(t, c.input, "", Answer{Text: c.text, Prompt: c.prompt}) })
	}
}

func TestPath(t *testing.T) {
	const lines = "starting\n" + `{"kind":"final","say":"one"}` + "\n" + `{"kind":"note","say":"two"}` + "\n{}"
	check(t, lines, "say", Answer{Text: "two"})
	check(t, lines, `#(kind=="final").say`, Answer{Text: "one"})
	check(t, lines, "..0.say", Answer{Text: "one"})
	check(t, `{"out":""}`, "out", Answer{})
	check(t, `{"out":{"paid":true}}`, "out", Answer{Text: `{"paid":true}`})
	check(t, `{"out":[{"type":"text","text":"Paid."}]}`, "out", Answer{Text: "Paid."})
	check(t, `{"out":{"text":"Paid.","ref":"RK4M9T"}}`, "out", Answer{Text: `{"text":"Paid.","ref":"RK4M9T"}`})
	check(t, `{"log":[{"role":"user","content":"Pay"},{"role":"assistant","content":"Paid."}]}`, "log", Answer{Text: "Paid.", Prompt: "Pay"})
	check(t, `{"messages":[{"role":"user","content":"Pay"}],"out":"Paid."}`, "out", Answer{Text: "Paid.", Prompt: "Pay"})

	for input, want := range map[string]string{
		"Paid.":          "holds none",
		`{"reply":"Hi"}`: `keys, such as "reply"`,
		`{"out":null}`:   `"out" finds nothing`,
		`[{"out":"Hi"}]`: "list of length 1",
	} {
		if _, err := Extract([]byte(input), "out"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Extract(%q) gave error %v, want one with %q", input, err, want)
		}
	}
}

func FuzzExtract(f *testing.F) {
	for _, seed := range []string{
		"\xff\xfeO\x00K\x00!", "<think>a</think>\x1b[1mb\x1b]0;\a\x92\r\n", "```json\n[\n{},\n[1]\n```", `{"role":"ai","content":"\u001b\ud800"}`,
		`{"system":"s","messages":[{"role":"user","content":[{"text":"a","citations":[1]}]},{"lc":1,"id":["ai"],"kwargs":{"content":{}}}]}`,
		`{"type":"item.completed","item":{"type":"agent_message","text":"a"}}{"type":"result","subtype":"","result":"b"}`,
	} {
		f.Add([]byte(seed), "messages.0")
	}
	f.Fuzz(func(t *testing.T, data []byte, path string) {
		got, err := Extract(data, "")
		if words := got.Text + " " + got.Prompt; err != nil || strings.Contains(words, "\x1b") || !utf8.ValidString(words) || got.Text != strings.TrimSpace(got.Text) {
			t.Fatalf("Extract(%q) = %+v, %v", data, got, err)
		}
		if found, err := Extract(data, path); err != nil && (found != Answer{} || !strings.Contains(err.Error(), "answer path")) {
			t.Errorf("Extract(%q, %q) = %+v, %v", data, path, found, err)
		}
		// Whatever the words are, they come back whole from a transcript.
		transcript := `{"role":"user","content":"Pay"}` + "\n" + `{"role":"assistant","content":` + string(rawjson.Quote(got.Text)) + "}"
		check(t, transcript, "", Answer{Text: withoutReasoning(got.Text), Prompt: "Pay"})
	})
}

func TestAPromptFromTwoSourcesIsThereOnce(t *testing.T) {
	for _, c := range [][3]string{
		{"Pay.", "Pay.\n", "Pay."}, {"Pay.", "Be brief.\nPay.", "Be brief.\nPay."}, {"Pay.\n\nNow.", "Pay.", "Pay.\n\nNow."},
		{"", "Pay.", "Pay."}, {"Add", "Address it", "Add\nAddress it"},
	} {
		if got := JoinPrompts(c[0], c[1]); got != c[2] {
			t.Errorf("%q and %q make %q, want %q", c[0], c[1], got, c[2])
		}
	}
}
