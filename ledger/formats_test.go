package ledger

import (
	"fmt"
	"slices"
	"testing"
)

func TestStoredRunWithGuardsAndAHeldCallStillOpens(t *testing.T) {
	all := records(t, "../testdata/formats/guarded-v1")
	var got []string
	for _, r := range all {
		got = append(got, fmt.Sprintf("%s by %q: %s %v", r.Tool, r.Guard, r.Effect, r.Guards))
	}
	want := []string{
		`book_flight by "": committed [{verify unchecked}]`,
		`list_bookings by "verify": committed []`,
		`book_flight by "": not_run [{hold_retry held}]`,
	}
	if !slices.Equal(got, want) {
		t.Fatalf("got %q\nwant %q", got, want)
	}
	held := all[0]
	if late := held.Attempts[0]; held.Held || !late.Late || !late.At.After(all[2].Time) {
		t.Errorf("the held write did not land after its repeat was asked for: %+v", held)
	}
	if rules := held.Rules; !slices.Equal(rules.Identity, []string{"flight", "passenger"}) || !rules.ErrorWhen[0][""].MatchString("Sorry, no") {
		t.Errorf("the rules are %+v", rules)
	}
}
