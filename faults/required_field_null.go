package faults

import (
	"context"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/lookalike"
	"github.com/toolfault/toolfault/internal/mcp/payload"
)

// requiredFieldNull puts null in the fields that paths name. With no paths it
// takes one field, an identifier if it can, from those that the outputSchema
// requires, or from all where it requires none.
func requiredFieldNull(ctx context.Context, f *firing) call.Reply {
	return f.editReply(ctx, func(body []byte) ([]byte, []call.Change) {
		data, paths := payload.Find(f.call.Method, body), f.paths
		if s := f.outputSchema(); s != nil && len(paths) == 0 {
			paths = s.Required(structuredContent(body))
		}
		fields := slices.DeleteFunc(data.Fields(paths), func(v payload.Value) bool { return string(v.Raw()) == "null" })
		if len(f.paths) == 0 && len(fields) > 0 {
			fields = []payload.Value{slices.MaxFunc(fields, func(a, b payload.Value) int { return importance(a) - importance(b) })}
		}
		for _, field := range fields {
			field.Nullify()
		}
		return data.Render()
	})
}

func importance(field payload.Value) int {
	switch text, _ := field.Text(); {
	case field.IsContainer():
		return 0
	case field.IsIdentifier():
		return 3
	case text != "" && !strings.Contains(text, " ") && lookalike.Classify(text) == lookalike.Identifier:
		return 2
	}
	return 1
}
