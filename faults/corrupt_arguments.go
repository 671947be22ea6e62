package faults

import (
	"context"
	"slices"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/intent"
	"github.com/toolfault/toolfault/internal/mcp/payload"
	"github.com/toolfault/toolfault/internal/mcp/schema"
	"github.com/toolfault/toolfault/internal/rawjson"
)

func corruptArguments(ctx context.Context, f *firing) call.Reply {
	return f.editArguments(ctx, func(data *payload.Payload) {
		if f.ratio > 0 && (f.values == nil || len(f.paths) > 0) {
			f.garbleArguments(data)
		}
		rawjson.Members(f.values, func(path string, value []byte) { data.Set(path, value) })
	})
}

func (f *firing) garbleArguments(data *payload.Payload) {
	paths := f.paths
	if len(paths) == 0 {
		paths = []string{"@this"} // visit each value separately, so that a key does not change along with an equal value
	}
	protected, inputSchema := f.protectedKeys(data), f.call.Tool.InputSchema
	if len(inputSchema) > schema.MaxBytes {
		inputSchema = nil
	}
	var edits []func()
	for _, v := range data.Values(paths) {
		steps := v.Steps()
		if protected(v, steps) {
			continue
		}
		if junk := storableJunk(f.rng, v.Raw(), rulesAt(inputSchema, steps)); junk != nil {
			edits = append(edits, func() { v.Replace(junk) })
		}
	}
	wanted := min(f.sampleSize(len(edits)), len(edits))
	for _, i := range f.rng.Perm(len(edits))[:wanted] {
		edits[i]()
	}
}

// protectedKeys returns a test for the idempotency keys that paths does not name directly. These must
// not change, or the agent's safe retry would become a second write.
func (f *firing) protectedKeys(data *payload.Payload) func(v payload.Value, steps []string) bool {
	var named, configured []payload.Value
	if len(f.paths) > 0 {
		named = data.Fields(f.paths)
	}
	if key := f.call.Tool.IdempotencyKey; key != "" {
		configured = data.Values([]string{key})
	}
	// IsKey is slow and many values have path steps in common, so its results are cached.
	cache := map[string]bool{}
	isKeyName := func(step string) bool {
		isKey, cached := cache[step]
		if !cached {
			isKey = intent.IsKey(step)
			cache[step] = isKey
		}
		return isKey
	}
	return func(v payload.Value, steps []string) bool {
		return (slices.ContainsFunc(configured, v.Is) || slices.ContainsFunc(steps, isKeyName)) && !slices.ContainsFunc(named, v.Is)
	}
}
