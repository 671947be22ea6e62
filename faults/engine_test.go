package faults

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/toolfault/toolfault/call"
)

// An outcome is all that one call through an engine did. It is the call's Agent and Journal.
type outcome struct {
	call.Reply
	events  []string
	changes []call.Change
	waited  time.Duration
}

func (o *outcome) Yield()      { o.events = append(o.events, "yield") }
func (o *outcome) Withhold()   { o.events = append(o.events, "withhold") }
func (*outcome) Engaged() bool { return false }

func (o *outcome) Note(n call.Note) {
	if n.Fired != nil {
		o.events = append(o.events, "fired:"+n.Fired.Kind)
	}
	if n.Unfired != nil {
		o.events = append(o.events, "unfired:"+n.Unfired.Kind)
	}
	o.changes, o.waited = append(o.changes, n.Changes...), o.waited+n.Waited
}

func (o *outcome) story() string { return strings.Join(o.events, " ") }

func toolCall(name string) call.Call {
	return call.Call{Target: call.MCPTool, Server: "travel", Method: call.ToolsCall, Tool: call.Tool{Name: name}, ID: []byte(`"\u0037"`)}
}

func success() call.Reply {
	const result = `{"content":[{"type":"text","text":"{\"ref\":\"QX7P2M-2026-03\"}"}],"contents":[{"text":"QX7P2M-2026-03"}],"messages":[{"content":{"text":"QX7P2M-2026-03"}}]}`
	return call.Reply{Body: []byte(`{"jsonrpc":"2.0","id":"\u0037","result":` + result + `}`), Effect: call.Committed}
}

func send(ctx context.Context, e *Engine, c call.Call, reply call.Reply) *outcome {
	o := &outcome{}
	c.Agent, c.Journal = o, o
	o.Reply = e.Stage(call.StageFunc(func(context.Context, *call.Call) call.Reply {
		o.events = append(o.events, "sent")
		return reply
	})).RoundTrip(ctx, &c)
	return o
}

// fault makes a fault from a kind and pairs of an option and its JSON.
func fault(t testing.TB, kind string, options ...string) Fault {
	t.Helper()
	f, err := NewFault(kind)
	for i := 0; err == nil && i < len(options); i += 2 {
		err = f.Set(options[i], json.RawMessage(options[i+1]))
	}
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func instantly(seed int64) Options {
	return Options{Seed: seed, Sleep: func(context.Context, time.Duration) error { return nil }}
}

func engine(t testing.TB, o Options, scenarios ...Scenario) *Engine {
	t.Helper()
	e, err := New(scenarios, o)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func always(faults ...Fault) Scenario { return Scenario{Name: "s", Faults: faults} }

// pattern sends a call to each one-letter tool, and gives the initial of the kind that fired on it, or a dot.
func pattern(e *Engine, tools string) string {
	var marks []byte
	for _, tool := range tools {
		_, kind, _ := strings.Cut(send(context.Background(), e, toolCall(string(tool)), success()).story(), "fired:")
		marks = append(marks, (kind + ".")[0])
	}
	return string(marks)
}

func TestSchedules(t *testing.T) {
	for want, schedule := range map[string]Schedule{
		"ttttttt": {},
		"tt.tt.t": {Mode: Periodic, Every: 3, Length: 2},
		"t..t..t": {Mode: Periodic, Every: 3},
		".t..t..": {Mode: OnCalls, Calls: []int{5, 2}},
		".......": {Mode: Random},
	} {
		s := always(fault(t, "timeout"))
		s.Schedule = schedule
		if got := pattern(engine(t, instantly(1), s), "ababccc"); got != want {
			t.Errorf("%+v fired %s, want %s", schedule, got, want)
		}
	}
}

func TestFirstToFireWinsAndAllCount(t *testing.T) {
	e := engine(t, instantly(1),
		Scenario{Name: "a", Schedule: Schedule{Mode: OnCalls, Calls: []int{1, 2}}, Faults: []Fault{fault(t, "timeout")}},
		Scenario{Name: "b", Schedule: Schedule{Mode: OnCalls, Calls: []int{2, 3}}, Faults: []Fault{fault(t, "network_error")}})
	if got := pattern(e, "aaaaa"); got != "ttn.." {
		t.Errorf("fired %s", got)
	}
}

func TestDrawsFollowTheSeedAndNotOtherTools(t *testing.T) {
	scenarios, _ := Preset("mcp-tool-failures")
	alone := pattern(engine(t, instantly(7), scenarios...), strings.Repeat("a", 500))
	mixed := pattern(engine(t, instantly(7), scenarios...), strings.Repeat("ab", 500))
	for i := range alone {
		if alone[i] != mixed[2*i] {
			t.Fatalf("another tool's calls shifted draw %d", i)
		}
	}
	if n := strings.Count(alone, "h"); n < 110 || n > 190 {
		t.Errorf("%d of 500 calls failed, want about 150", n)
	}
	if alone[:100] == pattern(engine(t, instantly(8), scenarios...), strings.Repeat("a", 100)) {
		t.Error("two seeds gave one pattern")
	}
}

func TestMatch(t *testing.T) {
	c := toolCall("file:///a/b.txt")
	c.Arguments = []byte(`{"seats":[{"n":2.0}],"id":9007199254740993}`)
	argument := func(path, value string) Match {
		return Match{Arguments: map[string]json.RawMessage{path: json.RawMessage(value)}}
	}
	for _, m := range []Match{{}, {Server: "travel", ToolNamePattern: "file:*.t[a-x]?"}, {Write: new(false)}, argument("seats.0.n", "2")} {
		if !m.Holds(&c) {
			t.Errorf("%+v does not hold", m)
		}
	}
	for _, m := range []Match{{Server: "x"}, {ToolName: "file"}, {Method: call.PromptsGet}, {Write: new(true)}, argument("id", "9007199254740992"), argument("x", "null")} {
		if m.Holds(&c) {
			t.Errorf("%+v holds", m)
		}
	}
}

func TestOtherMethodsOnlyWhenNamed(t *testing.T) {
	e := engine(t, instantly(1), always(fault(t, "timeout")),
		Scenario{Name: "lists", Match: Match{Method: "tools/list"}, Faults: []Fault{fault(t, "network_error")}})
	if !e.Covers("tools/list") || e.Covers("initialize") || e.Covers("") {
		t.Error("Covers is true of more or less than tools/list")
	}
	if got := send(t.Context(), e, call.Call{Method: "tools/list"}, success()).story(); got != "fired:network_error" {
		t.Errorf("got %s", got)
	}
}

type fullDisk struct{ State }

func (fullDisk) Count(...string) ([]int, error) { return nil, errors.New("disk full") }

func TestBrokenStateRefusesTheCall(t *testing.T) {
	o := send(t.Context(), engine(t, Options{State: fullDisk{}}, always(fault(t, "latency"))), toolCall("a"), success())
	if o.story() != "" || o.Effect != call.NotRun || o.Err == nil || !strings.Contains(o.Err.Error(), "disk full") || !json.Valid(o.Body) {
		t.Errorf("got %+v", o)
	}
}

func TestListsApplyInOrder(t *testing.T) {
	s := always(fault(t, "wrong_content", "body", `"id AB12345"`), fault(t, "latency"), fault(t, "truncate_fields", "max_length", "3"))
	o := send(t.Context(), engine(t, instantly(1), s), toolCall("a"), success())
	if o.story() != "fired:latency yield withhold sent fired:wrong_content fired:truncate_fields" || !strings.Contains(string(o.Body), `"id AB1"`) {
		t.Errorf("got %s: %s", o.story(), o.Body)
	}
}

func TestWaits(t *testing.T) {
	for kind, effect := range map[string]call.Effect{"latency": call.NotRun, "timeout": call.NotRun, "timeout_after_commit": call.Committed} {
		synctest.Test(t, func(t *testing.T) {
			e := engine(t, Options{}, always(fault(t, kind, "min_ms", "5000", "max_ms", "15000")))
			start := time.Now()
			o := send(t.Context(), e, toolCall("a"), success())
			if took := time.Since(start); took != o.waited || took < 5*time.Second || took > 15*time.Second || !slices.Contains(o.events, "yield") {
				t.Errorf("%s took %v and noted %v: %s", kind, took, o.waited, o.story())
			}
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			o = send(ctx, e, toolCall("a"), success())
			if o.Ending != call.Silent || o.Effect != effect || o.waited != time.Second || slices.Contains(o.events, "sent") != (effect == call.Committed) {
				t.Errorf("%s, given up on: %+v", kind, o)
			}
		})
	}
}
