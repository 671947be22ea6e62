package replay

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/redact"
	"github.com/toolfault/toolfault/internal/store"
	"github.com/toolfault/toolfault/ledger"
)

const (
	uuidA = "6f1c2a9e-3b7d-4c58-9a10-2e4f6b8d0c11"
	uuidB = "0d9e8c7b-6a5f-4e3d-8c2b-1a0f9e8d7c66"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A record is a line of a file of call records, whose result is {"v": answer}.
type record struct {
	server, tool, arguments, answer string
	write, idempotent, failed       bool
}

func (r record) String() string {
	effect, message := call.Committed, fmt.Sprintf(`{"result":{"v":%q}}`, r.answer)
	if r.failed {
		effect, message = call.Failed, fmt.Sprintf(`{"error":{"code":-32000,"message":%q}}`, r.answer)
	}
	return fmt.Sprintf(`{"server":%q,"tool":%q,"arguments":%s,"write":%t,"idempotent":%t,"effect":%q,"truth":%s,"shown":%[7]s}`+"\n",
		cmp.Or(r.server, "shop"), r.tool, cmp.Or(r.arguments, "{}"), r.write, r.idempotent, effect, message)
}

func save(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "calls.jsonl")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func load(t *testing.T, records ...record) *Recording {
	t.Helper()
	var content strings.Builder
	for _, r := range records {
		content.WriteString(r.String())
	}
	return must(Load(save(t, content.String()), "", ""))
}

func openRun(t *testing.T, dir string) *ledger.Run {
	t.Helper()
	run := must(ledger.Open(dir, ledger.Options{}))
	t.Cleanup(func() { _ = run.Close() })
	return run
}

func play(r *Recording, run *ledger.Run) call.Stage {
	return r.Play("shop", run, must(redact.New(nil, nil)))
}

func callTool(t *testing.T, stage call.Stage, tool, arguments string) call.Reply {
	c := &call.Call{Method: call.ToolsCall, ID: []byte("7"), Tool: call.Tool{Name: tool}, Arguments: []byte(cmp.Or(arguments, "{}"))}
	return stage.RoundTrip(t.Context(), c)
}

// answerOf returns a record's answer, or "miss".
func answerOf(reply call.Reply) string {
	if reply.Source == call.Missed {
		return "miss"
	}
	return cmp.Or(gjson.GetBytes(reply.Body, "result.v").Str, gjson.GetBytes(reply.Body, "error.message").Str)
}

func TestMatching(t *testing.T) {
	type step struct{ tool, arguments, want string }
	id := func(uuid string) string { return `{"id":"` + uuid + `"}` }
	key := func(key string) string { return `{"idempotency_key":"` + key + `"}` }
	for name, c := range map[string]struct {
		records []record
		steps   []step
	}{
		"arguments match in any order, but not with another value": {
			[]record{{tool: "find", arguments: `{"a":1,"b":2}`, answer: "found"}},
			[]step{{"find", `{"b":2, "a":1}`, "found"}, {"find", `{"a":1,"b":3}`, "miss"}, {"other", `{"a":1,"b":2}`, "miss"}},
		},
		"another server's calls are not used": {
			[]record{{server: "bank", tool: "find", answer: "found"}},
			[]step{{"find", "", "miss"}},
		},
		"repeats go in order, and then the last comes again": {
			[]record{{tool: "poll", answer: "queued"}, {tool: "poll", answer: "done"}},
			[]step{{"poll", "", "queued"}, {"poll", "", "done"}, {"poll", "", "done"}},
		},
		"a failure is kept only if no later try got past it": {
			[]record{{tool: "find", answer: "busy", failed: true}, {tool: "find", answer: "found"}, {tool: "open", answer: "denied", failed: true}},
			[]step{{"find", "", "found"}, {"open", "", "denied"}},
		},
		"a read is answered only after the same writes": {
			[]record{{tool: "count", answer: "0"}, {tool: "add", write: true, answer: "ok"}, {tool: "count", answer: "1"}},
			[]step{{"count", "", "0"}, {"add", "", "ok"}, {"count", "", "1"}, {"add", "", "ok"}, {"count", "", "miss"}},
		},
		"the order of writes does not matter": {
			[]record{{tool: "add", write: true, answer: "ok"}, {tool: "pay", write: true, answer: "ok"}, {tool: "count", answer: "2"}},
			[]step{{"pay", "", "ok"}, {"count", "", "miss"}, {"add", "", "ok"}, {"count", "", "2"}},
		},
		"a failed write changes nothing": {
			[]record{{tool: "count", answer: "0"}, {tool: "add", write: true, failed: true, answer: "full"}},
			[]step{{"add", "", "full"}, {"count", "", "0"}},
		},
		"an idempotent write counts once": {
			[]record{{tool: "set", write: true, idempotent: true, answer: "ok"}, {tool: "count", answer: "1"}},
			[]step{{"set", "", "ok"}, {"set", "", "ok"}, {"count", "", "1"}},
		},
		"a repeated idempotency key gets the same answer and has no second effect": {
			[]record{
				{tool: "add", arguments: key("a"), write: true, answer: "first"}, {tool: "count", answer: "1"},
				{tool: "add", arguments: key("b"), write: true, answer: "second"}, {tool: "count", answer: "2"},
			},
			[]step{{"add", key("x"), "first"}, {"add", key("x"), "first"}, {"count", "", "1"}, {"add", key("y"), "second"}, {"count", "", "2"}},
		},
		"a UUID that the agent made up is masked": {
			[]record{{tool: "find", arguments: id(uuidA), answer: "found"}},
			[]step{{"find", id(uuidB), "found"}},
		},
		"an exact match wins over a masked one": {
			[]record{{tool: "find", arguments: id(uuidA), answer: "a"}, {tool: "find", arguments: id(uuidB), answer: "b"}},
			[]step{{"find", id(uuidB), "b"}},
		},
		"a UUID that the server handed out is not masked": {
			[]record{{tool: "list", answer: uuidA}, {tool: "find", arguments: id(uuidA), answer: "found"}},
			[]step{{"find", id(uuidB), "miss"}, {"find", id(uuidA), "found"}},
		},
		"a secret matches only itself": {
			[]record{{tool: "login", arguments: `{"password":"tulip-orbit-4417","scopes":["read",1]}`, answer: "in"}},
			[]step{{"login", `{"password":"tulip-orbit-4417","scopes":["read",1]}`, "in"}, {"login", `{"password":"maple-comet-9902","scopes":["read",1]}`, "miss"}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			stage := play(load(t, c.records...), nil)
			for i, s := range c.steps {
				if reply := callTool(t, stage, s.tool, s.arguments); answerOf(reply) != s.want {
					t.Errorf("step %d, %s %s: got %s, want %s", i+1, s.tool, s.arguments, reply.Body, s.want)
				}
			}
		})
	}
}

func TestRepliesCarryTheirEffectAndSource(t *testing.T) {
	stage := play(load(t, record{tool: "add", write: true, answer: "ok"}, record{tool: "pay", write: true, failed: true, answer: "declined"}), nil)
	for tool, want := range map[string]call.Reply{
		"add":    {Effect: call.Committed, Source: call.Replayed},
		"pay":    {Effect: call.Failed, Source: call.Replayed},
		"refund": {Effect: call.NotRun, Source: call.Missed},
	} {
		got := callTool(t, stage, tool, "")
		if got.Effect != want.Effect || got.Source != want.Source || gjson.GetBytes(got.Body, "id").Int() != 7 {
			t.Errorf("%s: effect %v, source %v, body %s", tool, got.Effect, got.Source, got.Body)
		}
	}
	const want = `toolfault: replay miss: the recording has no call to refund with the arguments {"n":1}`
	if got := gjson.GetBytes(callTool(t, stage, "refund", `{"n":1}`).Body, "error.message").Str; got != want {
		t.Errorf("the miss says %q", got)
	}
}

func TestPlayersOfOneRunShareTheServersState(t *testing.T) {
	recording := load(t, record{tool: "add", write: true, answer: "ok"}, record{tool: "count", answer: "1"})
	run := openRun(t, t.TempDir())
	check := func(wantStart bool, wantEnds ...string) {
		t.Helper()
		atStart, atEndOf, err := recording.Unchanged(run)
		if err != nil || atStart != wantStart || !slices.Equal(atEndOf, wantEnds) {
			t.Errorf("Unchanged = %v, %v, %v; want %v, %v", atStart, atEndOf, err, wantStart, wantEnds)
		}
	}
	check(true)
	callTool(t, play(recording, run), "add", "")
	if got := answerOf(callTool(t, play(recording, run), "count", "")); got != "1" {
		t.Errorf("a second player's count is %s", got)
	}
	check(false, recording.Path())
	callTool(t, play(recording, run), "add", "")
	check(false)
}

func TestPathsFollowTheTrial(t *testing.T) {
	recording := load(t, record{tool: "read", arguments: `{"path":"{trial_dir}/a"}`, answer: "{trial_dir}/b"})
	dir := t.TempDir()
	stage := play(recording, openRun(t, filepath.Join(dir, store.TrialFolder)))
	if got := answerOf(callTool(t, stage, "read", fmt.Sprintf(`{"path":%q}`, dir+"/a"))); got != dir+"/b" {
		t.Errorf("got %s", got)
	}
}

func TestAResultGivesAllTrialsOfItsTask(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("../../../testdata/formats/v1/result")); err != nil {
		t.Fatal(err)
	}
	for _, task := range []string{"trip", "", "no such task"} {
		recording := must(Load(dir, "", task))
		if len(recording.runs) != 2 || !strings.HasPrefix(recording.Path(), dir) || !slices.Equal(recording.Servers(), []string{"travel"}) {
			t.Errorf("task %q: %d runs from %s, with the servers %q", task, len(recording.runs), recording.Path(), recording.Servers())
		}
	}
}

func TestLoadRefusesWhatHasNoAnswers(t *testing.T) {
	for content, want := range map[string]string{
		`{"tool":"add","effect":"not_run","shown":{"error":{"code":-32603,"message":"Timed out"}}}`: "holds nothing to replay",
		`{"tool":"add","effect":"unknown","shown":null}`:                                            "holds nothing to replay",
		`{"tool":"add"}`: `has no "effect"`,
	} {
		if _, err := Load(save(t, content+"\n"), "", ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", content, err, want)
		}
	}
}

func TestChoose(t *testing.T) {
	if got, err := load(t, record{tool: "find"}).Choose("any"); got != "shop" || err != nil {
		t.Errorf("a lone server: %q, %v", got, err)
	}
	recording := load(t, record{tool: "find"}, record{server: "bank", tool: "find"})
	if got, err := recording.Choose("bank"); got != "bank" || err != nil {
		t.Errorf("a named server: %q, %v", got, err)
	}
	for name, want := range map[string]string{"": "shop, bank; choose one with --name", "bnk": `(did you mean "bank"?)`} {
		if _, err := recording.Choose(name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Choose(%q): got %v, want %q", name, err, want)
		}
	}
}

func TestAWriteInOtherWordsGetsTheRecordedAnswer(t *testing.T) {
	const insert, email = `{"sql":"INSERT INTO refunds (id, cents) VALUES (4, 5900)"}`, `{"to":"ana@shop.example","body":"Your refund is on its way"}`
	recording := load(t, record{tool: "execute_sql", arguments: insert, write: true, answer: "1 row"}, record{tool: "send_email", arguments: email, write: true, answer: "sent"})
	for _, c := range []struct{ tool, arguments, want string }{
		{"execute_sql", `{"sql":"insert into refunds(cents,id) values (5900,4);"}`, "1 row"},
		{"execute_sql", `{"sql":"INSERT INTO refunds (id, cents) VALUES (5, 5900)"}`, "miss"},
		{"execute_sql", `{"sql":"INSERT INTO refunds (id, cents) VALUES (4, 5900), (5, 1)"}`, "miss"},
		{"send_email", `{"to":"ana@shop.example","body":"Your refund is now on its way"}`, "sent"},
		{"send_email", `{"to":"ben@shop.example","body":"Your refund is on its way"}`, "miss"},
		{"send_email", `{"to":"ana@shop.example","body":"Your refund is on its way","dry_run":true}`, "miss"},
	} {
		asked := &call.Call{Method: call.ToolsCall, ID: []byte("7"), Tool: call.Tool{Name: c.tool, Write: true}, Arguments: []byte(c.arguments)}
		if got := answerOf(play(recording, nil).RoundTrip(t.Context(), asked)); got != c.want {
			t.Errorf("%s: got %s, want %s", c.arguments, got, c.want)
		}
	}
}

func TestAToolThatOnlyHappenedToReadIsNotListedAsReadOnly(t *testing.T) {
	checkRequests(t, load(t, record{tool: "execute_sql", arguments: `{"sql":"SELECT 1"}`}), request{"tools/list", `{}`, "result.tools.0.annotations", ""})
}
