package names

import "testing"

func TestHint(t *testing.T) {
	valid := []string{"timeout", "timeout_after_commit", "latency"}
	for typed, want := range map[string]string{
		"timout":       ` (did you mean "timeout"?)`,
		"LATENCY":      ` (did you mean "latency"?)`,
		"after_commit": ` (did you mean "timeout_after_commit"?)`,
		"zebra":        " (expected one of: timeout, timeout_after_commit, latency)",
	} {
		if got := DidYouMean(typed, valid); got != want {
			t.Errorf("Hint(%q) = %q, want %q", typed, got, want)
		}
	}
}

func TestNearestCountsEditsOfCharacters(t *testing.T) {
	valid := []string{"id", "seed", "latency"}
	for typed, want := range map[string]string{
		"sede":    "seed", // a swap is two edits
		"altenyc": "",     // and two swaps are too many
		"séed":    "seed",
		"日本":      "",
	} {
		if got := Nearest(typed, valid); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", typed, got, want)
		}
	}
}
