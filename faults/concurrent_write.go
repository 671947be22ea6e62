package faults

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/intent"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/rawjson"
)

const concurrentWriteKind = "concurrent_write"

func concurrentWrite(ctx context.Context, f *firing) call.Reply {
	if f.otherCall == nil {
		const text = "Conflict: the resource was modified by another request"
		return f.fail(ctx, failure{text: text, code: wire.InternalError, status: http.StatusConflict}, call.NotRun)
	}
	f.call.Agent.Withhold()
	theirs := f.deliverExtra(ctx, f.otherWritersCall())
	if theirs == call.NotRun || theirs == call.Failed {
		f.unfired() // nothing was written, so the agent meets no conflict
	} else {
		f.fired()
	}
	reply := f.next.RoundTrip(ctx, f.call)
	reply.Effect = intent.StrongerEffect(reply.Effect, theirs)
	return reply
}

// otherWritersCall keeps the agent's _meta, which stateless revisions need on every request.
func (f *firing) otherWritersCall() call.Call {
	c := *f.call
	if name := rawjson.Text(rawjson.Field(f.otherCall, "tool")); c.Method != call.ToolsCall || c.Tool.Name != name {
		c.Tool = call.Tool{Name: name, Write: true}
	}
	c.OtherWriter, c.Method, c.Arguments = true, call.ToolsCall, []byte("{}")
	if arguments := rawjson.Field(f.otherCall, "arguments"); arguments != nil {
		c.Arguments = wire.OneLine(arguments)
	}
	params := fmt.Appendf(nil, `"name":%s,"arguments":%s`, rawjson.Quote(c.Tool.Name), c.Arguments)
	if meta := rawjson.Field(wire.Parse(c.Body).Params, "_meta"); meta != nil {
		params = fmt.Appendf(params, `,"_meta":%s`, meta)
	}
	c.Body = fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"method":%q,"params":{%s}}`, c.ID, c.Method, params)
	return c
}

func callOption() Option {
	return Option{
		Name: "call", Type: Object, checkObject: checkCall, field: func(f *Fault) any { return &f.otherCall },
		Summary: "the other writer's tool and arguments; without it the agent gets a conflict error, and its call does not run",
	}
}

func checkCall(object []byte) (err error) {
	rawjson.Members(object, func(key string, value []byte) {
		switch {
		case key != "tool" && key != "arguments":
			err = fmt.Errorf("call has no key %q%s", key, names.DidYouMean(key, []string{"tool", "arguments"}))
		case key == "arguments" && value[0] != '{':
			err = fmt.Errorf("the arguments of call must be keys and values, not %.60s", value)
		}
	})
	if err == nil && rawjson.Text(rawjson.Field(object, "tool")) == "" {
		return errors.New("call needs the name of a tool, as in call: {tool: book_seat, arguments: {seat: 12A}}")
	}
	return err
}
