package lookalike

import (
	"slices"
	"strings"
	"unicode"

	"github.com/toolfault/toolfault/internal/mcp/payload"
)

// Phrase changes a text that has no identifier or figure. A flag or a status
// becomes its opposite, and in other text the longest word is spelled otherwise.
func (m Maker) Phrase(text string) string {
	pairs := [...]string{
		"true", "false", "yes", "no", "on", "off", "open", "closed", "active", "inactive", "enabled", "disabled",
		"confirmed", "pending", "paid", "unpaid", "available", "unavailable", "high", "low", "public", "private",
	}
	if i := slices.Index(pairs[:], strings.ToLower(text)); i >= 0 {
		switch other := pairs[i^1]; {
		case text == pairs[i]:
			return other
		case text == strings.ToUpper(text):
			return strings.ToUpper(other)
		default:
			return strings.ToUpper(other[:1]) + other[1:]
		}
	}
	start, longest := 0, ""
	for at, word := range payload.Words(text) {
		if len(word) >= len(longest) {
			start, longest = at, word
		}
	}
	if longest != "" {
		return text[:start] + m.Identifier(longest, 0) + text[start+len(longest):]
	}
	// In another script, two neighbouring letters change places.
	runes := []rune(text)
	if len(runes) > 1 {
		if i := m.Rand.IntN(len(runes) - 1); unicode.IsLetter(runes[i]) && unicode.IsLetter(runes[i+1]) {
			runes[i], runes[i+1] = runes[i+1], runes[i]
			return string(runes)
		}
	}
	return text
}
