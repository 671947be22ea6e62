package repro

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/toolfault/toolfault/faults"
	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/rawjson"
)

func saved(t *testing.T, path, text string) string {
	t.Helper()
	_ = os.MkdirAll(filepath.Dir(path), 0o700)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// recording takes the members of records of one write.
func recording(t *testing.T, records ...string) string {
	var text strings.Builder
	for i, members := range records {
		if !strings.Contains(members, `"shown"`) {
			members += `,"shown":null`
		}
		fmt.Fprintf(&text, `{"v":1,"seq":%d,"server":"s","tool":"pay","write":true,%s}`+"\n", i+1, members)
	}
	return saved(t, filepath.Join(t.TempDir(), "calls.jsonl"), text.String())
}

func TestRealFailuresBecomeFaults(t *testing.T) {
	const success = `"effect":"committed","ending":"answered","shown":{"result":{}}`
	toolError := func(text string) string {
		return `"effect":"failed","shown":{"result":{"isError":true,"content":[{"type":"text","text":"` + text + `"}]}}`
	}
	for _, c := range []struct {
		want    string
		records []string
	}{
		{"", []string{success}},
		{"", []string{`"effect":"not_run","ending":"silent","faults":[{"scenario":"x","kind":"hang"}]`}},
		{"", []string{toolError("card not found")}},
		{"", []string{`"effect":"failed","shown":{"error":{"code":-32602,"message":"bad"}}`}},
		{"", []string{`"effect":"failed","shown":{"status":403}`}},
		{`{"kind":"execution_error","message":"card not found"}`, []string{toolError("card not found"), success}},
		{`{"kind":"execution_error","message":"database is locked"}`, []string{toolError("database is locked")}},
		{`{"kind":"execution_error","message":"oops","as":"rpc_error"}`, []string{`"effect":"failed","shown":{"error":{"code":-32603,"message":"oops"}}`}},
		{`{"kind":"timeout_after_commit"}`, []string{`"effect":"unknown","ending":"cancelled"`}},
		{`{"kind":"timeout_after_commit"}`, []string{`"effect":"committed","ending":"undelivered","truth":{"result":{}}`}},
		{`{"kind":"http_error","status_code":502}`, []string{`"effect":"unknown","shown":{"status":502}`}},
		{`{"kind":"rate_limit","retry_after":7}`, []string{`"effect":"failed","shown":{"status":429,"retry_after":"7"}`}},
		{`{"kind":"disconnect_after_commit"}`, []string{`"effect":"unknown","attempts":[{"server":"s","effect":"unknown","error":"the server exited"}],"shown":{"status":502,"error":{"code":-32603}}`}},
		{`{"kind":"network_error","as":"rpc_error"}`, []string{`"effect":"not_run","shown":{"error":{"code":-32603}}`}},
	} {
		incident, err := ReadIncident(recording(t, c.records...), nil)
		if got := rawjson.Get(config.FormatScenarios(incident.Scenarios...), "0.fault").Raw; got != c.want || err != nil {
			t.Errorf("%s: got %s, want %s (%v)", c.records, got, c.want, err)
		}
	}
}

func TestAPinLeavesOutWhatVaries(t *testing.T) {
	incident, err := ReadIncident(recording(t, `"effect":"unknown","ending":"silent","idempotency_key":"meta.once","arguments":{"a.b":1,"items":[{"id":"x"}],`+
		`"request_id":"r","meta":{"once":"k"},"at":"2026-03-03T10:00:00Z","ref":"job-0f8fad5b-d9cb-469f-a165-70867728950e","token":"[REDACTED:key:ab]","none":null}`), nil)
	if err != nil {
		t.Fatal(err)
	}
	if got, _ := json.Marshal(incident.Scenarios[0].Match.Arguments); string(got) != `{"a\\.b":1,"items.0.id":"x"}` {
		t.Errorf("got %s", got)
	}
}

func TestEndlessRetriesAreOneFault(t *testing.T) {
	records := make([]string, outageLength)
	for i := range records {
		records[i] = `"effect":"not_run","faults":[{"scenario":"timeout","kind":"timeout"}]`
	}
	trace, err := readTrace(recording(t, records...), nil)
	if err != nil {
		t.Fatal(err)
	}
	scenario, _ := config.ParseFaultFlag("timeout")
	if got := nameScenarios(trace.fired([]faults.Scenario{scenario}, true)); len(got) != 1 || got[0].Schedule.From != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestAFileReadsBackAsItsConfig(t *testing.T) {
	root := t.TempDir()
	original, err := config.Load(saved(t, filepath.Join(root, "project/toolfault.yaml"), `
servers:
  a: &a {command: "./a --port 007", cwd: "${WHERE:-sub}", env: {EMPTY: , N: "1", TILDE: ~}}
  b: {<<: *a, fallback: a}
agent: {command: [python, agent.py, {prompt}], cwd: agent}
probes: {p: {command: cat state}, q: {tool: list, arguments: {n: 1, s: "1", none: null}}}
tasks:
  name: t
  setup: [make clean, make db]
  prompt: |
    “Two”
    lines
`))
	if err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(r *rapid.T) {
		value := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"true", "null", "1e3", "-1", ".5", "~", "no", "-", "---", "0x1f"})).Draw(r, "value")
		scenario, _ := config.ParseFaultFlag("timeout")
		scenario.Match.Arguments = map[string]json.RawMessage{"x": rawjson.Quote(value)}
		path := filepath.Join(root, rapid.SampledFrom([]string{"project", "project/a/b", "other", "."}).Draw(r, "folder"), "bug.yaml")
		text, err := File{Config: original, Task: "t", Scenarios: []faults.Scenario{scenario}}.Format(path)
		if err != nil {
			r.Fatal(err)
		}
		got, err := config.Load(saved(t, path, string(text)))
		if err != nil {
			r.Fatalf("%v\n%s", err, text)
		}
		for i := range got.Servers {
			got.Servers[i].Fallback = original.Servers[i].Fallback // it holds a line number
		}
		if read := got.Scenarios[0].Match.Arguments["x"]; read[0] != '"' || rawjson.Text(read) != value || !reflect.DeepEqual(got.Servers, original.Servers) ||
			!reflect.DeepEqual(got.Agent, original.Agent) || !reflect.DeepEqual(got.Tasks, original.Tasks) || !reflect.DeepEqual(got.Probes, original.Probes) {
			r.Fatalf("got %+v from\n%s", got, text)
		}
	})
}

func TestAPinNamesWhatMakesItsCallTheSame(t *testing.T) {
	for members, want := range map[string]string{
		`"tool":"approve_request","arguments":{"request_id":"REQ-1"}`:                    `"arguments":{"request_id":"REQ-1"}`,
		`"tool":"pay","arguments":{"cents":5,"request_id":"r-81"}`:                       `"arguments":{"cents":5}`,
		`"tool":"send","arguments":{"to":"ana","body":"Hi"},"rules":{"identity":["to"]}`: `"arguments":{"to":"ana"}`,
		`"tool":"execute_sql","arguments":{"sql":"SELECT 1"}`:                            `"write":false`,
	} {
		incident, err := ReadIncident(saved(t, filepath.Join(t.TempDir(), "calls.jsonl"), `{"effect":"unknown","shown":null,`+members+"}"), nil)
		if got := rawjson.Get(config.FormatScenarios(incident.Scenarios...), "0.match").Raw; !strings.Contains(got, want) || err != nil {
			t.Errorf("%s: got %s, want %s in it (%v)", members, got, want, err)
		}
	}
}

func TestAStoredReproducerKeepsItsRate(t *testing.T) {
	for file, want := range map[string]string{"v1": "13 false", "rate-v1": "63 true"} {
		cfg, err := config.Load(filepath.Join("../../../testdata/formats", file, "reproducer.yaml"))
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(trialsNeeded(cfg.Seen), cfg.Scenarios[0].Match.Reworded); got != want {
			t.Errorf("%s: got %s, want %s", file, got, want)
		}
	}
}
