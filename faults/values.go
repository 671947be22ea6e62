package faults

import (
	"context"
	"math"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/payload"
)

// editPayload is the frame of every value fault: it runs the call, lets change
// edit the data in the reply, and records what that came to.
func (f *firing) editPayload(ctx context.Context, change func(*payload.Payload)) call.Reply {
	reply := f.next.RoundTrip(ctx, f.call)
	if !answered(reply) {
		return f.pass(reply)
	}
	data := payload.Find(f.call.Method, reply.Body)
	change(data)
	body, changes := data.Render()
	if len(changes) == 0 {
		return f.pass(reply)
	}
	f.fired(changes...)
	reply.Body = body
	return reply
}

// sample picks the fault's ratio of the values, and at least one for a ratio above 0.
func (f *firing) sample(values []payload.Value) []payload.Value {
	if f.Ratio == 0 {
		return nil
	}
	wanted := max(1, int(math.Round(f.Ratio*float64(len(values)))))
	var chosen []payload.Value
	for i, v := range values {
		if f.dice.IntN(len(values)-i) < wanted-len(chosen) {
			chosen = append(chosen, v)
		}
	}
	return chosen
}
