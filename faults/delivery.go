package faults

import (
	"context"
	"fmt"

	"github.com/tidwall/sjson"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// deliverExtra sends a call that the agent did not make, past the scenario's
// other faults, and returns its effect. It gets an id of its own, and no
// progress token, so nothing that the server says of it is taken for the agent's.
func (f *firing) deliverExtra(ctx context.Context, c call.Call) call.Effect {
	// A number that no client counts up to, and that still fits in 32 bits.
	number := 1<<30 + dice(fmt.Sprintf("%d %s", f.dice.Uint64(), c.ID)).IntN(1<<30)
	format := "%d"
	if rawjson.Text(c.ID) != "" {
		format = `"%d"`
	}
	c.ID = fmt.Appendf(nil, format, number)
	c.Body = wire.WithID(c.Body, c.ID)
	if body, err := sjson.DeleteBytes(c.Body, "params._meta.progressToken"); err == nil {
		c.Body = body
	}
	return f.server.RoundTrip(ctx, &c).Effect
}
