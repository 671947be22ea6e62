package ledger

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(t testing.TB, dir string, o Options) *Run {
	run := must(Open(dir, o))
	t.Cleanup(func() { _ = run.Close() })
	return run
}

func records(t testing.TB, path string) (all []Record) {
	for record, err := range Read(path, func(warning string) { t.Error(warning) }) {
		all = append(all, must(record, err))
	}
	return all
}

func booking() *call.Call {
	return &call.Call{
		Target: call.MCPTool, Server: "travel", Method: call.ToolsCall, Tool: call.Tool{Name: "book", Write: true},
		ID: []byte("1"), Arguments: []byte("{\"z\":1.0,\n\"a\":9007199254740993}"),
	}
}

func success(result string) call.Reply {
	return call.Reply{Effect: call.Committed, Body: wire.ResultMessage([]byte("1"), []byte(result))}
}

func answering(reply call.Reply) call.Stage {
	return call.StageFunc(func(context.Context, *call.Call) call.Reply { return reply })
}

// expect checks the JSON of a run's only record against pairs of path and raw value.
func expect(t *testing.T, run *Run, pairs ...string) {
	t.Helper()
	line := must(json.Marshal(records(t, run.Dir())[0]))
	for i := 0; i < len(pairs); i += 2 {
		if got := rawjson.Get(line, pairs[i]).Raw; got != pairs[i+1] {
			t.Errorf("%s is %s, want %s, in %s", pairs[i], got, pairs[i+1], line)
		}
	}
}

func TestUntouchedCall(t *testing.T) {
	run := open(t, t.TempDir(), Options{Now: func() time.Time { return time.UnixMilli(1772532000123) }})
	run.Calls(run.Attempts(call.StageFunc(func(context.Context, *call.Call) call.Reply {
		expect(t, run, "effect", `"unknown"`, "ending", `"unfinished"`)
		return success(`{"ref":"QX7P2M"}`)
	}))).RoundTrip(t.Context(), booking())
	expect(t, run, "@this", `{"v":1,"seq":1,"time":"2026-03-03T10:00:00.123Z","target":"mcp_tool","server":"travel","method":"tools/call",`+
		`"tool":"book","arguments":{"z":1.0,"a":9007199254740993},"write":true,"faults":[],"effect":"committed",`+
		`"attempts":[{"server":"travel","effect":"committed"}],"truth":{"result":{"ref":"QX7P2M"}},"shown":{"result":{"ref":"QX7P2M"}},`+
		`"changes":[],"ending":"answered","duration_ms":0}`)
	if n := bytes.Count(must(os.ReadFile(run.path(eventsFile))), []byte("QX7P2M")); n != 1 {
		t.Errorf("the result is stored %d times", n)
	}
}

func TestFormsOfReply(t *testing.T) {
	deep := strings.Repeat("[", rawjson.MaxDepth-1) + strings.Repeat("]", rawjson.MaxDepth-1)
	for _, c := range []struct {
		reply call.Reply
		want  []string
	}{
		{call.Reply{}, []string{"shown", `{"raw":""}`, "effect", `"unknown"`}},
		{call.Reply{Body: []byte("{\"result\":\n\xff")}, []string{"truth", `{"raw":"{\"result\":\n�"}`}},
		{success("\"\xff\""), []string{"truth", `{"result":"�"}`}},
		{success(deep), []string{"truth.result", deep}},
		{
			call.Reply{Body: []byte(`{"error":"slow"}`), Status: 429, Header: http.Header{"Retry-After": {"2"}}, Effect: call.Failed},
			[]string{"shown", `{"raw":"{\"error\":\"slow\"}","status":429,"retry_after":"2"}`, "effect", `"failed"`},
		},
		{
			call.Reply{Body: wire.ErrorMessage(nil, 1, "x", nil), Err: errors.New("refused"), Effect: call.NotRun},
			[]string{"truth", "null", "shown.error.code", "1", "attempts.0.error", `"refused"`, "effect", `"not_run"`},
		},
		{call.Reply{Ending: call.Silent}, []string{"truth", "null", "shown", "null", "ending", `"silent"`}},
		{call.Reply{Ending: call.Dropped}, []string{"shown", "null", "ending", `"dropped"`}},
	} {
		run := open(t, t.TempDir(), Options{})
		run.Calls(run.Attempts(answering(c.reply))).RoundTrip(t.Context(), booking())
		expect(t, run, c.want...)
	}
}

func TestLateReplyAfterFailover(t *testing.T) {
	run := open(t, t.TempDir(), Options{})
	sent, release, settled := make(chan struct{}), make(chan struct{}), make(chan call.Reply)
	primary := run.Attempts(call.StageFunc(func(context.Context, *call.Call) call.Reply {
		close(sent)
		<-release
		return success(`"late"`)
	}))
	run.Calls(call.StageFunc(func(ctx context.Context, c *call.Call) call.Reply {
		go func() { settled <- primary.RoundTrip(ctx, c) }()
		<-sent
		other := *c
		other.Server, other.Tool.Name, other.Arguments = "backup", "reserve", []byte(`{}`)
		return run.Attempts(answering(call.Reply{Effect: call.Failed, Body: wire.ErrorMessage(nil, 1, "no", nil)})).RoundTrip(ctx, &other)
	})).RoundTrip(t.Context(), booking())
	expect(t, run, "effect", `"unknown"`, "truth", "null", "shown.error.code", "1")
	close(release)
	<-settled
	expect(t, run, "effect", `"committed"`, "truth.result", `"late"`, "attempts.0.late", "true", "attempts.1",
		`{"server":"backup","effect":"failed","tool":"reserve","arguments":{},"truth":{"error":{"code":1,"message":"no"}}}`)
}

func TestAgentGivesUp(t *testing.T) {
	run := open(t, t.TempDir(), Options{})
	ctx, cancel := context.WithCancel(t.Context())
	run.Calls(run.Attempts(call.StageFunc(func(context.Context, *call.Call) call.Reply {
		for cancel(); records(t, run.Dir())[0].Ending != Cancelled; {
			time.Sleep(time.Millisecond)
		}
		return success("1")
	}))).RoundTrip(ctx, booking())
	expect(t, run, "effect", `"committed"`, "truth.result", "1", "shown", "null", "ending", `"cancelled"`)
}

func TestNotes(t *testing.T) {
	run := open(t, t.TempDir(), Options{})
	run.Calls(call.StageFunc(func(_ context.Context, c *call.Call) call.Reply {
		c.Journal.Note(call.Note{Fired: &call.Fault{Scenario: "s", Kind: "latency"}, Waited: time.Second})
		c.Journal.Note(call.Note{Unfired: &call.Fault{Kind: "empty_list"}, Changes: []call.Change{{Path: "a", From: []byte("1.0")}}})
		expect(t, run, "effect", `"not_run"`, "attempts", "[]", "faults", `[{"scenario":"s","kind":"latency"}]`,
			"waited_ms", "1000", "unfired.0.kind", `"empty_list"`, "changes", `[{"path":"a","from":1.0}]`)
		c.Journal.Note(call.Note{Interim: success(`"task"`).Body})
		expect(t, run, "effect", `"unknown"`, "truth.result", `"task"`, "shown.result", `"task"`)
		return run.Attempts(answering(success(`"done"`))).RoundTrip(t.Context(), c)
	})).RoundTrip(t.Context(), booking())
	expect(t, run, "effect", `"committed"`, "truth.result", `"done"`, "shown.result", `"done"`)
}

func TestUnwritableLedger(t *testing.T) {
	run, deliveries := open(t, t.TempDir(), Options{}), 0
	chain := run.Calls(run.Attempts(call.StageFunc(func(context.Context, *call.Call) call.Reply {
		deliveries++
		_ = run.Close()
		return success("1")
	})))
	for _, want := range []struct {
		effect call.Effect
		text   string
	}{{call.Committed, "may have run"}, {call.NotRun, "was not run"}} {
		reply := chain.RoundTrip(t.Context(), booking())
		if reply.Effect != want.effect || reply.Err == nil || deliveries != 1 ||
			wire.Parse(reply.Body).ErrorCode() != wire.InternalError || !bytes.Contains(reply.Body, []byte(want.text)) {
			t.Errorf("after %d deliveries: %s, %s", deliveries, reply.Effect, reply.Body)
		}
	}
	expect(t, run, "effect", `"unknown"`)
}

func TestNoSecretReachesTheDisk(t *testing.T) {
	const text = "password=hunter2"
	run := open(t, filepath.Join(t.TempDir(), "run"), Options{Label: text})
	c := booking()
	c.Tool.Name, c.Arguments = "db://u:hunter2@h/x", []byte(`{"password":"hunter2"}`)
	reply := run.Calls(call.StageFunc(func(ctx context.Context, c *call.Call) call.Reply {
		run.Attempts(answering(call.Reply{Err: errors.New(text)})).RoundTrip(ctx, c)
		run.Attempts(answering(success(`"`+text+`"`))).RoundTrip(ctx, c)
		c.Journal.Note(call.Note{Changes: []call.Change{{Path: "a.secret", From: []byte(`"hunter3"`), To: []byte(`"hunter4"`)}}})
		return call.Reply{Body: []byte(text)}
	})).RoundTrip(t.Context(), c)
	must(run.Count(text))
	must(run.Update(text, func([]byte) []byte { return []byte("1") }))
	if err := run.Observe("s", "initialize", c.Arguments, success(`"`+text+`"`).Body); err != nil || string(reply.Body) != text {
		t.Fatalf("%v; the agent got %s", err, reply.Body)
	}
	for _, path := range append(must(filepath.Glob(run.path("*"))), run.Dir()) {
		if content, _ := os.ReadFile(path); bytes.Contains(content, []byte("hunter")) {
			t.Errorf("%s holds a secret: %s", path, content)
		}
		if mode := must(os.Stat(path)).Mode(); mode&0o077 != 0 && runtime.GOOS != "windows" {
			t.Errorf("%s has mode %s", path, mode)
		}
	}
}

// BenchmarkCall sets a recorded call beside the floor, a bare write of its reply.
func BenchmarkCall(b *testing.B) {
	row := `{"id":"123e4567-e89b-12d3-a456-426614174000","name":"Flight to Lisbon","price":129.5,"tags":["direct","morning"]},`
	for _, size := range []int{1 << 10, 1 << 20} {
		rows := "[" + strings.Repeat(row, size/len(row)) + "0]"
		prose := strings.Repeat("The flight leaves Madrid at 10:30, and lands in Lisbon an hour later.\n", size/70)
		for _, c := range [][2]string{{"prose", string(rawjson.Quote(prose))}, {"json", rows}, {"json_in_text", string(rawjson.Quote(rows))}} {
			b.Run(fmt.Sprint(c[0], "/", size), func(b *testing.B) {
				run, reply, request := open(b, b.TempDir(), Options{}), success(`{"content":[{"type":"text","text":`+c[1]+`}]}`), booking()
				chain := run.Calls(run.Attempts(answering(reply)))
				for b.Loop() {
					chain.RoundTrip(b.Context(), request)
				}
				start := time.Now()
				for range b.N {
					must(run.events.Write(reply.Body))
				}
				b.ReportMetric(float64(b.Elapsed())/float64(time.Since(start)), "x-write")
			})
		}
	}
}

func TestOtherWriterIsNotTheAgent(t *testing.T) {
	run := open(t, t.TempDir(), Options{})
	run.Calls(call.StageFunc(func(ctx context.Context, c *call.Call) call.Reply {
		theirs := *c
		theirs.OtherWriter = true
		run.Attempts(answering(success(`{"seat":1}`))).RoundTrip(ctx, &theirs)
		return call.Reply{Ending: call.Silent, Effect: call.Committed}
	})).RoundTrip(t.Context(), booking())
	expect(t, run, "effect", `"not_run"`, "truth", "null", "attempts.0.other_writer", "true",
		"attempts.0.tool", `"book"`, "attempts.0.arguments.z", "1.0", "attempts.0.truth.result", `{"seat":1}`)
}
