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
		paths = []string{"@this"} // each value apart, so that a key doesn't change with its twin
	}
	spared, inputSchema := f.sparesKeys(data), f.call.Tool.InputSchema
	if len(inputSchema) > schema.MostBytes {
		inputSchema = nil
	}
	var edits []func()
	for _, v := range data.Values(paths) {
		steps := v.Steps()
		if spared(v, steps) {
			continue
		}
		if junk := storableJunk(f.dice, v.Raw(), rulesAt(inputSchema, steps)); junk != nil {
			edits = append(edits, func() { v.Replace(junk) })
		}
	}
	wanted := min(f.share(len(edits)), len(edits))
	for _, i := range f.dice.Perm(len(edits))[:wanted] {
		edits[i]()
	}
}

// sparesKeys tells the idempotency keys that no path names outright. With a
// changed key, the agent's careful retry would become a second write.
func (f *firing) sparesKeys(data *payload.Payload) func(v payload.Value, steps []string) bool {
	var named, configured []payload.Value
	if len(f.paths) > 0 {
		named = data.Fields(f.paths)
	}
	if key := f.call.Tool.IdempotencyKey; key != "" {
		configured = data.Values([]string{key})
	}
	// Many values share their steps, and a name is slow to judge.
	judged := map[string]bool{}
	namesKey := func(step string) bool {
		isKey, known := judged[step]
		if !known {
			isKey = intent.IsKey(step)
			judged[step] = isKey
		}
		return isKey
	}
	return func(v payload.Value, steps []string) bool {
		return (slices.ContainsFunc(configured, v.Is) || slices.ContainsFunc(steps, namesKey)) && !slices.ContainsFunc(named, v.Is)
	}
}
