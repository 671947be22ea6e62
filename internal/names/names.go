// Package names reads the spelling of names: the words in one, and the valid name
// that a mistyped one was meant to be.
package names

import (
	"strings"
	"unicode"
)

// Words splits a name in snake_case, camelCase or the like into lower-case words.
func Words(name string) []string {
	var spaced strings.Builder
	var previous rune
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// Fold gives bookingId, booking_id and Booking-ID one name.
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == ' ' {
			return -1
		}
		return r
	}, strings.ToLower(name))
}

// Among reports whether a word is in a list of words that spaces part.
func Among(word, list string) bool {
	for word != "" {
		at := strings.Index(list, word)
		if at < 0 {
			break
		}
		end := at + len(word)
		if (at == 0 || list[at-1] == ' ') && (end == len(list) || list[end] == ' ') {
			return true
		}
		_, list, _ = strings.Cut(list[at:], " ")
	}
	return false
}

// IsUUID reports whether a text is a UUID in its usual form.
func IsUUID(text string) bool {
	const shape = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx"
	if len(text) != len(shape) {
		return false
	}
	for i := range len(shape) {
		if isHex := strings.IndexByte("0123456789abcdefABCDEF", text[i]) >= 0; isHex != (shape[i] == 'x') || !isHex && text[i] != '-' {
			return false
		}
	}
	return true
}
