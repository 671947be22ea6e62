package faults

import (
	"context"
	"fmt"

	"github.com/tidwall/sjson"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
)

// deliverExtra sends a call that the agent did not make, bypassing the scenario's other faults, and
// returns its effect. The call gets its own id and no progress token, so that the server's messages
// about it are not mistaken for the agent's.
func (f *firing) deliverExtra(ctx context.Context, c call.Call) call.Effect {
	c.ID = wire.OwnID(c.ID, seededRand(fmt.Sprintf("%d %s", f.rng.Uint64(), c.ID)).IntN)
	c.Body = wire.WithID(c.Body, c.ID)
	if body, err := sjson.DeleteBytes(c.Body, "params._meta.progressToken"); err == nil {
		c.Body = body
	}
	return f.server.RoundTrip(ctx, &c).Effect
}
