package faults

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// request is a call with a body, whose _meta has a progress token and one other member.
func request(arguments string) call.Call {
	c := toolCall("book")
	c.Arguments = []byte(arguments)
	c.Body = fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"method":"tools/call","params":{"name":%q,"arguments":%s,"_meta":{"progressToken":1,"v":1.0}}}`, c.ID, c.Tool.Name, arguments)
	return c
}

// deliver sends a call to a server whose deliveries have these effects, and then succeed.
func deliver(t *testing.T, e *Engine, c call.Call, effects ...call.Effect) (o *outcome, got []call.Call) {
	o = &outcome{}
	c.Agent, c.Journal = o, o
	o.Reply = e.Stage(call.StageFunc(func(_ context.Context, c *call.Call) call.Reply {
		m := wire.Parse(c.Body)
		if !rawjson.Valid(c.Body) || string(m.ID) != string(c.ID) || string(rawjson.Field(m.Params, "arguments")) != string(c.Arguments) {
			t.Errorf("the body %s is at odds with id %s and arguments %s", c.Body, c.ID, c.Arguments)
		}
		got = append(got, *c)
		effect := call.Committed
		if len(got) <= len(effects) {
			effect = effects[len(got)-1]
		}
		return call.Reply{Body: wire.ResultMessage(c.ID, fmt.Appendf(nil, `{"n":%d}`, len(got))), Effect: effect}
	})).RoundTrip(t.Context(), &c)
	return o, got
}

func TestDuplicateAction(t *testing.T) {
	c, e := request(`{"a":1}`), engine(t, instantly(1), always(fault(t, "duplicate_action")))
	o, got := deliver(t, e, c, call.Failed)
	if len(got) != 2 || string(got[0].Body) != string(c.Body) || wire.Key(got[1].ID) == wire.Key(c.ID) ||
		!strings.HasSuffix(string(got[1].Body), `"arguments":{"a":1},"_meta":{"v":1.0}}}`) {
		t.Fatalf("delivered %+v", got)
	}
	if o.Altered || o.Effect != call.Committed || string(o.Body) != string(wire.ResultMessage(c.ID, []byte(`{"n":1}`))) {
		t.Errorf("got %+v", o.Reply)
	}
	for _, first := range []call.Effect{call.Unknown, call.NotRun} {
		if o, got := deliver(t, e, c, first); len(got) != 1 || !strings.HasSuffix(o.story(), "unfired:duplicate_action") {
			t.Errorf("after %s: %d deliveries, %s", first, len(got), o.story())
		}
	}
	e = engine(t, instantly(1), always(fault(t, "duplicate_action"), fault(t, "error_after_commit")))
	if o, got := deliver(t, e, c); len(got) != 2 || !o.Altered || strings.Count(o.story(), "error_after_commit") != 1 {
		t.Errorf("in a list: %d deliveries, %s", len(got), o.story())
	}
}

func TestConcurrentWrite(t *testing.T) {
	c := request(`{"a":1}`)
	e := engine(t, instantly(1), always(fault(t, "concurrent_write", "call", `{"tool":"cancel","arguments":{"b":2}}`)))
	o, got := deliver(t, e, c)
	if len(got) != 2 || !got[0].OtherWriter || got[1].OtherWriter || got[0].Tool.Name != "cancel" || wire.Key(got[0].ID) == wire.Key(c.ID) ||
		!strings.HasSuffix(string(got[0].Body), `{"name":"cancel","arguments":{"b":2},"_meta":{"v":1.0}}}`) || string(got[1].Body) != string(c.Body) {
		t.Fatalf("delivered %+v", got)
	}
	if o.Altered || o.story() != "withhold fired:concurrent_write" || string(wire.Parse(o.Body).ID) != string(c.ID) {
		t.Errorf("got %s: %+v", o.story(), o.Reply)
	}
	if o, _ := deliver(t, e, c, call.Failed); o.story() != "withhold unfired:concurrent_write" {
		t.Errorf("with the other writer refused: %s", o.story())
	}
	o, got = deliver(t, engine(t, instantly(1), always(fault(t, "concurrent_write", "as", `"http"`))), c)
	if got != nil || o.Status != 409 || o.Effect != call.NotRun || o.Outage {
		t.Errorf("with no call: %+v", o.Reply)
	}
}

func TestEditedArguments(t *testing.T) {
	const batch = `{"n": 1.0, "tags":["x","y"], "o":{"a.b":[ 1 , [2,2,2,2,2], 3,4 ]}, "request_id":"r1"}`
	for _, c := range []struct {
		fault                 Fault
		arguments, want, path string
	}{
		{fault(t, "partial_success"), batch, strings.Replace(batch, ", 3,4 ]", "]", 1), `arguments.o.a\.b`},
		{fault(t, "partial_success", "paths", `"tags"`, "ratio", "0.99"), batch, strings.Replace(batch, `,"y"`, "", 1), "arguments.tags"},
		{fault(t, "partial_success", "ratio", "0"), `{"a":[1]}`, `{"a":[]}`, "arguments.a"},
		{fault(t, "partial_success"), `{"a":[1]}`, `{"a":[1]}`, ""},
		{fault(t, "partial_success", "ratio", "1"), batch, batch, ""},
		{fault(t, "corrupt_arguments", "set", `{"n":7}`), batch, strings.Replace(batch, "1.0", "7", 1), "arguments.n"},
		{fault(t, "corrupt_arguments"), `{"request_id":"r1","a":null}`, `{"request_id":"r1","a":null}`, ""},
		{fault(t, "corrupt_arguments", "paths", `"nonce"`), `{"nonce":true,"a":1}`, `{"nonce":false,"a":1}`, "arguments.nonce"},
	} {
		o, got := deliver(t, engine(t, instantly(1), always(c.fault)), request(c.arguments))
		path := ""
		for _, change := range o.changes {
			path += change.Path
		}
		if string(got[0].Arguments) != c.want || path != c.path || o.Altered || strings.HasPrefix(o.story(), "unfired") != (path == "") {
			t.Errorf("%s on %s: %s, sent %s, changed %q", c.fault.kind, c.arguments, o.story(), got[0].Arguments, path)
		}
	}
}

func TestJunkArgumentsFitTheSchema(t *testing.T) {
	c := request(`{"seats":[{"class":"eco"}],"kind":"k","qty":2,"day":"2026-03-03","name":"AB12345","meta":{"op":"AB12345"},"idempotency_key":"k1"}`)
	c.Tool.IdempotencyKey = "meta.op"
	c.Tool.InputSchema = []byte(`{"$defs":{"C":{"enum":["eco","first"]}},"properties":{"kind":{"const":"k"},"qty":{"minimum":2,"maximum":3},
		"seats":{"items":{"properties":{"class":{"anyOf":[{"$ref":"#/$defs/C"},{"type":"null"}]}}}}}}`)
	for seed := range int64(10) {
		o, got := deliver(t, engine(t, instantly(seed), always(fault(t, "corrupt_arguments", "ratio", "1"))), c)
		sent := string(got[0].Arguments)
		if len(o.changes) != 4 || !strings.HasPrefix(sent, `{"seats":[{"class":"first"}],"kind":"k","qty":3,"day":"202`) ||
			!strings.HasSuffix(sent, `"meta":{"op":"AB12345"},"idempotency_key":"k1"}`) || strings.Count(sent, "AB12345") != 1 {
			t.Errorf("sent %s with %d changes", sent, len(o.changes))
		}
	}
}
