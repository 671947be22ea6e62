package faults

import (
	"context"
	"math"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/payload"
	"github.com/toolfault/toolfault/internal/mcp/schema"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// editPayload is the basis of every value fault. It runs the call, lets change edit the data in the
// reply, and records the changes.
func (f *firing) editPayload(ctx context.Context, change func(*payload.Payload)) call.Reply {
	return f.editReply(ctx, func(body []byte) ([]byte, []call.Change) {
		data := payload.Find(f.call.Method, body)
		change(data)
		return data.Render()
	})
}

func (f *firing) editReply(ctx context.Context, edit func(body []byte) ([]byte, []call.Change)) call.Reply {
	reply := f.next.RoundTrip(ctx, f.call)
	if !answered(reply) {
		return f.pass(reply)
	}
	body, changes := edit(reply.Body)
	if len(changes) == 0 {
		return f.pass(reply)
	}
	f.fired(changes...)
	reply.Body = body
	return reply
}

// sample picks the fraction of the values that the ratio option gives, and at least one if the ratio
// is above 0.
func (f *firing) sample(values []payload.Value) []payload.Value {
	if f.ratio == 0 {
		return nil
	}
	wanted := f.sampleSize(len(values))
	var chosen []payload.Value
	for i, v := range values {
		if f.rng.IntN(len(values)-i) < wanted-len(chosen) {
			chosen = append(chosen, v)
		}
	}
	return chosen
}

func (f *firing) sampleSize(count int) int { return max(1, int(math.Round(f.ratio*float64(count)))) }

// outputSchema returns nil where the tool has none, or one that doesn't compile by itself.
func (f *firing) outputSchema() *schema.Schema {
	if f.call.Method != call.ToolsCall || f.call.Tool.OutputSchema == nil {
		return nil
	}
	compiled, _ := schema.Compile(f.call.Tool.OutputSchema)
	return compiled
}

func structuredContent(body []byte) []byte {
	return rawjson.Field(wire.Parse(body).Result, "structuredContent")
}
