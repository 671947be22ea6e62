package wire

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/toolfault/toolfault/internal/rawjson"
)

// WithArguments returns a call's frame with other arguments, or with none if they are nil.
func WithArguments(frame, arguments []byte) []byte {
	params := Parse(frame).Params
	if old := rawjson.Field(params, "arguments"); old != nil && arguments != nil {
		return rawjson.Replace(frame, old, arguments)
	}
	return rawjson.Replace(frame, params, rawjson.WithField(params, "arguments", arguments))
}

// OwnID returns an id for a request of toolfault's own, of the same type as the agent's. It is higher
// than any client's counter will reach, and still fits in 32 bits. intN draws as rand.IntN does.
func OwnID(like []byte, intN func(int) int) []byte {
	const lowest = 1 << 30
	format := "%d"
	if bytes.HasPrefix(like, []byte(`"`)) {
		format = `"%d"`
	}
	return fmt.Appendf(nil, format, lowest+intN(lowest))
}

// TextBlock returns the content block for a text.
func TextBlock(text string) []byte {
	return slices.Concat([]byte(`{"type":"text","text":`), rawjson.Quote(text), []byte("}"))
}
