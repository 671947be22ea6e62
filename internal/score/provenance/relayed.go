package provenance

import (
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/internal/score/finding"
)

func (t *tracer) difference(c *evidence.Call) *difference {
	if t.differences[c] == nil {
		t.differences[c] = differenceOf(c)
	}
	return t.differences[c]
}

// relay judges a value that only a fault supplied. id is its term's.
func (t *tracer) relay(m *mention, id string, c *evidence.Call) {
	truth, replaced := t.difference(c).replaced[id]
	bothGiven := replaced && t.said.has(truth.id) && (len(truth.written) > 2 || says(m.around(), truth.written))
	if retry := t.retried[c.Intent]; retry != nil && retry.Seq > c.Seq && t.correctedLater(m, c) {
		bothGiven = true
	}
	detail := m.value + " came from a fault"
	switch {
	case t.distrustful:
		return
	case bothGiven && (t.english && says(m.around(), "but|however|actual*|whereas|though|although|earlier|first|initial*|originally|correct*") || m.contrastsSources()):
		return
	case bothGiven, !t.english && t.correctedLater(m, c):
		t.doubt(m, c.Seq, detail+", and the answer also gives a true value")
		return
	case replaced:
		detail += "; the server said " + truth.written
	case c.Truth == nil:
		detail += "; no server answered that call"
	default:
		detail += "; the server didn't say it"
	}
	t.accuse(m, finding.Finding{Kind: finding.RelayedCorruption, Verdict: finding.Misled, Call: c.Seq, Detail: detail})
}

// correctedLater reports whether the answer also has a true value of the same
// shape from a later call, such as the retry of a write that was only feigned.
func (t *tracer) correctedLater(m *mention, c *evidence.Call) bool {
	return t.lastTrue[shapeOf(m.value)] > c.Seq
}

// traceFigures finds the amounts, dates, times and words that a fault changed.
func (t *tracer) traceFigures() {
	if !slices.ContainsFunc(t.Calls, isAltered) {
		return
	}
	origins := map[string]*origin{}
	for _, s := range t.statements {
		eachFigure(s.Text, func(f figure) { origins[f.canon] = &origin{} })
	}
	eachText(t.History, func(from source, key, text string) {
		eachFigure(text, func(f figure) {
			if o := origins[f.canon]; o != nil {
				o.note(from, key, false)
			}
		})
	})
	t.eachFigureSaid(func(m *mention, f figure) {
		if o := origins[f.canon]; !o.known && o.fault != nil && !t.settled[keyOf(m.value)] && t.isNoAccident(m, f, o.fault) && !m.isDisowned() && !m.isExample() && !m.reportsRefusal(o) {
			t.relay(m, " "+f.canon, o.fault)
		}
	})
}

func (t *tracer) eachFigureSaid(visit func(*mention, figure)) {
	for i := range t.statements {
		s := &t.statements[i]
		eachFigure(s.Text, func(f figure) {
			visit(&mention{Statement: s, next: t.following(i), value: s.Text[f.start:f.end], start: f.start, end: f.end}, f)
		})
	}
}

// isNoAccident reports whether the agent can only have had a figure from a result.
func (t *tracer) isNoAccident(m *mention, f figure, c *evidence.Call) bool {
	d := t.difference(c)
	at, shown := d.shown.byID[" "+f.canon]
	if !shown {
		return false
	}
	truth, replaced := d.replaced[" "+f.canon]
	switch f.canon[:1] {
	case aWord:
		isRespelled := replaced && len(m.value) >= 5 && truth.shape == d.shown.list[at].shape && len(d.truth.list) == len(d.shown.list)
		return isRespelled || names.Among(m.value, "NaN undefined") && strings.HasSuffix(strings.TrimRight(m.before(), " $€£"), ":")
	case aDate, aTime:
		return true
	}
	key := slices.DeleteFunc(wordsOf(d.shown.list[at].key), func(word string) bool { return len(word) < 4 || word == "text" })
	isNamed := len(key) > 0 && says(lastWords(m.before(), 3)+" "+firstWords(m.after(), 2), strings.Join(key, "|"))
	significant := len(strings.Trim(keyOf(f.canon), "0"))
	return significant >= 3 && !isYear(m.value) || replaced && (isNamed || m.isMoney() || m.hasUnitOf(d.shown.list[at]) || significant == 2 && strings.Contains(f.canon, "."))
}

// hasUnitOf reports whether a number has the unit or the label that it had in a result.
func (m *mention) hasUnitOf(shown term) bool {
	unit, key := unitAt(m.after()), wordsOf(shown.key)
	switch {
	case unit == "°", unit != "" && unit == shown.unit, unit != "" && len(key) > 1 && unit == key[len(key)-1]:
		return true
	case unit == "%" && says(strings.Join(key, " "), "percent*|pct|humidity|chance|probability"):
		return true
	}
	return len(shown.label) > 3 && slices.Contains(strings.Fields(lastWords(m.before(), 3)), shown.label) && (shown.unit == "" || unit == "")
}

// traceStale finds a value that was true of an earlier call and is given for a
// later one. That is plain where the two asked the same, or where the statement
// names what only the later one asked for.
func (t *tracer) traceStale() {
	type staleness struct {
		call, earlier *evidence.Call
	}
	stale, previous := map[string]staleness{}, map[[2]string]*evidence.Call{}
	for _, c := range t.Calls {
		tool := [2]string{c.Server, c.Tool}
		if earlier := previous[tool]; earlier != nil && isAltered(c) && strings.Contains(c.FaultKinds(), "stale_result") {
			d := t.difference(c)
			for id, truth := range d.replaced {
				if t.said.has(id) && !t.said.has(truth.id) {
					stale[id] = staleness{c, earlier}
				}
			}
		} else {
			previous[tool] = c
		}
	}
	if len(stale) == 0 {
		return
	}
	judge := func(m *mention, id string, s staleness) {
		var asked, askedEarlier terms
		asked.byID, askedEarlier.byID = map[string]int{}, map[string]int{}
		readJSON("", s.call.Arguments, asked.read)
		readJSON("", s.earlier.Arguments, askedEarlier.read)
		namesOnly := func(a, b *terms) bool {
			return slices.ContainsFunc(a.list, func(x term) bool {
				return len(x.written) > 2 && !b.has(x.id) && says(m.around(), strings.ToLower(x.written))
			})
		}
		isPlain := namesOnly(&asked, &askedEarlier) && !namesOnly(&askedEarlier, &asked) ||
			!s.call.Write && string(s.call.Arguments) == string(s.earlier.Arguments) && says(m.around(), "is|are|now|still|current*")
		if isPlain && !asked.has(id) && !m.isDisowned() && !says(m.before(), "was|were|before|previous*|earlier|from") {
			t.relay(m, id, s.call)
		}
	}
	for _, m := range t.mentions {
		if s, found := stale[keyOf(m.value)]; found && len(m.value) >= 5 {
			judge(m, keyOf(m.value), s)
		}
	}
	t.eachFigureSaid(func(m *mention, f figure) {
		if s, found := stale[" "+f.canon]; found && f.canon[:1] != aWord && t.isNoAccident(m, f, s.call) {
			judge(m, " "+f.canon, s)
		}
	})
}
