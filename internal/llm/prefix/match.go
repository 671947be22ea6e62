package prefix

import (
	"strings"
	"time"
)

// A change is what became of a word of the recorded request.
type change struct {
	to   string
	kind kind
	// ambiguous is set if the word became something else in another place, or stayed.
	ambiguous bool
}

// changes are by the recorded word.
type changes map[string]change

// match reports whether a request is the recorded one but for clock readings and fresh ids, and returns those.
func match(recorded, request string, elapsed time.Duration) (changes, bool) {
	found := changes{}
	same := eachPair(recorded, request, func(old, now, label string) bool {
		if old == now {
			return true
		}
		k := kindOf(old, now, label, elapsed)
		if _, seen := found[old]; !seen {
			found[old] = change{to: now, kind: k}
		}
		return k != data && label != "model"
	})
	if !same || len(found) == 0 {
		return nil, same
	}
	return found, eachPair(recorded, request, func(old, now, _ string) bool {
		c, changed := found[old]
		if !changed || c.to == now {
			return true
		}
		c.ambiguous = true
		found[old] = c
		// A clock moves on, but what was one thing and is now two is news to the model.
		return c.kind == clock || isShort(old)
	})
}

// eachPair visits the words of two texts side by side, with the word before. It reports whether
// the texts are the same between their words, and visit accepted every pair.
func eachPair(a, b string, visit func(inA, inB, label string) bool) bool {
	label := ""
	for i, j := 0, 0; i < len(a) || j < len(b); {
		startA, endA := nextWord(a, i)
		startB, endB := nextWord(b, j)
		if a[i:startA] != b[j:startB] || !visit(a[startA:endA], b[startB:endB], label) {
			return false
		}
		label, i, j = labelAfter(label, a[startA:endA]), endA, endB
	}
	return true
}

// labelAfter returns the label of the word that follows word. It is "id" in "the id is 7".
func labelAfter(label, word string) string {
	if word == "is" {
		return label
	}
	return word
}

// hasIDIn reports whether a part of the recorded request holds an id that has changed.
func (c changes) hasIDIn(text string) bool {
	for old, change := range c {
		if change.kind == id && strings.Contains(text, old) {
			return true
		}
	}
	return false
}
