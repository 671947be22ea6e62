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
