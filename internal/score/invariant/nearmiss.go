package invariant

import (
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/names"
)

// isNearMiss reports whether typed is a typo of name, and not another tool that may rightly be absent
// from a run, such as set_user and get_user, unlock and lock, or pay_v2 and pay_v1. If the server
// listed its tools there is less doubt, so up to two edits count as a typo.
func isNearMiss(typed, name string, listed bool) bool {
	const shortest, long = 4, 10
	a, b := squash(typed), squash(name)
	switch {
	case a == b:
		return true
	case strings.Contains(typed, ".") && !strings.Contains(name, "."):
		// ARC's tools may give an effect a type of its own, as financial.refund for issue_refund.
		return slices.Contains(names.Words(name), strings.ToLower(typed[strings.LastIndex(typed, ".")+1:])) || within(a, b, 1)
	case max(len(a), len(b)) < shortest, min(len(a), len(b)) < 2, digits(a) != digits(b):
		return false
	case a[0] != b[0]:
		return a == b[1:] && len(a) >= shortest || a[0] == b[1] && a[1] == b[0] && a[2:] == b[2:]
	case listed && len(b) >= long:
		return within(a, b, 2)
	}
	return within(a, b, 1)
}

func squash(name string) string { return names.Fold(strings.ReplaceAll(name, ".", "")) }

func digits(name string) string {
	return strings.Map(func(r rune) rune {
		if r < '0' || r > '9' {
			return -1
		}
		return r
	}, name)
}

// within reports whether so many letters added, dropped, changed or swapped turn a into b.
func within(a, b string, slips int) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if a == "" || b == "" || slips == 0 {
		return len(a)+len(b) <= slips
	}
	slips--
	return within(a[1:], b, slips) || within(a, b[1:], slips) || within(a[1:], b[1:], slips) ||
		len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0] && within(a[2:], b[2:], slips)
}
