package faults

import (
	"context"
	"math"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/payload"
	"github.com/toolfault/toolfault/internal/rawjson"
)

func partialSuccess(ctx context.Context, f *firing) call.Reply {
	return f.editArguments(ctx, func(data *payload.Payload) {
		paths := f.paths
		if len(paths) == 0 && rawjson.Valid(f.call.Arguments) {
			path, _ := longestList(f.call.Arguments)
			paths = []string{"@this" + path}
		}
		for _, v := range data.Fields(paths) {
			list := v.Raw()
			items := payload.Elements(list)
			switch kept := f.keptCount(len(items)); {
			case kept == len(items):
			case kept == 0:
				v.Replace([]byte("[]"))
			default:
				last := items[kept-1]
				v.Replace(slices.Concat(list[:cap(list)-cap(last)+len(last)], []byte("]")))
			}
		}
	})
}

// keptCount says how many of n items are delivered. A ratio between 0 and 1 drops some, but never all.
func (f *firing) keptCount(n int) int {
	kept := int(math.Round(f.ratio * float64(n)))
	if f.ratio == 0 || f.ratio == 1 {
		return kept
	}
	return min(max(min(kept, n-1), 1), n)
}

// longestList finds the longest outermost list, which is likely to be the batch and not, say, one
// item's tags.
func longestList(value []byte) (path string, length int) {
	if value[0] != '{' {
		return "", len(payload.Elements(value))
	}
	rawjson.Members(value, func(key string, member []byte) {
		if below, n := longestList(member); n > length {
			path, length = "."+gjson.Escape(key)+below, n
		}
	})
	return path, length
}
