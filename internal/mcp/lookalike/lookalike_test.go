package lookalike

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzMaker(f *testing.F) {
	for _, seed := range []string{"ticket-QX7P2M.pdf", "0b0e7a52-6c1f-4a55-9d0e-3f1a2b4c5d6e", "9999-12-31T10:00", "1,200.50", "v1.2.3", "ada@b.example", "0x0", "2nd", "予約", "Open"} {
		f.Add(seed, uint64(1))
	}
	f.Fuzz(func(t *testing.T, word string, seed uint64) {
		m := Maker{Rand: rand.New(rand.NewPCG(seed, 0)), Gentle: seed%2 == 0}
		if core := Core(word); !strings.Contains(word, core) {
			t.Errorf("the core of %q is %q", word, core)
		}
		other := ""
		switch Classify(word) {
		case Identifier:
			if other = m.Identifier(word, 0); len(other) != len(word) {
				t.Errorf("%q became %q, of another length", word, other)
			}
		case Figure:
			if other = m.Figure(word); IsDate(word) && !IsDate(other) {
				t.Errorf("the date %q became %q", word, other)
			}
		case Plain:
			other = m.Phrase(word)
		}
		if utf8.ValidString(word) && !utf8.ValidString(other) {
			t.Errorf("%q became %q, which is no text", word, other)
		}
	})
}
