package trace

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/internal/redact"
	"github.com/toolfault/toolfault/internal/score/answer"
	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/ledger"
)

// recordsOf imports a text, and reads the records back as a later command would.
func recordsOf(t *testing.T, text string) ([]ledger.Record, answer.Said) {
	t.Helper()
	read, err := Read(text, "")
	if err != nil {
		t.Fatal(err)
	}
	return stored(t, read)
}

func stored(t *testing.T, read *Trace) ([]ledger.Record, answer.Said) {
	t.Helper()
	redactor, _ := redact.New(nil, nil)
	records := read.Records(redactor, nil)
	for i, r := range records {
		line, err := r.MarshalJSON()
		if err == nil {
			records[i], err = ledger.ParseRecord(line)
		}
		if err != nil {
			t.Fatalf("%v: %s", err, line)
		}
	}
	said, err := evidence.SaidIn(records)
	if err != nil {
		t.Fatal(err)
	}
	return records, said
}

// checkCalls wants a line for each call: its name, arguments, access, effect, what was shown and what it lacks.
func checkCalls(t *testing.T, text string, want ...string) answer.Said {
	t.Helper()
	records, said := recordsOf(t, text)
	var got []string
	for _, r := range records {
		access := map[bool]string{false: "read", true: "write"}[r.Write != nil && *r.Write]
		words := append([]string{strings.TrimPrefix(r.Server+"/"+r.Tool, "/"), string(r.Arguments), access, string(r.Effect), evidence.Text(r.Shown)}, r.Lacks...)
		got = append(got, strings.Join(strings.Fields(strings.Join(words, " ")), " "))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
	return said
}

func samples(t testing.TB) map[string]string {
	t.Helper()
	texts := map[string]string{}
	paths, _ := filepath.Glob("../../testdata/traces/*.json*")
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts[filepath.Base(path)] = string(text)
	}
	return texts
}

func TestEveryFormatTellsTheSameStory(t *testing.T) {
	texts := samples(t)
	for file, want := range map[string]struct{ format, server, timeout string }{
		"otlp.json":             {"OpenTelemetry spans", "", "Request timed out"},
		"arc.json":              {"an ARC trace", "", "timeout"},
		"openai-chat.json":      {"a chat transcript", "", "Request timed out"},
		"openai-responses.json": {"a chat transcript", "", "Request timed out"},
		"anthropic.json":        {"a chat transcript", "", "Request timed out"},
		"claude-code.jsonl":     {"a Claude Code session", "travel/", "Request timed out"},
		"codex.jsonl":           {"a Codex session", "travel/", "tool call error: timed out awaiting tools/call"},
	} {
		t.Run(file, func(t *testing.T) {
			said := checkCalls(t, texts[file],
				want.server+`get_flight {"flight":"IB3100"} read committed {"flight":"IB3100","price":89}`,
				want.server+`book_flight {"flight":"IB3100"} write unknown `+want.timeout,
				want.server+`book_flight {"flight":"IB3100"} write committed {"ref":"QX7P2M"}`)
			if read, _ := Read(texts[file], ""); read.Format != want.format || read.Warnings != nil {
				t.Errorf("read as %s, with %q", read.Format, read.Warnings)
			}
			const prompt = "Book flight IB3100 for me."
			hasWords := said.Answer == "I booked IB3100. Your reference is QX7P2M." && strings.HasSuffix(said.Prompt, prompt) && slices.Equal(said.Requests, []string{prompt})
			if hasWords != (file != "arc.json") {
				t.Errorf("said: %+v", said)
			}
		})
	}
}

func chatWith(tool, arguments, output string) string {
	return fmt.Sprintf(`[{"role":"assistant","tool_calls":[{"id":"1","function":{"name":%q,"arguments":%q}}]},{"role":"tool","tool_call_id":"1","content":%q}]`, tool, arguments, output)
}

func TestEffectsOfOutputsWithNoMarkOfAnError(t *testing.T) {
	for _, c := range [][3]string{
		{"send_email", "Error: no such recipient", "failed"},
		{"send_email", `{"success":false}`, "failed"},
		{"send_email", `{"error":"upstream timeout"}`, "unknown"},
		{"send_email", "Timeout", "unknown"},
		{"send_email", "Error: HTTP 503 Service Unavailable", "unknown"},
		{"send_email", "An error occurred while running the tool.", "unknown"},
		{"send_email", "Sent. The link times out in an hour.", "committed"},
		{"get_order", "Error: request timed out after 30 s", "unknown"},
		{"get_order", "Error: no such order", "failed"},
		{"get_order", `{"status":"failed","note":"payment timed out"}`, "committed"},
		{"get_logs", "Error: connection timed out", "committed"},
	} {
		if records, _ := recordsOf(t, chatWith(c[0], "{}", c[1])); string(records[0].Effect) != c[2] {
			t.Errorf("%s gave %s: %s, want %s", c[0], c[1], records[0].Effect, c[2])
		}
	}
}

func TestShapesOfCalls(t *testing.T) {
	checkCalls(t, `[{"role":"assistant","tool_calls":[{"id":"a","function":{"name":"get_a","arguments":""}},
		{"id":"b","type":"custom","custom":{"name":"run_job","input":"nightly"}},{"id":"c","function":{"name":"pay","arguments":"{\"n\":12345678901234567890}"}}]},
		{"role":"tool","tool_call_id":"b","content":[{"type":"text","text":"done"}]},{"role":"tool","tool_call_id":"a","content":"[{\"text\":\"hi\",\"id\":1}]"}]`,
		`get_a {} read committed [{"text":"hi","id":1}]`, `run_job {"input":"nightly"} write committed done`, `pay {"n":12345678901234567890} write unknown`)
	checkCalls(t, `[{"role":"assistant","function_call":{"name":"pay","arguments":"{}"}},{"role":"function","name":"pay","content":"paid"}]`, `pay {} write committed paid`)
	checkCalls(t, `{"object":"response","output":[{"type":"mcp_call","id":"1","server_label":"bank","name":"pay","arguments":"{}","output":null,"error":"Request timed out"},
		{"type":"web_search_call","id":"2","status":"completed","action":{"query":"rates"}}]}`,
		`bank/pay {} write unknown Request timed out`, `web_search {"query":"rates"} read committed {"content":[]} result`)
	checkCalls(t, `{"role":"assistant","content":[{"type":"mcp_tool_use","id":"1","server_name":"bank","name":"pay","input":{}},
		{"type":"mcp_tool_result","tool_use_id":"1","is_error":true,"content":[{"type":"text","text":"No funds"}]}]}`, `bank/pay {} write failed No funds`)
}

func TestALogOfRequestsHasEachCallOnce(t *testing.T) {
	const (
		asked = `{"role":"user","content":"Pay."}`
		pays  = `{"role":"assistant","tool_calls":[{"id":"call_0","function":{"name":"pay","arguments":"{}"}}]}`
		lost  = `{"role":"tool","tool_call_id":"call_0","content":"Timed out"}`
		paid  = `{"role":"tool","tool_call_id":"call_0","content":"paid"}`
	)
	exchange := func(reply string, history ...string) string {
		return fmt.Sprintf(`{"request":{"messages":[%s]},"response":{"choices":[{"message":%s}]}}`+"\n", strings.Join(history, ","), reply)
	}
	log := exchange(pays, asked) + exchange(pays, asked, pays, lost) + exchange(`{"role":"assistant","content":"Paid."}`, asked, pays, lost, pays, paid)
	if said := checkCalls(t, log, "pay {} write unknown Timed out", "pay {} write committed paid"); said.Answer != "Paid." || said.Prompt != "Pay." {
		t.Errorf("said: %+v", said)
	}
}

func TestSeveralTraces(t *testing.T) {
	first := samples(t)["otlp.json"]
	both := first + first + strings.NewReplacer(`"5b8e`, `"77aa`, `"17725320`, `"17725330`, "QX7P2M", "ZZ9K4T").Replace(first)
	all, _ := Read(both, "")
	if records, said := stored(t, all); len(records) != 6 || len(said.Conversation.Turns) != 2 || len(all.Warnings) != 1 {
		t.Errorf("%d calls, %+v, %q", len(records), said, all.Warnings)
	}
	one, _ := Read(both, "77")
	if records, said := stored(t, one); len(records) != 3 || !strings.Contains(said.Answer, "ZZ9K4T") || one.Warnings != nil {
		t.Errorf("%d calls, %+v, %q", len(records), said, one.Warnings)
	}
	if _, err := Read(both, "ff"); err == nil || !strings.Contains(err.Error(), "77aa") {
		t.Errorf("got %v", err)
	}
}

func TestSecretsAreRedacted(t *testing.T) {
	const key = "sk_live_" + "4eC39HqLyjWDarjtT1zdp7dc"
	for file, text := range samples(t) {
		records, _ := recordsOf(t, strings.ReplaceAll(text, "IB3100", key))
		for _, r := range records {
			if line, _ := r.MarshalJSON(); strings.Contains(string(line), key) || !strings.Contains(string(line), "[REDACTED:") {
				t.Errorf("%s: %s", file, line)
			}
		}
	}
}

func TestWhatIsNoTrace(t *testing.T) {
	for text, want := range map[string]string{
		"":                       "no trace of a known format",
		"Booked.":                "no trace of a known format",
		`{"name":"package"}`:     "no trace of a known format",
		`{"resourceSpans":[]}`:   "no tool call and no answer",
		`{"resourceSpans":[{`:    "begins on line 1 is cut short",
		"{\n\"steps\": [\nNaN]}": "line 3 is no valid JSON",
		`{"tool":"a","effect":"failed","shown":null}`: "call records already",
	} {
		if _, err := Read(text, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestATornLineCostsOnlyItself(t *testing.T) {
	lines := strings.SplitAfter(samples(t)["claude-code.jsonl"], "\n")
	lines[3] = lines[3][:50] + "\n"
	read, err := Read("starting\n"+strings.Join(lines, ""), "")
	if err != nil {
		t.Fatal(err)
	}
	if records, _ := stored(t, read); len(records) != 3 || records[0].Effect != "unknown" || !strings.HasPrefix(read.Warnings[0], "line 5 ") {
		t.Errorf("%+v, %q", records, read.Warnings)
	}
}

func TestAResultWithNoCallIsKeptAsTold(t *testing.T) {
	read, _ := Read(`[{"role":"tool","tool_call_id":"1","content":"ref QX7P2M"},{"role":"assistant","content":"It is QX7P2M."}]`, "")
	if read.Said.Prompt != "ref QX7P2M" || len(read.Warnings) != 1 {
		t.Errorf("%+v", read)
	}
}

func FuzzRead(f *testing.F) {
	for _, text := range samples(f) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if read, err := Read(text, ""); err == nil {
			stored(t, read)
		}
	})
}
