package faults

import (
	"context"

	"github.com/tidwall/sjson"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/payload"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// editArguments is the basis of the kinds that change a call's arguments. It lets change edit them,
// records the changes and runs the call.
func (f *firing) editArguments(ctx context.Context, change func(*payload.Payload)) call.Reply {
	sent := rawjson.Field(wire.Parse(f.call.Body).Params, "arguments")
	data := payload.Of(sent)
	if sent == nil && f.call.Method != call.ResourcesRead {
		data = payload.Of([]byte("{}"))
	}
	change(data)
	edited, changes := data.Render()

	var err error
	c := *f.call
	c.Arguments = wire.OneLine(edited)
	if sent != nil {
		c.Body = rawjson.Replace(c.Body, sent, c.Arguments)
	} else if len(changes) > 0 {
		c.Body, err = sjson.SetRawBytes(c.Body, "params.arguments", c.Arguments)
	}
	if len(changes) == 0 || err != nil {
		f.unfired()
		return f.next.RoundTrip(ctx, f.call)
	}
	for i := range changes {
		changes[i].Path = "arguments." + changes[i].Path
	}
	f.fired(changes...)
	return f.next.RoundTrip(ctx, &c)
}

func argumentPathsOption(summary string) Option {
	o := pathsOption()
	o.Summary = "gjson paths into the arguments; " + summary
	return o
}
