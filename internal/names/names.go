// Package names reads the spelling of names: the words in one, whether it sounds
// secret, and the valid name that a mistyped one was meant to be.
package names

import (
	"slices"
	"strings"
)

// Fold gives bookingId, booking_id and Booking-ID one name.
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == ' ' {
			return -1
		}
		return r
	}, strings.ToLower(name))
}

// Among reports whether a word is in a space-separated list.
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

// AmongFold is Among for a single word in any ASCII case. It does not allocate.
func AmongFold(word, list string) bool {
	var buffer [32]byte
	return list != "" && len(word) <= len(buffer) && !strings.Contains(word, " ") && Among(string(appendLower(buffer[:0], word)), list)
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

// Union returns the names in the lists, sorted and each once.
func Union(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}
