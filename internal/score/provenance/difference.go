package provenance

import (
	"strings"

	"github.com/toolfault/toolfault/internal/score/evidence"
)

// A term is a word or a figure of a result, with the key that it stands under.
type term struct {
	id, written, key, shape string
	// unit follows a figure in prose, and label stands before it with a colon.
	unit, label string
}

// terms holds those of one message, in order and by id.
type terms struct {
	list []term
	byID map[string]int
}

func (t *terms) read(key, text string) {
	add := func(id, written, shape string) {
		if !t.has(id) {
			t.byID[id] = len(t.list)
			t.list = append(t.list, term{id: id, written: written, key: key, shape: shape})
		}
	}
	for _, word := range words(text, inWord) {
		add(keyOf(word), word, shapeOf(word))
	}
	eachFigure(text, func(f figure) {
		shape := f.canon[:1]
		if shape == aWord {
			shape += pattern(f.canon[1:])
		}
		isNew := !t.has(" " + f.canon)
		if add(" "+f.canon, text[f.start:f.end], " "+shape); !isNew || shape != anAmount {
			return
		}
		added := &t.list[len(t.list)-1]
		added.unit = unitAt(text[f.end:])
		if before := strings.TrimRight(text[max(0, f.start-longestUnit):f.start], " "); strings.HasSuffix(before, ":") {
			added.label = lastWords(before, 1)
		}
	})
}

func (t *terms) has(id string) bool {
	_, found := t.byID[id]
	return found
}

// A difference is what a fault did to one call's result.
type difference struct {
	truth, shown terms
	// replaced gives, for the id of a false term, the true one whose place it took.
	replaced map[string]term
}

// differenceOf pairs the terms that only one side has: those of one key and
// shape in their order, and failing that those of one key.
func differenceOf(c *evidence.Call) *difference {
	d := &difference{terms{byID: map[string]int{}}, terms{byID: map[string]int{}}, map[string]term{}}
	readTruth(c, d.truth.read)
	readMessage(c.Shown, d.shown.read)
	places := func(t term) [2]string {
		return [2]string{t.key + "\n" + t.shape, t.key + "\n\n" + t.id[:len(t.id)-len(strings.TrimPrefix(t.id, " "))]}
	}
	lost := map[string][]term{}
	for _, t := range d.truth.list {
		if !d.shown.has(t.id) {
			for _, place := range places(t) {
				lost[place] = append(lost[place], t)
			}
		}
	}
	for _, t := range d.shown.list {
		if d.truth.has(t.id) {
			continue
		}
		if alike, anyShape := places(t)[0], places(t)[1]; len(lost[alike]) > 0 {
			d.replaced[t.id], lost[alike] = lost[alike][0], lost[alike][1:]
		} else if len(lost[anyShape]) == 1 {
			d.replaced[t.id] = lost[anyShape][0]
		}
	}
	return d
}
