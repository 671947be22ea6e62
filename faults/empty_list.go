package faults

import (
	"context"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/payload"
)

// emptyList empties every outermost list.
func emptyList(ctx context.Context, f *firing) call.Reply {
	return f.editPayload(ctx, func(data *payload.Payload) {
		for _, list := range data.Lists(f.paths) {
			list.Replace([]byte("[]"))
		}
	})
}
