package faults

import (
	"context"
	"strconv"
	"strings"

	"github.com/tidwall/sjson"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/payload"
	"github.com/toolfault/toolfault/internal/wire"
)

// editArguments is the frame of the kinds that change what is sent: it lets
// change edit the arguments, records what that came to, and runs the call.
func (f *firing) editArguments(ctx context.Context, change func(*payload.Payload)) call.Reply {
	sent := wire.Field(wire.Parse(f.call.Body).Params, "arguments")
	data := payload.Of(sent)
	if sent == nil && f.call.Method != call.ResourcesRead {
		data = payload.Of([]byte("{}"))
	}
	change(data)
	edited, changes := data.Render()

	c, err := *f.call, error(nil)
	if c.Arguments = wire.OneLine(edited); sent != nil {
		c.Body = wire.Replace(c.Body, sent, c.Arguments)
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

// places returns the path of each value that pick takes from the arguments, in
// pick's order. It numbers the values in a copy, and reads where the changes fell.
func places(arguments []byte, pick func(*payload.Payload) []payload.Value) []string {
	draft := payload.Of(arguments)
	values := pick(draft)
	for i, v := range values {
		v.Replace([]byte(`"\u0000` + strconv.Itoa(i) + `"`))
	}
	_, changes := draft.Render()
	paths := make([]string, len(values))
	for _, change := range changes {
		if i, err := strconv.Atoi(strings.TrimPrefix(wire.Text(change.To), "\x00")); err == nil {
			paths[i] = change.Path
		}
	}
	return paths
}

func argumentPathsOption(summary string) Option {
	o := pathsOption()
	o.Summary = "gjson paths into the arguments; " + summary
	return o
}
