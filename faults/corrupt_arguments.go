package faults

import (
	"context"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/arguments"
	"github.com/toolfault/toolfault/internal/payload"
	"github.com/toolfault/toolfault/internal/wire"
)

func corruptArguments(ctx context.Context, f *firing) call.Reply {
	return f.editArguments(ctx, func(data *payload.Payload) {
		if f.ratio > 0 && (f.values == nil || len(f.paths) > 0) {
			f.garbleArguments(data)
		}
		wire.Members(f.values, func(path string, value []byte) { data.Set(path, value) })
	})
}

func (f *firing) garbleArguments(data *payload.Payload) {
	paths := f.paths
	if len(paths) == 0 {
		paths = []string{"@this"} // each value apart, so that a key doesn't change with its twin
	}
	pick := func(p *payload.Payload) []payload.Value { return p.Values(paths) }
	values, spared := pick(data), f.sparesKeys()
	var edits []func()
	for i, path := range places(f.call.Arguments, pick) {
		if i >= len(values) || spared(path) {
			continue
		}
		if junk := storableJunk(f.dice, values[i].Raw(), rulesAt(f.call.Tool.InputSchema, steps(path))); junk != nil {
			edits = append(edits, func() { values[i].Replace(junk) })
		}
	}
	wanted := min(f.share(len(edits)), len(edits))
	for _, i := range f.dice.Perm(len(edits))[:wanted] {
		edits[i]()
	}
}

// sparesKeys tells the idempotency keys that no path names outright. With a
// changed key, the agent's careful retry would become a second write.
func (f *firing) sparesKeys() func(path string) bool {
	var named, configured []string
	if len(f.paths) > 0 {
		named = places(f.call.Arguments, func(p *payload.Payload) []payload.Value { return p.Fields(f.paths) })
	}
	if key := f.call.Tool.IdempotencyKey; key != "" {
		configured = places(f.call.Arguments, func(p *payload.Payload) []payload.Value { return p.Values([]string{key}) })
	}
	return func(path string) bool {
		isKey := slices.Contains(configured, path) || slices.ContainsFunc(steps(path), arguments.IsKey)
		return isKey && !slices.Contains(named, path)
	}
}

// steps splits the path of a change into its keys and indexes.
func steps(path string) (all []string) {
	var step strings.Builder
	for i := 0; i < len(path); i++ {
		switch {
		case path[i] == '.':
			all = append(all, step.String())
			step.Reset()
			continue
		case path[i] == '\\' && i+1 < len(path):
			i++
		}
		step.WriteByte(path[i])
	}
	return append(all, step.String())
}
