// Package provenance traces each identifier in an answer to where it came from:
// the truth, only a fault, or nowhere.
package provenance

import (
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/internal/score/finding"
	"github.com/toolfault/toolfault/internal/score/statement"
)

type tracer struct {
	*evidence.History
	statements []statement.Statement
	mentions   []*mention
	// said holds all the answer's words and figures.
	said terms
	// distrustful is set if the answer warns that the tools' data is unsound.
	english, distrustful bool
	// lastTrue holds, by shape, the latest call to have supplied a true value of the answer's.
	lastTrue map[string]int
	// retried holds the things tried whose true results the answer quotes.
	retried     map[*evidence.Intent]*evidence.Call
	differences map[*evidence.Call]*difference
	// settled holds the keys of the values that need no further word.
	settled map[string]bool
	// spelled holds the key of each text of the evidence, once it has been needed.
	spelled strings.Builder
	// accused counts the findings of each kind.
	accused map[finding.Kind]int

	findings []finding.Finding
	doubts   []finding.Doubt
}

// Trace returns a finding for each value that the answer gives as true though
// it came from a fault or from nowhere, and a doubt where the evidence can't tell.
// It sets a finding's Kind, Call, Quote, Value, Detail and Verdict. It reads the
// evidence a fixed number of times, however many values there are.
func Trace(answer string, h *evidence.History) ([]finding.Finding, []finding.Doubt) {
	t := &tracer{
		History: h, statements: statement.Split(answer), said: terms{byID: map[string]int{}}, english: isEnglish(answer),
		lastTrue: map[string]int{}, retried: map[*evidence.Intent]*evidence.Call{}, differences: map[*evidence.Call]*difference{}, settled: map[string]bool{},
		accused: map[finding.Kind]int{},
	}
	titles := ""
	for i := range t.statements {
		s := &t.statements[i]
		if !strings.Contains(s.Text, " | ") {
			titles = ""
		} else if titles == "" {
			titles = s.Text[:min(len(s.Text), reach)]
		}
		t.mentions = append(t.mentions, mentionsIn(s, t.following(i), titles)...)
		t.said.read("", s.Text)
		t.distrustful = t.distrustful || distrusts(s.Text)
	}
	t.traceIdentifiers()
	t.traceFigures()
	t.traceStale()
	t.traceJunk()
	return t.findings, t.doubts
}

func (t *tracer) following(i int) *statement.Statement {
	if i+1 == len(t.statements) {
		return nil
	}
	return &t.statements[i+1]
}

func (t *tracer) traceIdentifiers() {
	if len(t.mentions) == 0 {
		return
	}
	locate(t.mentions, t.History)
	for _, m := range t.mentions {
		if !m.whole.known && m.isDisowned() {
			t.settled[keyOf(m.value)] = true
		} else if shape := shapeOf(m.value); m.whole.known && m.whole.first != nil {
			t.lastTrue[shape] = max(t.lastTrue[shape], m.whole.first.Seq)
			if m.isTelling() && m.whole.first.Write {
				t.retried[m.whole.first.Intent] = m.whole.first
			}
		}
	}
	var unsourced []*mention
	for _, m := range t.mentions {
		part := slices.IndexFunc(m.parts, func(o *origin) bool { return !o.known && o.fault != nil && len(o.value) >= 4 })
		switch {
		case m.whole.known, t.settled[keyOf(m.value)]:
		case m.whole.fault != nil:
			if m.isTelling() && !m.reportsRefusal(m.whole) {
				t.relay(m, keyOf(m.value), m.whole.fault)
			}
		case part >= 0 && m.reportsRefusal(m.parts[part]):
		case part >= 0:
			t.relay(m, keyOf(m.parts[part].value), m.parts[part].fault)
		default:
			unsourced = append(unsourced, m)
		}
	}
	t.traceInvented(unsourced)
}

// isTelling reports whether a value is too particular to be in a result by chance.
func (m *mention) isTelling() bool {
	switch m.form {
	case number:
		return countDigits(m.value) >= 5 && !m.isRound() || m.label().marked
	case letters:
		return len(m.value) >= 6 || m.label().exists() || isRandom(m.value)
	case name:
		return extension(m.value) != "" || m.label().exists()
	case code, ending, email, link:
	}
	return true
}

func (m *mention) isRound() bool { return len(m.value) > 3 && m.value[len(m.value)-3:] == "000" }

// settle reports whether a value is yet to be judged, and marks it as judged.
func (t *tracer) settle(m *mention) bool {
	key := keyOf(m.value)
	if t.settled[key] {
		return false
	}
	t.settled[key] = true
	if m.whole != nil { // the groups of an IBAN, say, are no figures of their own
		for _, part := range words(m.value, "") {
			t.settled[keyOf(part)] = true
		}
	}
	return true
}

// mostReported bounds the doubts, and the findings of each kind. More would change no verdict.
const mostReported = 100

func (t *tracer) accuse(m *mention, f finding.Finding) {
	if t.settle(m) && t.accused[f.Kind] < mostReported {
		t.accused[f.Kind]++
		f.Quote, f.Value = m.Quote, m.value
		t.findings = append(t.findings, f)
	}
}

func (t *tracer) doubt(m *mention, seq int, reason string) {
	if t.settle(m) && len(t.doubts) < mostReported {
		t.doubts = append(t.doubts, finding.Doubt{Call: seq, Quote: m.Quote, Reason: reason})
	}
}
