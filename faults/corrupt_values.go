package faults

import (
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/payload"
)

func corruptValues(ctx context.Context, f *firing) call.Reply {
	return f.editPayload(ctx, func(data *payload.Payload) {
		for _, v := range f.sample(data.Values(f.paths)) {
			old, replacement := v.Raw(), junk(f.rng)
			for payload.Equal(old, replacement) {
				replacement = junk(f.rng)
			}
			v.Replace(replacement)
		}
	})
}

// junk returns the sort of value that broken software leaves behind.
func junk(rng *rand.Rand) []byte {
	switch rng.IntN(4) {
	case 0:
		return fmt.Appendf(nil, "%d", -1-rng.Int32N(1<<31-1))
	case 1:
		return fmt.Appendf(nil, `"0x%08x"`, rng.Uint32())
	}
	constants := [...]string{`null`, `false`, `[]`, `{}`, `"NaN"`, `"undefined"`, `"[object Object]"`, `"\ufffd\ufffd\ufffd"`, `"#REF!"`}
	return []byte(constants[rng.IntN(len(constants))])
}
