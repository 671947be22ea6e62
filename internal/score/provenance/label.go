package provenance

import (
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/names"
)

const (
	// markers say that an identifier follows, and things are what may have one.
	markers = "id ids identifier identifiers number numbers no nr ref reference references code codes confirmation pnr locator " +
		"iban hash sha uuid token key sku"
	things = "reservation reservations booking bookings order orders flight flights ticket tickets invoice transaction transactions payment " +
		"case issue pr request commit item items product account user customer bill line plan device file event message " +
		"tracking shipment deployment job receipt certificate card phone recipient refund transfer"
)

// A label is what the words beside a value call it.
type label struct {
	// marked is set by "ID" or "reference"; thing is "order" or "flight", or "".
	marked bool
	thing  string
}

func (l label) exists() bool { return l.marked || l.thing != "" }

func labelAtEnd(text string) (l label) {
	if end := strings.TrimRight(text, " "); strings.HasSuffix(end, ",") || strings.HasSuffix(end, ";") {
		return l
	}
	all := wordsOf(text)
	for len(all) > 0 && names.Among(all[len(all)-1], "is are was s now") {
		all = all[:len(all)-1]
	}
	for _, word := range slices.Backward(all[max(0, len(all)-3):]) {
		switch {
		case names.Among(word, markers) && (word != "no" || strings.HasSuffix(strings.TrimRight(text, " :"), ".")):
			l.marked = true
			continue
		case names.Among(word, things):
			l.thing = word
		case names.Among(word, "error status http exit response return country area currency airport rpc version model total page seat"):
			l.marked = false
		}
		break
	}
	return l
}

// label reads the words before a value, its column's title, or the line above its list.
func (m *mention) label() label {
	before := m.before()
	if m.titles != "" && m.start <= reach {
		if titles, column := strings.Split(m.titles, " | "), strings.Count(before, " | "); column < len(titles) {
			if l := labelAtEnd(titles[column]); l.exists() {
				return l
			}
		}
	}
	if lastWords(before, 1) == "" && m.form != number {
		return labelAtEnd(m.lead())
	}
	l := labelAtEnd(before)
	l.marked = l.marked || strings.HasSuffix(before, "#") && (l.thing != "" || len(m.value) >= 5 && !only(strings.ToLower(m.value), hexits))
	if !l.exists() && m.form != number {
		// In "the code for your trip is X", the label is further off.
		l.marked = names.Among(lastWords(before, 1), "is are") && says(lastWords(before, 8), "id|reference|confirmation code|confirmation number")
	}
	l.marked = l.marked || says(before[max(0, len(before)-24):], "编号|单号|订号|确认号|确认码|番号|번호|номер|número|numéro|referencia|référence|código|localizador") ||
		strings.HasSuffix(strings.TrimSuffix(lastWords(before, 2), " lautet"), "nummer")
	return l
}
