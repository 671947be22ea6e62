package faults

import (
	"context"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/payload"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// setFields puts each value of set at its path, and adds the fields that are missing.
func setFields(ctx context.Context, f *firing) call.Reply {
	return f.editPayload(ctx, func(data *payload.Payload) {
		rawjson.Members(wire.OneLine(f.values), func(path string, value []byte) {
			if len(f.paths) == 0 {
				data.Set(path, value)
			}
			for _, scope := range f.paths {
				data.Set(scope+"."+path, value)
			}
		})
	})
}
