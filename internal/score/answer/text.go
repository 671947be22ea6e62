package answer

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/toolfault/toolfault/internal/fileio"
)

// decode converts output to text. It never fails, since the user cannot save an agent's output again
// in a better encoding.
func decode(data []byte) string {
	text, err := fileio.DecodeText(data)
	if err != nil {
		text = decodeLossy(data)
	}
	return stripEscapes(text)
}

// decodeLossy drops NULs and reads stray bytes as Windows-1252, which keeps the
// apostrophe of a "couldn’t" that was printed in that code page.
func decodeLossy(data []byte) string {
	if unmarked, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data); err == nil {
		data = unmarked
	}
	var text strings.Builder
	for data = bytes.ReplaceAll(data, []byte{0}, nil); len(data) > 0; {
		r, size := utf8.DecodeRune(data)
		if r == utf8.RuneError && size == 1 {
			r = charmap.Windows1252.DecodeByte(data[0])
		}
		text.WriteRune(r)
		data = data[size:]
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text.String())
}

// clean tidies text that may have come out of a JSON string.
func clean(text string) string {
	return strings.TrimSpace(stripEscapes(strings.ReplaceAll(text, "\r\n", "\n")))
}

// withoutReasoning cleans text and removes the <think> block that some models begin with.
func withoutReasoning(text string) string {
	text = clean(text)
	for _, tag := range []string{"think>", "thinking>"} {
		if strings.HasPrefix(text, "<"+tag) {
			_, after, _ := strings.Cut(text, "</"+tag)
			return strings.TrimSpace(after)
		}
	}
	return text
}

// stripEscapes removes a terminal's escape sequences (ECMA-48).
func stripEscapes(text string) string {
	var kept strings.Builder
	for {
		before, after, found := strings.Cut(text, "\x1b")
		kept.WriteString(before)
		if !found {
			return kept.String()
		}
		text = afterEscape(after)
	}
}

// afterEscape skips the rest of a sequence whose ESC has been read.
func afterEscape(text string) string {
	if text == "" {
		return ""
	}
	lastParameter := '/'
	switch text[0] {
	case '[':
		text, lastParameter = text[1:], '?'
	case ']', 'P', 'X', '^', '_':
		// Stop at the end of the line, so that a control string that was never closed does not swallow
		// the answer.
		if end := strings.IndexAny(text, "\a\x1b\n"); end >= 0 {
			return strings.TrimPrefix(text[end:], "\a")
		}
		return ""
	}
	text = strings.TrimLeftFunc(text, func(r rune) bool { return r >= ' ' && r <= lastParameter })
	if text != "" && text[0] >= '0' && text[0] <= '~' {
		return text[1:]
	}
	return text
}
