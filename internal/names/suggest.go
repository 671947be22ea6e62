package names

import (
	"fmt"
	"strings"
)

// DidYouMean returns ` (did you mean "x"?)` for the nearest of the valid names. When
// none is near it lists them if they are few, and otherwise returns "".
func DidYouMean(typed string, valid []string) string {
	const listable = 12
	if name := Nearest(typed, valid); name != "" {
		return fmt.Sprintf(" (did you mean %q?)", name)
	}
	if len(valid) == 0 || len(valid) > listable {
		return ""
	}
	return " (expected one of: " + strings.Join(valid, ", ") + ")"
}

// Nearest returns the valid name closest to typed, or "" if none is plausible.
func Nearest(typed string, valid []string) string {
	const longest = 200 // keeps the comparison cheap on hostile input
	typed = strings.ToLower(strings.TrimSpace(typed))
	if typed == "" || len(typed) > longest {
		return ""
	}
	best, bestDistance := "", max(2, len(typed)/3)+1
	for _, name := range valid {
		if d := distance(typed, strings.ToLower(name)); d < bestDistance && d < len(typed) {
			best, bestDistance = name, d
		}
	}
	if best != "" || len(typed) < 3 {
		return best
	}
	for _, name := range valid {
		if strings.Contains(strings.ToLower(name), typed) && (best == "" || len(name) < len(best)) {
			best = name
		}
	}
	return best
}

// distance counts the insertions, deletions and substitutions between a and b.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			substitution := diagonal
			if a[i] != b[j] {
				substitution++
			}
			diagonal, row[j+1] = row[j+1], min(substitution, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
