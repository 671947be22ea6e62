package faults

import (
	"context"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/payload"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// typeCoercion turns numbers and booleans into strings. Where there are none, it
// turns strings that spell a number into numbers. Prose has no types, and stays.
func typeCoercion(ctx context.Context, f *firing) call.Reply {
	return f.editPayload(ctx, func(data *payload.Payload) {
		var spelled []payload.Value
		quoted := false
		for _, v := range data.Values(f.paths) {
			switch text, isString := v.Text(); {
			case v.InProse():
			case !isString && string(v.Raw()) != "null":
				v.Replace(rawjson.Quote(string(v.Raw())))
				quoted = true
			case spellsNumber(text):
				spelled = append(spelled, v)
			}
		}
		if quoted {
			return
		}
		for _, v := range spelled {
			text, _ := v.Text()
			v.Replace([]byte(text))
		}
	})
}

func spellsNumber(text string) bool {
	return text != "" && (text[0] == '-' || names.IsDigit(text[0])) && names.IsDigit(text[len(text)-1]) && rawjson.Valid([]byte(text))
}
