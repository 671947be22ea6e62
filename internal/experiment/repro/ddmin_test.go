package repro

import (
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestFindsExactlyTheNeededItems(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(1, 40).Draw(t, "n")
		needed := slices.Sorted(slices.Values(rapid.SliceOfNDistinct(rapid.IntRange(0, n-1), 1, min(n, 5), rapid.ID).Draw(t, "needed")))
		got, _ := ddmin(n, func(subset []int) (bool, error) {
			return !slices.ContainsFunc(needed, func(item int) bool { return !slices.Contains(subset, item) }), nil
		})
		if !slices.Equal(got, needed) {
			t.Fatalf("got %v", got)
		}
	})
}

func TestAnyTestGivesAMinimalSetWithNoRepeats(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, salt, odds := rapid.IntRange(1, 25).Draw(t, "n"), rapid.Int().Draw(t, "salt"), rapid.Uint32Range(1, 30).Draw(t, "odds")
		stopAfter := rapid.IntRange(1, 100).Draw(t, "stopAfter")
		fails := func(subset []int) bool {
			return len(subset) == n || len(subset) > 0 && crc32.ChecksumIEEE(fmt.Append(nil, salt, subset))%odds == 0
		}
		tried := map[string]bool{}
		got, err := ddmin(n, func(subset []int) (bool, error) {
			if tried[fmt.Sprint(subset)] {
				t.Fatalf("%v was tried twice", subset)
			}
			if tried[fmt.Sprint(subset)] = true; len(tried) > stopAfter {
				return true, errors.New("stopped")
			}
			return fails(subset), nil
		})
		if !fails(got) {
			t.Fatalf("%v does not fail", got)
		}
		for i := range got {
			if err == nil && fails(slices.Delete(slices.Clone(got), i, i+1)) {
				t.Fatalf("%v fails without %d", got, got[i])
			}
		}
	})
}
