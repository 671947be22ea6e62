package term

import (
	"iter"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/toolfault/toolfault/internal/rawjson"
)

// Quoted yields the start and end of what stands between each pair of double quotes on a line.
// A string that was cut off runs to the end of its line.
func Quoted(text string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for at := 0; at < len(text); at++ {
			if text[at] != '"' {
				continue
			}
			start := at + 1
			for at = start; at < len(text) && text[at] != '"' && text[at] != '\n'; at++ {
				if text[at] == '\\' && at+1 < len(text) {
					at++
				}
			}
			if !yield(start, at) {
				return
			}
		}
	}
}

// Letters puts letters in place of escapes such as \u5c71, in the JSON strings of a text and of
// the JSON inside those. JSON keeps its meaning, and control characters stay escaped.
func Letters(text string) string {
	if !strings.Contains(text, `\u`) {
		return text
	}
	var out strings.Builder
	done := 0
	for start, end := range Quoted(text) {
		out.WriteString(text[done:start])
		content := text[start:end]
		if strings.Contains(content, `\\u`) {
			if inner := rawjson.Unescape(nil, content); rawjson.Valid(inner) {
				quoted := rawjson.Quote(Letters(string(inner)))
				content = string(quoted[1 : len(quoted)-1])
			}
		}
		writeLetters(&out, content)
		done = end
	}
	return out.String() + text[done:]
}

func writeLetters(out *strings.Builder, content string) {
	for content != "" {
		r, size := escapedRune(content)
		switch {
		case size > 0 && r != '"' && r != '\\' && (unicode.IsGraphic(r) || unicode.In(r, unicode.Join_Control, unicode.Bidi_Control) && !isOverride(r)):
			out.WriteRune(r)
		case content[0] == '\\':
			size = min(len(`\n`), len(content))
			out.WriteString(content[:size])
		default:
			size = 1
			out.WriteByte(content[0])
		}
		content = content[size:]
	}
}

// escapedRune reads a \u escape, or a surrogate pair of them. The size is 0 if text starts with neither.
func escapedRune(text string) (r rune, size int) {
	const width = len(`\u0000`)
	unit := func(text string) rune {
		if len(text) >= width && strings.HasPrefix(text, `\u`) {
			if n, err := strconv.ParseUint(text[len(`\u`):width], 16, 16); err == nil {
				return rune(n)
			}
		}
		return -1
	}
	r = unit(text)
	if r < 0 {
		return 0, 0
	}
	if pair := utf16.DecodeRune(r, unit(text[width:])); pair != unicode.ReplacementChar {
		return pair, 2 * width
	}
	return r, width
}
