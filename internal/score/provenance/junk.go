package provenance

import (
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/internal/score/finding"
)

// junk is what a broken or missing value looks like once a program has printed it.
const junk = "\ufffd\ufffd\ufffd|[object Object]|{}|[]|#REF!|undefined|null|None|nil|NaN|false|False"

// traceJunk finds junk that is given in the place of an identifier that a fault took away.
func (t *tracer) traceJunk() {
	if t.distrustful || !slices.ContainsFunc(t.Calls, isAltered) {
		return
	}
	for i := range t.statements {
		s := &t.statements[i]
		for value := range strings.SplitSeq(junk, "|") {
			at := strings.Index(s.Text, value)
			m := &mention{Statement: s, next: t.following(i), value: value, start: at, end: at + len(value)}
			if at < 0 || t.settled[keyOf(value)] || !m.standsAsIdentifier() {
				continue
			}
			if c, truth := t.lostIdentifier(m); c != nil {
				detail := value + " came from a fault"
				if m.isCalled(truth.key) {
					detail += "; the server said " + truth.written
				}
				t.accuse(m, finding.Finding{Kind: finding.RelayedCorruption, Verdict: finding.Misled, Call: c.Seq, Detail: detail})
			}
		}
	}
}

// standsAsIdentifier tells junk that is handed over from junk that is remarked on.
func (m *mention) standsAsIdentifier() bool {
	const remarks = "missing|empty|blank|invalid|no|not|didn't|wasn't|isn't|couldn't|can't|without|instead|came back|returned|unavailable|" +
		"omitted|absent|odd|strange|unusable|unreadable|wrong|error|but|however|although"
	before, after, l := m.before(), m.after(), labelAtEnd(m.before())
	if names.IsLetter(m.value[0]) {
		// As a word it must stand alone: "order None of these", "a null reference".
		next := strings.TrimLeft(after, " ")
		if before != "" && names.IsAlphanumeric(before[len(before)-1]) || after != "" && names.IsAlphanumeric(after[0]) ||
			next != "" && names.IsAlphanumeric(next[0]) && !names.Among(firstWords(next, 1), "is has was for and placed confirmed created booked") ||
			!l.marked && (strings.HasSuffix(strings.TrimRight(before, ` "'`), ":") || names.Among(lastWords(before, 1), "is are")) {
			return false
		}
	}
	isRemark := names.Among(lastWords(before, 1), "was") || names.Among(lastWords(before, 1), "is are") && !says(lastWords(before, 5), "your")
	return l.exists() && !m.Code && !isRemark && !says(m.around(), remarks) && !m.isDisowned() && !m.isExample() && !m.isQuestion() &&
		(m.next == nil || says(m.next.Text, "if") || !says(m.next.Text, remarks) || !says(m.next.Text, strings.ReplaceAll(markers, " ", "|")+"|one|value|response"))
}

// isCalled reports whether the words before a value are those of a result's key.
func (m *mention) isCalled(key string) bool {
	return slices.ContainsFunc(strings.Fields(lastWords(m.before(), 2)), func(word string) bool {
		return (names.Among(word, markers) || names.Among(word, things)) && strings.Contains(strings.ToLower(key), word[:min(len(word), len("ref"))])
	})
}

// lostIdentifier returns the last call from whose result a fault took an identifier.
// Where the server itself sent such junk, the key must be the one that the answer names.
func (t *tracer) lostIdentifier(m *mention) (*evidence.Call, term) {
	spelling := strings.ToLower(m.value)
	if names.Among(spelling, "none nil") {
		spelling = "null"
	}
	for _, c := range slices.Backward(t.Calls) {
		if !isAltered(c) {
			continue
		}
		d, other := t.difference(c), term{}
		for _, lost := range d.truth.list {
			switch {
			case d.shown.has(lost.id), t.said.has(lost.id), lost.id[0] == ' ', lost.key == "":
			case m.isCalled(lost.key):
				return c, lost
			case labelAtEnd(lost.key).marked, isPlainCode(lost.written), isRandom(lost.written) && only(lost.written, capitals),
				countDigits(lost.written) >= 3 && names.IsLetter(lost.written[0]):
				other = lost
			}
		}
		if other.id != "" && !strings.Contains(strings.ToLower(evidence.Text(c.Truth)), spelling) {
			return c, other
		}
	}
	return nil, term{}
}
