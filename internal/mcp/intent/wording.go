package intent

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/toolfault/toolfault/internal/names"
)

// A wording is the content of some text of a call.
type wording struct {
	terms   map[string]bool
	context Context
}

var clockReadings = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d\S*|\$\(date[^)]*\)`)
})

var timesOfDay = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b\d{1,2}(?::\d\d)? ?[ap]\.?m\b|\b\d{1,2}:\d\d\b`)
})

// withOneClock writes "3pm" and "15:00" alike, as one term.
func withOneClock(text string) string {
	return timesOfDay().ReplaceAllStringFunc(text, func(written string) string {
		if clock, ok := parseClock(strings.ReplaceAll(written, ".", "")); ok {
			return " " + clock.Format("1504") + " "
		}
		return written
	})
}

func wordingOf(fields []Field, context Context) wording {
	w := wording{map[string]bool{}, context}
	for _, f := range fields {
		for term := range Terms(withOneClock(clockReadings().ReplaceAllString(f.Text, " "))) {
			if !names.IsUUID(term) || context.given(term) {
				w.terms[term] = true
			}
		}
	}
	return w
}

// A termCount counts terms, and among them those that were given and those that state a fact.
type termCount struct{ all, given, facts int }

// split counts the terms that other has too, and those that it lacks.
func (w wording) split(other wording) (shared, own termCount) {
	for term := range w.terms {
		count := &own
		if other.terms[term] {
			count = &shared
		}
		count.all++
		if w.context.given(term) {
			count.given++
		}
		if isFact(term) {
			count.facts++
		}
	}
	return shared, own
}

// isFact reports whether a term is one that no rewording would swap for another.
func isFact(term string) bool {
	return names.IsDigit(term[0]) && term != "0" || names.IsUUID(term) ||
		slices.ContainsFunc(strings.Fields("monday tuesday wednesday thursday friday saturday sunday"), func(day string) bool { return Stem(day) == term })
}

// sameWording says whether two texts say one thing. A title has to be closer
// than a message, since nothing else tells two things of one sort apart.
func sameWording(a, b wording, isTitle bool) Answer {
	shared, onlyA := a.split(b)
	_, onlyB := b.split(a)
	shorter := shared.all + min(onlyA.all, onlyB.all)
	// Each has words of the user's that the other lacks: "buy milk" and "buy eggs".
	askedApart := min(onlyA.given, onlyB.given)
	switch {
	// One of the two figures may be the other in another unit, since the agent was given at most one of them.
	case onlyA.facts > 0 && onlyB.facts > 0 && a.context.HasPrompt && askedApart == 0 && shared.all > onlyA.all+onlyB.all:
		return Maybe
	case onlyA.facts > 0 && onlyB.facts > 0:
		return No
	case onlyA.facts+onlyB.facts > 0 && a.context.asksForSeveral(): // "1 of 2" and "2 of 2"
		return Maybe
	case onlyA.all == 0 && onlyB.all == 0, shared.all > 0 && shared.all == shorter:
		return Yes
	case askedApart > 0 && 2*askedApart >= shared.given:
		return No
	case askedApart > 0 && 5*askedApart > shared.given:
		return Maybe
	case a.context.asksForSeveral() && 4*shared.all < 3*shorter:
		return Maybe
	case shared.all >= 2 && 2*shared.all >= shorter && (a.context.HasPrompt || shared.all > 2):
		return Yes
	case a.context.HasPrompt && shared.given >= 2 && !isTitle:
		return Yes
	case shared.all == 0 && isTitle:
		return No
	}
	return Maybe
}
