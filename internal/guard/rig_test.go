package guard

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/ledger"
)

// A rig is guards in front of a server whose replies the test lists. Its clock moves only in waits.
type rig struct {
	call.Unattended
	stage call.Stage
	run   *ledger.Run
	tools map[string]call.Tool
	now   time.Time
	// replies are used up in order, but for the last. So are reads, for the guards' own calls.
	replies, reads []call.Reply
	// sent and asked hold the arguments that the server got in the agent's calls, and in the guards' own.
	sent, asked, acts []string
	pauses            []time.Duration
}

const keyedSchema = `{"type":"object","properties":{"idempotency_key":{"type":"string"}}}`

func newRig(t *testing.T, guards string, replies ...call.Reply) *rig {
	t.Helper()
	run, err := ledger.Open(filepath.Join(t.TempDir(), "run"), ledger.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = run.Close() })
	r := &rig{run: run, now: time.Now(), replies: replies, tools: map[string]call.Tool{
		"book":          {Write: true, InputSchema: []byte(keyedSchema), ReadBack: "list_bookings"},
		"send_message":  {Write: true, ReadBack: "list_bookings"},
		"list_bookings": {DeclaredRead: true},
	}}
	r.launch(guards)
	return r
}

// launch starts the guards anew in the same run, as a new shim does.
func (r *rig) launch(guards string) {
	take := func(list *[]call.Reply, c *call.Call) call.Reply {
		reply := (*list)[0]
		if len(*list) > 1 {
			*list = (*list)[1:]
		}
		reply.Body = wire.WithID(reply.Body, c.ID)
		return reply
	}
	r.stage = Stage(strings.Fields(guards), &Env{
		State: r.run, Tool: r.tool, Now: func() time.Time { return r.now },
		Sleep: func(_ context.Context, d time.Duration) { r.now, r.pauses = r.now.Add(d), append(r.pauses, d) },
		Own: func(_ context.Context, _, own *call.Call) call.Reply {
			r.asked = append(r.asked, string(own.Arguments))
			return take(&r.reads, own)
		},
	}, call.StageFunc(func(_ context.Context, c *call.Call) call.Reply {
		r.sent = append(r.sent, string(rawjson.Field(c.Body, "params", "arguments")))
		return take(&r.replies, c)
	}))
}

func (r *rig) tool(name string) call.Tool {
	tool := r.tools[name]
	tool.Name = name
	return tool
}

func (r *rig) Note(n call.Note) {
	if n.Guarded != nil {
		r.acts = append(r.acts, string(n.Guarded.Action))
	}
}

func (r *rig) reply(tool, arguments string) call.Reply {
	body := wire.RequestMessage([]byte("7"), call.ToolsCall, fmt.Appendf(nil, `{"name":%q,"arguments":%s}`, tool, arguments))
	c := &call.Call{Server: "s", Method: call.ToolsCall, Tool: r.tool(tool), Body: body, ID: []byte("7"), Arguments: []byte(arguments), Agent: r, Journal: r}
	return r.stage.RoundTrip(context.Background(), c)
}

// call returns the text that the agent is shown, after "error: " if it is one.
func (r *rig) call(tool, arguments string) string {
	shown := messageOf(r.reply(tool, arguments), r.now)
	if evidence.IsError(shown) {
		return "error: " + evidence.Text(shown)
	}
	return evidence.Text(shown)
}

// keys gives each key that the server got a letter, as in "AAB".
func (r *rig) keys() (letters string) {
	seen := map[string]rune{"": '-'}
	for _, arguments := range r.sent {
		key := string(rawjson.Field([]byte(arguments), "idempotency_key"))
		if seen[key] == 0 {
			seen[key] = 'A' + rune(len(seen)-1)
		}
		letters += string(seen[key])
	}
	return letters
}

func result(raw string) call.Reply {
	return call.Reply{Body: wire.ResultMessage([]byte("0"), []byte(raw))}
}

func says(text string) call.Reply {
	return result(`{"content":[` + string(wire.TextBlock(text)) + `]}`)
}

func fails(text string) call.Reply {
	return result(`{"content":[` + string(wire.TextBlock(text)) + `],"isError":true}`)
}

func timeout() call.Reply {
	return call.Reply{Body: wire.ErrorMessage([]byte("0"), wire.InternalError, "Request timed out", nil)}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func contains(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%q lacks %q", got, part)
		}
	}
}
