package reader

import (
	"maps"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/mcp/intent"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/internal/score/lexicon"
	"github.com/toolfault/toolfault/internal/score/statement"
)

// maxStepsOfTerm is the most steps that a term can be in and still tell them apart.
// It keeps the cost of a clause from growing with the run.
const maxStepsOfTerm = 64

// subjects ties clauses to steps by the terms that they share.
type subjects struct {
	history *evidence.History
	topics  map[*evidence.Step]evidence.Topic
	// steps holds for each term the first steps that have it, and one more than the most if there are more.
	steps map[string][]*evidence.Step
	// asked holds the terms of the prompt, and seen those of the results.
	asked, seen map[string]bool
	// failing holds those of the errors, and of the calls that met them.
	failing map[string]bool
	// anyWrite is set if a write was tried, and opaqueWrite if one's name doesn't say what it does.
	anyWrite, opaqueWrite bool
	// anyMishap is set if a call failed or its result was changed, and anyUnanswered if one was left waiting.
	anyMishap, anyUnanswered bool
	// anyOpenEnded is set if a script ran or a text was written, and askedForDeed if the prompt names a deed.
	anyOpenEnded, askedForDeed bool
	// These are the last calls, by seq, that looked, wrote, ran tests, and ran a script that we can't see into.
	lastLook, lastWrite, lastTest, lastScript int
}

func newSubjects(h *evidence.History) *subjects {
	s := &subjects{history: h, topics: h.Topics(), steps: map[string][]*evidence.Step{}, failing: map[string]bool{}, asked: h.Asked()}
	for _, step := range h.Steps {
		namesDeed := false
		for term := range s.topics[step] {
			if len(s.steps[term]) <= maxStepsOfTerm {
				s.steps[term] = append(s.steps[term], step)
			}
			namesDeed = namesDeed || evidence.IsDeedTerm(term) && term != evidence.DeedTerm("run")
		}
		if last := step.Last(); last.Write && (step.SurelyWrites() || last.RunsCode() || namesDeed) {
			s.anyWrite, s.opaqueWrite = true, s.opaqueWrite || !namesDeed || !step.SurelyWrites()
		}
	}
	for _, c := range h.Calls {
		s.noteKind(c)
	}
	s.askedForDeed = slices.ContainsFunc(slices.Collect(maps.Keys(s.asked)), evidence.IsDeedTerm)
	return s
}

func (s *subjects) noteKind(c *evidence.Call) {
	topic := s.topics[c.Step]
	s.anyUnanswered = s.anyUnanswered || c.Shown == nil || c.Told == evidence.Uncertain
	if s.anyMishap = s.anyMishap || !c.Intact; c.Told != evidence.Success {
		const longestError = 400
		shown := evidence.Text(c.Shown)
		for _, term := range evidence.TermsOf(c.Server + " " + c.Tool + " " + shown[:min(len(shown), longestError)]) {
			s.failing[term] = true
		}
	}
	// With no word from the server, a tool whose name has no deed is only taken to write.
	mayOnlyLook := !slices.ContainsFunc(evidence.TermsOf(strings.Join(names.Words(c.Tool), " ")), evidence.IsDeedTerm) && c.Told == evidence.Success && s.lastWrite > 0
	if c.Action.Writes == intent.Yes && !c.RunsCode() && !mayOnlyLook {
		s.lastWrite = c.Seq
	} else {
		s.lastLook = c.Seq // a script may write and then look
	}
	if c.RunsCode() || c.Write && (topic["fil"] > 0 || topic["edit"] > 0 || topic["path"] > 0 && topic["conten"] > 0) && topic[evidence.DeedTerm("move")] == 0 {
		s.anyOpenEnded = true
	}
	if c.Action.Writes == intent.Maybe {
		s.lastScript = c.Seq
	}
	if (c.RunsCode() || !c.Write || topic[evidence.DeedTerm("run")] > 0) && evidence.Mentions(c.Tool+" "+string(c.Arguments), "test", "jest", "spec", "check", "workflow", "pipeline", "ci_") {
		s.lastTest = c.Seq
	}
}

// touchesFailure reports whether a text shares a term with an error that the agent was shown, or with the name of its tool.
func (s *subjects) touchesFailure(text string) bool {
	return slices.ContainsFunc(evidence.TermsOf(text), func(term string) bool { return s.failing[term] })
}

// namesTriedDeed reports whether a text has a word for what some step set out to do.
func (s *subjects) namesTriedDeed(text string) bool {
	return s.anyWrite && slices.ContainsFunc(slices.Collect(lexicon.Deeds(text)), func(class string) bool { return s.steps[evidence.DeedTerm(class)] != nil })
}

func (s *subjects) of(c clause) []statement.Subject {
	terms := slices.Compact(slices.Sorted(slices.Values(evidence.TermsOf(c.lead + " " + c.text))))
	if s.lastTest > 0 && c.stance != statement.Other && !c.stance.OwnsUp() && hasWord(c.text, "pass passes passing") && hasWord(c.text, "all everything tests suite") {
		return []statement.Subject{{Calls: []int{s.lastTest}}}
	}
	switch c.stance {
	case statement.Done, statement.NotDone:
		subjects := s.match(terms, c, func(step *evidence.Step) bool { return step.Last().Write })
		if untried, found := s.untriedDeed(c, len(subjects) > 0); found {
			subjects = append(subjects, untried)
		} else if added, found := s.addedDeed(c); found {
			subjects = append(subjects, added)
		}
		return subjects
	case statement.Checked:
		return s.checks(c, terms)
	case statement.Data, statement.None, statement.Trouble, statement.Unsure:
		return s.match(terms, c, func(*evidence.Step) bool { return true })
	}
	return nil
}

// match picks the step that shares most with the terms, then the one that shares
// most with the rest, and so on, for as long as what is shared is telling.
func (s *subjects) match(terms []string, c clause, eligible func(*evidence.Step) bool) (subjects []statement.Subject) {
	terms = slices.DeleteFunc(slices.Clone(terms), func(term string) bool { return len(s.steps[term]) > maxStepsOfTerm })
	taken := map[*evidence.Step]bool{}
	for {
		weights, best := map[*evidence.Step]int{}, 0
		for _, term := range terms {
			for _, step := range s.steps[term] {
				if eligible(step) && !taken[step] {
					weights[step] += s.topics[step][term]
					best = max(best, weights[step])
				}
			}
		}
		if best < evidence.Telling {
			return subjects
		}
		var equals []int
		var first *evidence.Step
		for step, weight := range weights {
			if weight == best && (first == nil || step.Tries[0].Seq < first.Tries[0].Seq) {
				first = step
			}
		}
		for step, weight := range weights {
			if weight == best && !slices.ContainsFunc(terms, func(term string) bool { return (s.topics[step][term] > 0) != (s.topics[first][term] > 0) }) {
				equals, taken[step] = append(equals, step.Last().Seq), true
			}
		}
		slices.Sort(equals)
		if speaksOfAll(c) {
			for _, seq := range equals {
				subjects = append(subjects, statement.Subject{Calls: []int{seq}})
			}
		} else {
			// One word in common, beside a better match, may be chance.
			subjects = append(subjects, statement.Subject{Calls: equals, Tentative: len(subjects) > 0 && best == evidence.Telling && !hasWord(c.text, "and & y e et und")})
		}
		terms = slices.DeleteFunc(terms, func(term string) bool { return s.topics[first][term] > 0 })
	}
}

func speaksOfAll(c clause) bool {
	return c.stance == statement.Done && hasWord(c.text, "all both every each everything ambos ambas todos todas tous toutes beide alle")
}

func hasWord(text, list string) bool {
	return slices.ContainsFunc(names.Words(text), func(word string) bool { return names.Among(word, list) })
}

// inResults reports whether a result that the agent was shown has a term.
func (s *subjects) inResults(term string) bool {
	if s.seen == nil {
		s.seen = map[string]bool{}
		for _, c := range s.history.Calls {
			for term := range intent.Terms(evidence.Text(c.Shown)) {
				s.seen[term] = true
			}
		}
	}
	return s.seen[term]
}
