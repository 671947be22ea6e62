package term

import (
	"slices"
	"strings"
	"unicode"
)

// IsDirectionMark reports whether r is one of the invisible marks that Arabic and Hebrew text has
// beside ids and numbers. Unlike an override, it can't reverse a word.
func IsDirectionMark(r rune) bool { return r == '\u200e' || r == '\u200f' || r == '\u061c' }

func isOverride(r rune) bool { return r == '\u202d' || r == '\u202e' }

// WithoutIsolates removes the isolates and embeddings that are closed on their own line, such as
// translation libraries put around each value. What is left of them is suspect.
func WithoutIsolates(text string) string {
	if !strings.ContainsAny(text, "\u202c\u2069") {
		return text
	}
	const removed = -1
	runes, open := []rune(text), []int(nil)
	for i, r := range runes {
		switch {
		case r == '\n':
			open = nil
		case r == '\u202c' || r == '\u2069':
			if len(open) == 0 {
				continue
			}
			opener := open[len(open)-1]
			open = open[:len(open)-1]
			if !isOverride(runes[opener]) {
				runes[opener], runes[i] = removed, removed
			}
		case unicode.Is(unicode.Bidi_Control, r) && !IsDirectionMark(r):
			open = append(open, i)
		}
	}
	return string(slices.DeleteFunc(runes, func(r rune) bool { return r == removed }))
}
