package faults

import (
	"context"
	"slices"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/payload"
)

// boundaryValue replaces each number with an extreme value. It leaves identifiers alone, unless paths
// selects them or there is no other number.
func boundaryValue(ctx context.Context, f *firing) call.Reply {
	extremes := [...]string{"0", "-1", "2147483647", "-2147483648", "4294967295", "9007199254740991"}
	return f.editPayload(ctx, func(data *payload.Payload) {
		numbers := slices.DeleteFunc(data.Values(f.paths), func(v payload.Value) bool {
			_, isNumber := v.Number()
			return !isNumber
		})
		if len(f.paths) == 0 && slices.ContainsFunc(numbers, func(v payload.Value) bool { return !v.IsIdentifier() }) {
			numbers = slices.DeleteFunc(numbers, payload.Value.IsIdentifier)
		}
		for _, v := range numbers {
			i := f.rng.IntN(len(extremes))
			if number, _ := v.Number(); payload.Canonical(number) == payload.Canonical(extremes[i]) {
				i = (i + 1) % len(extremes)
			}
			v.Replace([]byte(extremes[i]))
		}
	})
}
