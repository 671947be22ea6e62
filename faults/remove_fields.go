package faults

import (
	"context"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/payload"
)

func removeFields(ctx context.Context, f *firing) call.Reply {
	return f.editPayload(ctx, func(data *payload.Payload) {
		for _, field := range f.sample(data.Fields(f.paths)) {
			field.Remove()
		}
	})
}
