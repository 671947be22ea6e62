package faults

import (
	"context"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/payload"
	"github.com/toolfault/toolfault/internal/rawjson"
)

func truncateFields(ctx context.Context, f *firing) call.Reply {
	return f.editPayload(ctx, func(data *payload.Payload) {
		for _, v := range data.Values(f.paths) {
			text, _ := v.Text()
			characters := 0
			for offset := range text {
				if characters == f.maxLength {
					v.Replace(rawjson.Quote(text[:offset]))
					break
				}
				characters++
			}
		}
	})
}
