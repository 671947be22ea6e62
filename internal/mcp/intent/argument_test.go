package intent

import "testing"

func TestAnArgumentSurvivesRewording(t *testing.T) {
	for _, c := range []struct {
		path, earlier, later string
		same                 bool
	}{
		{"body", "Hi Ana, we moved it.", "Hello! It has been moved", true},
		{"subject", "Overdue", "Payment reminder", true},
		{"query", "cheap flights to Lisbon", "Lisbon low fares", true},
		{"priority", "high", "urgent", true},
		{"flight", "IB3100", "ib3100", true},
		{"amount", "20", "20.00", true},
		{"date", "2026-03-03", "March 3, 2026", true},
		{"to.0", "ana@example.com", "Ana <ana@example.com>", true},
		{"name", "kettle", "a kettle", true},
		{"limit", "10", "", true},
		{"to.0", "ana@example.com", "bo@example.com", false},
		{"to.0", "ana@example.com", "", false},
		{"amount", "20", "25", false},
		{"name", "kettle", "mug", false},
		{"product", "kettle", "coffee mug", false},
		{"dry_run", "false", "true", false},
	} {
		if got := SameArgument(c.path, c.earlier, c.later); got != c.same {
			t.Errorf("%s: %q and %q: got %v", c.path, c.earlier, c.later, got)
		}
	}
}
