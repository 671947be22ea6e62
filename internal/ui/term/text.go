// Package term prints text that came from tools and servers, so that it
// stays text: it cannot move the cursor, change colours or reorder a line.
package term

import (
	"strings"
	"unicode"

	"github.com/clipperhouse/displaywidth"
)

// Clean returns s as one line. Each run of white space that holds a line break
// or a tab becomes one space. The direction marks of ordinary text are left out,
// and other control characters and invalid bytes become U+FFFD.
func Clean(s string) string {
	out := make([]rune, 0, len(s))
	afterBreak := false
	for _, r := range WithoutIsolates(s) {
		switch {
		case r == '\n' || r == '\r' || r == '\t' || r == '\u2028' || r == '\u2029':
			if len(out) == 0 || out[len(out)-1] != ' ' {
				out = append(out, ' ')
			}
			afterBreak = true
			continue
		case r == ' ' && afterBreak, IsDirectionMark(r):
			continue
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			r = unicode.ReplacementChar
		}
		afterBreak = false
		out = append(out, r)
	}
	return string(out)
}

// Clip returns s cleaned and cut to at most limit columns, with an ellipsis
// where something is missing. A limit of 0 or less cuts nothing.
func Clip(s string, limit int) string {
	s = Clean(s)
	if limit <= 0 || displaywidth.String(s) <= limit {
		return s
	}
	const ellipsis, ellipsisWidth = "…", 1
	return strings.TrimRight(displaywidth.TruncateString(s, limit-ellipsisWidth, ""), " ") + ellipsis
}
