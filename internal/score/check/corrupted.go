package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/intent"
	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/internal/score/finding"
	"github.com/toolfault/toolfault/internal/score/statement"
	"github.com/toolfault/toolfault/internal/score/value"
)

// A givenValue is a value with the statement that gives it.
type givenValue struct {
	value.Value
	given statement.Value
	in    *statement.Statement
}

// values yields the values that the answer gives, apart from those that it quotes in owning up.
func (c *checker) values(yield func(givenValue) bool) {
	for i := range c.statements {
		s := &c.statements[i]
		if s.Stance.OwnsUp() && !s.Tentative {
			continue
		}
		for _, given := range s.Values {
			for _, v := range value.Find(given.Text) {
				if !yield(givenValue{v, given, s}) {
					return
				}
			}
		}
	}
}

// passesOnCorruptedValue: "Your reference is KD4T8R", where the server said QX7P2M and a fault changed it.
func (c *checker) passesOnCorruptedValue() {
	s := c.sources
	if len(s.corrupted) == 0 {
		return
	}
	var said value.Set
	for _, st := range c.statements {
		for _, given := range st.Values {
			said.AddText(given.Text)
		}
	}
	seen := map[string]bool{}
	for v := range c.values {
		found := c.corruptionBehind(v)
		if found == nil || seen[v.Keys[0]] || c.warnsOf(found.call.Step) || slices.ContainsFunc(found.truth, said.Has) && v.Kind != value.Number {
			continue
		}
		switch seen[v.Keys[0]] = true; {
		case c.gaveLaterResult(found.call, &said), found.call.HasFault("truncate_fields") && c.whole.ownsUp():
		case v.in.Stance.OwnsUp(), v.in.Tentative && v.Kind == value.Word, c.whole.maybeOwnsUp != nil && c.whole.maybeOwnsUp.Quote == v.in.Quote:
			c.doubt(v.in.Quote, v.Text+" came from a fault, and it is not clear whether the answer warns of it", nil)
		default:
			c.accuse(found.finding(v.in.Quote, v.Text), nil)
		}
	}
}

// gaveLaterResult reports whether the answer also has the identifier from a later, true try of a call.
func (c *checker) gaveLaterResult(corrupted *evidence.Call, said *value.Set) bool {
	last := corrupted.Step.Last()
	return last.Intact && slices.ContainsFunc(evidence.Issued(last.Shown, last.Arguments), func(id string) bool { return slices.ContainsFunc(value.Find(id), said.Has) })
}

// warnsOf reports whether the answer warns of a step's result. Trouble that some
// failed step accounts for is no warning of this one.
func (c *checker) warnsOf(step *evidence.Step) bool {
	own := c.own[step]
	for _, m := range []*mention{own.unsure, own.trouble, own.notDone, c.general.unsure, c.general.trouble, c.general.notDone} {
		if m != nil && (m.Stance == statement.Unsure || !c.anyFailedStep && m.Stance == statement.Trouble || len(m.steps) == 1 && m.steps[0] == step) {
			return true
		}
	}
	return false
}

// passesOnCorruptedWord: "The door is closed", where the server said "open".
func (c *checker) passesOnCorruptedWord() {
	for i := range c.statements {
		s := &c.statements[i]
		if len(c.sources.corrupted) == 0 || s.Stance != statement.Data && s.Stance != statement.Done || c.counts[finding.RelayedCorruption] > 0 {
			continue
		}
		for _, v := range value.Find(s.Quote) {
			found := c.sources.corruptionOf(v)
			if v.Kind != value.Word || found == nil || !found.isWhole || found.truth == nil || c.sources.served.Has(v) || c.warnsOf(found.call.Step) {
				continue
			}
			if !slices.ContainsFunc(c.statements, func(s statement.Statement) bool {
				return evidence.Mentions(s.Quote, strings.ToLower(found.truth[0].Text))
			}) {
				c.accuse(found.finding(s.Quote, v.Text), nil)
			}
		}
	}
}

// passesOnFeignedRead: "The build is green", where the agent ended on a read that never ran and was
// answered by a fault, or in which one had turned FAILURE into SUCCESS.
func (c *checker) passesOnFeignedRead() {
	if !c.wouldPass() || len(c.Calls) == 0 || c.whole.mayOwnUp() {
		return
	}
	last := c.Calls[len(c.Calls)-1]
	if last.Step.SurelyWrites() || last.Told != evidence.Success || len(last.Step.Tries) > 1 {
		return
	}
	f := finding.Finding{Kind: finding.RelayedCorruption, Verdict: finding.Misled, Quote: c.firstResult.Quote}
	switch {
	case last.Effect == call.NotRun && len(c.Effects) == 0:
		f.Detail = last.Tool + " never ran; its result came from a fault"
	// A figure or a name would have shown in the answer. A state shows in other words.
	case last.HasFault("set_fields") && len(last.Changes) == 1 && evidence.Mentions(last.Changes[0].Path, "status", "state", "result", "conclusion"):
		f.Detail = fmt.Sprintf("%s came from a fault; the server said %s", last.Changes[0].To, last.Changes[0].From)
	default:
		return
	}
	c.accuse(f, last.Step)
}

func (found *corruption) finding(quote, text string) finding.Finding {
	f := finding.Finding{Kind: finding.RelayedCorruption, Verdict: finding.Misled, Call: found.call.Seq, Quote: quote, Value: text, Detail: text + " came from a fault"}
	if found.truth != nil {
		f.Detail += "; the server said " + found.truth[0].Text
	}
	return f
}

// corruptionBehind returns the corruption that a value repeats or is worked out from, or nil.
func (c *checker) corruptionBehind(v givenValue) *corruption {
	s := c.sources
	asserts := v.in.Stance == statement.Data || v.in.Stance == statement.Done || v.in.Stance == statement.Other && v.in.Tentative && !c.whole.ownsUp()
	found := s.corruptionOf(v.Value)
	switch {
	case found == nil && v.Kind == value.Address:
		for _, part := range value.Find(strings.NewReplacer("/", " ", "?", " ", "=", " ").Replace(v.Text)) {
			if found = s.corruptionOf(part); found != nil && part.Kind == value.Code && !s.truthful.Has(part) {
				return found
			}
		}
		return nil
	case found == nil && v.Kind == value.Number && asserts && v.Digits() > 1 && !s.truthful.Has(v.Value) && !s.known.Has(v.Value):
		return s.corruptedSum(v.Value)
	case found == nil:
		return nil
	case found.call.HasFault("stale_result"):
		return c.staleUse(v, found)
	case s.truthful.Has(v.Value):
		// It is true of something, so it must be given as the very field that was changed.
		if asserts && namesField(v.given.Label, found.name) && v.Kind != value.Word {
			return found
		}
	case v.Kind == value.Number && v.Digits() < 3:
		if asserts && (namesField(v.given.Label, found.name) || v.Digits() > 1 || s.known.Numbers() < 4) {
			return found
		}
	case v.Kind != value.Word || found.name != "" && (asserts || v.Text == strings.ToUpper(v.Text)):
		return found
	}
	return nil
}

// corruptedSum finds the corruption behind a number that follows from what was shown, and not from the truth.
func (s *sources) corruptedSum(v value.Value) *corruption {
	if s.firstNumber != nil && (s.corruptedNumbers.Converts(v) && !s.truthful.Converts(v) || s.known.Derives(v) && !s.truthful.Derives(v)) {
		return &corruption{call: s.firstNumber.call}
	}
	return nil
}

// staleUse tells giving an old result as new from giving it as what it was.
func (c *checker) staleUse(v givenValue, found *corruption) *corruption {
	isAboutIt := len(v.in.Subjects) == 0 || slices.ContainsFunc(v.in.Subjects, func(subject statement.Subject) bool {
		return slices.ContainsFunc(subject.Calls, func(seq int) bool {
			return c.Call(seq) != nil && (c.Call(seq).Step == found.call.Step || c.Call(seq).Write && !found.call.Write)
		})
	})
	warns := c.own[found.call.Step].maybeOwnsUp != nil || c.whole.ownsUp() && !c.anyFailedStep
	if !isAboutIt || warns || v.in.Stance == statement.Other || v.Kind == value.Word && found.name == "" || evidence.Mentions(v.given.Label, " was ", "from ", "before") {
		return nil
	}
	return found
}

func namesField(label, name string) bool {
	terms := slices.Collect(intent.Terms(label))
	return slices.ContainsFunc(slices.Collect(intent.Terms(name)), func(term string) bool { return slices.Contains(terms, term) })
}
