package payload

import (
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/internal/rawjson"
)

// A splice puts text in place of the bytes from start to end. Lists of them
// are in order and never overlap.
type splice struct {
	start, end int
	text       string
}

func apply(whole []byte, splices []splice) []byte {
	out, at := make([]byte, 0, len(whole)), 0
	for _, s := range splices {
		out = append(append(out, whole[at:s.start]...), s.text...)
		at = s.end
	}
	return append(out, whole[at:]...)
}

// lift turns splices of a string's content into splices of the text in which
// the raw string stands at offset, so that all other escapes stay as they were.
func lift(splices []splice, raw string, offset int) []splice {
	at, decoded := 1, 0
	seek := func(target int) int {
		for decoded < target {
			if raw[at] != '\\' {
				at, decoded = at+1, decoded+1
				continue
			}
			r, size := rawjson.EscapeAt(raw[at:])
			at, decoded = at+size, decoded+utf8.RuneLen(r)
		}
		return offset + at
	}
	for i, s := range splices {
		quoted := rawjson.Quote(s.text)
		splices[i] = splice{seek(s.start), seek(s.end), string(quoted[1 : len(quoted)-1])}
	}
	return splices
}

// unquote decodes a valid JSON string. It shares unescape with lift, since
// the two must agree on every length, even that of a lone surrogate.
func unquote(raw string) string {
	rest := raw[1 : len(raw)-1]
	i := strings.IndexByte(rest, '\\')
	if i < 0 {
		return rest
	}
	var out strings.Builder
	out.Grow(len(rest))
	for ; i >= 0; i = strings.IndexByte(rest, '\\') {
		r, size := rawjson.EscapeAt(rest[i:])
		out.WriteString(rest[:i])
		out.WriteRune(r)
		rest = rest[i+size:]
	}
	out.WriteString(rest)
	return out.String()
}

// validScalar is safe from gjson's recursion, as a scalar opens no bracket.
func validScalar(raw string) bool { return gjson.Valid(raw) }
