package runstate

import (
	"strings"
	"testing"
)

func TestAVersionedValueIsStoredWithItsVersionUntilItIsEmpty(t *testing.T) {
	v := Versioned[[]int]{Store: &Memory{}, Key: "k", Name: "seats", Version: 1}
	for _, want := range []string{`{"v":1,"seats":[7]}`, `{"v":1,"seats":[7,7]}`} {
		err := v.Update(func(old []int) []int { return append(old, 7) })
		if got := string(Get(v.Store, "k")); err != nil || got != want {
			t.Errorf("stored %s (%v), want %s", got, err, want)
		}
	}
	if err := v.Update(func(old []int) []int { return old[:0] }); err != nil || Get(v.Store, "k") != nil {
		t.Errorf("an empty list left %s (%v)", Get(v.Store, "k"), err)
	}
}

func TestAValueThatCannotBeReadIsRefusedAndKept(t *testing.T) {
	for stored, want := range map[string]string{
		`{"v":2,"seats":{"now":"a map"}}`: "format 2, but this toolfault reads only 1; upgrade toolfault",
		`{"v":1,"seats":[7`:               "damaged",
	} {
		v := Versioned[[]int]{Store: &Memory{}, Key: "k", Name: "seats", Version: 1}
		_ = Set(v.Store, "k", []byte(stored))
		_, getErr := v.Get()
		for _, err := range []error{getErr, v.Update(func([]int) []int { return nil })} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s gave %v, want %q", stored, err, want)
			}
		}
		if got := string(Get(v.Store, "k")); got != stored {
			t.Errorf("%s became %s", stored, got)
		}
	}
}
