package redact

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestNextStopAgreesWithAPlainSearch(t *testing.T) {
	search := func(text string, from int) (int, bool) {
		for i := from; i < len(text); i++ {
			if isRun := span(text, i, base64)-i >= minShapeLength; isRun || is(text[i], mark) {
				return i, isRun
			}
		}
		return len(text), false
	}
	pieces := rapid.SampledFrom([]string{"a", "a", "B2_", "abcd+/7", "abcdefghijklmno", " ", " ", "!", ".", "é", "\n", ":", "=", "{", "[", ";", "<"})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(pieces, 8, 40).Draw(t, "pieces"), "")
		for from := range len(text) {
			for end := from; end <= min(len(text), from+48); end++ {
				want, wantRun := search(text[:end], from)
				if got, isRun := nextStop(text[:end], from); got != want || isRun != wantRun {
					t.Fatalf("nextStop(%q, %d) = %d, %t; want %d, %t", text[:end], from, got, isRun, want, wantRun)
				}
			}
		}
	})
}
