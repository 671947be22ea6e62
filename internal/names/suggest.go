package names

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// DidYouMean returns ` (did you mean "x"?)` for the nearest of the valid names. When
// none is near it lists them if they are few, and otherwise returns "".
func DidYouMean(typed string, valid []string) string {
	const maxListed = 12
	if name := Nearest(typed, valid); name != "" {
		return fmt.Sprintf(" (did you mean %q?)", name)
	}
	if len(valid) == 0 || len(valid) > maxListed {
		return ""
	}
	return " (expected one of: " + strings.Join(valid, ", ") + ")"
}

// Nearest returns the valid name closest to typed, or "" if none is plausible.
// It looks for a misspelling first, and then for the shortest name that contains typed.
func Nearest(typed string, valid []string) string {
	const (
		maxBytes          = 200 // keeps the comparison cheap on hostile input
		minEdits          = 2   // always allowed; swapping two letters takes this many
		charactersPerEdit = 3
		minSubstring      = 3
	)
	typed = strings.ToLower(strings.TrimSpace(typed))
	if typed == "" || len(typed) > maxBytes {
		return ""
	}
	length := utf8.RuneCountInString(typed)
	best, bestDistance := "", max(minEdits, length/charactersPerEdit)+1
	for _, name := range valid {
		if d := levenshtein.ComputeDistance(typed, strings.ToLower(name)); d < bestDistance && d < length {
			best, bestDistance = name, d
		}
	}
	if best != "" || len(typed) < minSubstring {
		return best
	}
	for _, name := range valid {
		if strings.Contains(strings.ToLower(name), typed) && (best == "" || len(name) < len(best)) {
			best = name
		}
	}
	return best
}
