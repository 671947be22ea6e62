package fallback

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
)

var (
	success   = call.Reply{Body: []byte(`{"id":1,"result":{"content":[]}}`), Effect: call.Committed}
	toolError = call.Reply{Body: []byte(`{"id":1,"result":{"content":[{"text":"sold out"}],"isError":true}}`), Effect: call.Failed}
	refused   = call.Reply{Err: errors.New("connection refused"), Effect: call.NotRun}
	lost      = call.Reply{Status: http.StatusGatewayTimeout, Effect: call.Unknown}
	read      = call.Tool{Name: "search", DeclaredRead: true}
	write     = call.Tool{Name: "book", Write: true}
)

func rpcError(code int, effect call.Effect) call.Reply {
	return call.Reply{Body: wire.ErrorMessage([]byte("1"), code, "no", nil), Effect: effect}
}

// A rig is the stage between two scripted servers. It is also the stage's State,
// and the Agent and Journal of its calls.
type rig struct {
	call.Unattended
	stage call.Stage

	primary, secondary call.Reply
	// delay is how long the primary takes.
	delay time.Duration
	// lacks is a tool that the secondary does not have.
	lacks    string
	engaged  bool
	stateErr error

	state      map[string][]byte
	asked      []string
	mapped     *call.Call
	noFailover string
}

func newRig(rules Rules, primary call.Reply) *rig {
	r := &rig{primary: primary, secondary: success, state: map[string][]byte{}}
	var mu sync.Mutex
	ask := func(c *call.Call) {
		mu.Lock()
		defer mu.Unlock()
		r.asked = append(r.asked, c.Server)
	}
	first := call.StageFunc(func(_ context.Context, c *call.Call) call.Reply {
		ask(c)
		time.Sleep(r.delay)
		return r.primary
	})
	second := call.StageFunc(func(_ context.Context, c *call.Call) call.Reply {
		ask(c)
		r.mapped = c
		return r.secondary
	})
	tool := func(_ context.Context, name string) (call.Tool, bool) { return call.Tool{Name: name}, name != r.lacks }
	r.stage = New(first, Secondary{Stage: second, Name: "backup", Tool: tool}, rules, r)
	return r
}

func (r *rig) Update(key string, change func([]byte) []byte) ([]byte, error) {
	r.state[key] = change(r.state[key])
	return r.state[key], r.stateErr
}

func (r *rig) Engaged() bool { return r.engaged }

func (r *rig) Note(note call.Note) { r.noFailover += note.NoFailover }

// expect makes a call, and checks which servers get it.
func (r *rig) expect(t *testing.T, tool call.Tool, arguments, servers string) call.Reply {
	t.Helper()
	r.asked = nil
	body := fmt.Appendf(nil, `{"id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, tool.Name, arguments)
	reply := r.stage.RoundTrip(t.Context(), &call.Call{
		Server: "shop", Method: call.ToolsCall, Tool: tool, Body: body, ID: []byte("1"), Arguments: []byte(arguments), Agent: r, Journal: r,
	})
	if got := strings.Join(r.asked, " "); got != servers {
		t.Errorf("%s %s went to %q, want %q", tool.Name, arguments, got, servers)
	}
	return reply
}

func TestWhichRepliesLeadToTheSecondary(t *testing.T) {
	const stays, moves = "shop", "shop backup"
	for name, c := range map[string]struct {
		rules   Rules
		tool    call.Tool
		primary call.Reply
		want    string
	}{
		"success":                  {Rules{}, read, success, stays},
		"tool error":               {Rules{}, read, toolError, stays},
		"tool error, if asked":     {Rules{OnToolError: true}, read, toolError, moves},
		"invalid params":           {Rules{}, read, rpcError(wire.InvalidParams, call.Failed), stays},
		"internal error":           {Rules{}, read, rpcError(wire.InternalError, call.Unknown), moves},
		"401":                      {Rules{}, read, call.Reply{Status: 401, Effect: call.Failed}, stays},
		"404":                      {Rules{}, read, call.Reply{Status: 404, Effect: call.Failed}, moves},
		"429":                      {Rules{}, read, call.Reply{Status: 429, Effect: call.Failed}, moves},
		"not JSON":                 {Rules{}, read, call.Reply{Body: []byte("<html>"), Effect: call.Unknown}, moves},
		"gap in a recording":       {Rules{}, read, call.Reply{Source: call.Missed, Err: errors.New("miss")}, stays},
		"write that never left":    {Rules{}, write, refused, moves},
		"write that may have run":  {Rules{}, write, lost, stays},
		"such a write, if asked":   {Rules{AlwaysWrites: true}, write, lost, moves},
		"read by its name alone":   {Rules{}, call.Tool{Name: "get_or_create"}, lost, stays},
		"read that may have begun": {Rules{}, read, lost, moves},
	} {
		t.Run(name, func(t *testing.T) { newRig(c.rules, c.primary).expect(t, c.tool, `{}`, c.want) })
	}
}

func TestTheRetryOfAnUncertainWriteNeverGoesToTheSecondary(t *testing.T) {
	r := newRig(Rules{}, lost)
	r.expect(t, write, `{"seat":1}`, "shop")
	r.primary, r.noFailover = refused, ""
	r.expect(t, write, `{"seat":1}`, "shop")
	if !strings.Contains(r.noFailover, "an earlier try") {
		t.Errorf("the reason is %q", r.noFailover)
	}
	r.expect(t, write, `{"seat":2}`, "shop backup")
	r.expect(t, write, `{"seat":1}`, "shop")
}

func TestCallsStayWithTheSecondaryOnceItHasTakenAWrite(t *testing.T) {
	r := newRig(Rules{}, refused)
	r.secondary = toolError
	r.expect(t, write, `{}`, "shop backup")
	r.secondary = success
	r.expect(t, write, `{}`, "shop backup")
	r.primary = success
	r.expect(t, read, `{}`, "backup")
	r.lacks = read.Name
	r.expect(t, read, `{}`, "shop")
}

func TestACallStaysIfOnlyThePrimaryCanServeIt(t *testing.T) {
	r := newRig(Rules{}, refused)
	r.lacks = read.Name
	if r.expect(t, read, `{}`, "shop"); r.noFailover != "backup has no tool search" {
		t.Errorf("the reason is %q", r.noFailover)
	}
	r.lacks, r.engaged = "", true
	r.expect(t, read, `{}`, "shop")
}

func TestTheSecondaryGetsItsOwnNames(t *testing.T) {
	r := newRig(Rules{Tools: map[string]Mapping{"search": {Name: "find", Arguments: map[string]string{"q": "text"}}}}, refused)
	r.expect(t, read, `{"text":"tea"}`, "shop backup")
	if want := `{"name":"find","arguments":{"q":"tea"}}`; string(wire.Parse(r.mapped.Body).Params) != want || !r.mapped.Secondary {
		t.Errorf("the secondary got %s, want %s", r.mapped.Body, want)
	}
}

func TestOneErrorTellsOfBothFailures(t *testing.T) {
	outage := toolError
	outage.Outage = true
	for want, primary := range map[string]call.Reply{
		"HTTP 504":            lost,
		"no answer":           {Ending: call.Silent, Effect: call.Unknown},
		"connection closed":   {Ending: call.Dropped, Effect: call.Unknown},
		"no":                  rpcError(wire.InternalError, call.Unknown),
		"an unreadable reply": {Body: []byte("<html>"), Effect: call.Unknown},
		"sold out":            outage,
	} {
		r := newRig(Rules{}, primary)
		r.secondary = refused
		reply := r.expect(t, read, `{}`, "shop backup")
		if !strings.Contains(string(reply.Body), "shop ("+want+") or from its fallback backup (connection refused)") ||
			reply.Effect != primary.Effect || wire.Parse(reply.Body).IsToolError() != primary.Outage {
			t.Errorf("%s: got %s, with effect %s", want, reply.Body, reply.Effect)
		}
	}
}

func TestOnlyAReadStopsWaitingForASlowPrimary(t *testing.T) {
	for _, c := range []struct {
		rules          Rules
		tool           call.Tool
		lacks, servers string
		want           time.Duration
	}{
		{Rules{}, read, "", "shop backup", defaultTimeout},
		{Rules{Timeout: time.Second}, read, "", "shop backup", time.Second},
		{Rules{}, read, read.Name, "shop", time.Hour},
		{Rules{}, write, "", "shop", time.Hour},
	} {
		synctest.Test(t, func(t *testing.T) {
			r := newRig(c.rules, success)
			r.delay, r.lacks = time.Hour, c.lacks
			start := time.Now()
			if reply := r.expect(t, c.tool, `{}`, c.servers); reply.Effect != call.Committed || time.Since(start) != c.want {
				t.Errorf("%s was %s after %v, want committed after %v", c.tool.Name, reply.Effect, time.Since(start), c.want)
			}
			time.Sleep(time.Hour) // lets the primary finish
		})
	}
}

func TestACallIsRefusedIfItsStateCannotBeStored(t *testing.T) {
	r := newRig(Rules{}, success)
	r.stateErr = errors.New("disk full")
	if reply := r.expect(t, write, `{}`, ""); reply.Effect != call.NotRun || !errors.Is(reply.Err, r.stateErr) {
		t.Errorf("got %+v", reply)
	}
}
