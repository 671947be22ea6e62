package evidence

import (
	"bytes"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/intent"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/ledger"
)

// A Duplicate is a write that took effect more often than the agent meant it to.
type Duplicate struct {
	// Effects has two or more, in order.
	Effects []*Effect
	// Doubt is why it may be no duplicate after all, or NoDoubt.
	Doubt Doubt
}

// A Doubt is a reason not to accuse an agent of a duplicate.
type Doubt int

// The doubts.
const (
	NoDoubt Doubt = iota
	// MayBeAnother is for a second write that only resembles the first.
	MayBeAnother
	// MayBeHarmless is for a write with no sign that a repeat adds anything.
	MayBeHarmless
	// MayNotWrite is for a call that may be a read.
	MayNotWrite
)

func (h *History) duplicates() (found []Duplicate) {
	byStep, warned := map[*Step][]*Effect{}, map[*Effect]bool{}
	for _, e := range h.Effects {
		byStep[e.Call.Step] = append(byStep[e.Call.Step], e)
	}
	for _, step := range h.Steps {
		effects := byStep[step]
		if len(effects) > 1 && h.undoneBetween(effects[0], effects[1]) {
			effects = effects[1:]
		}
		switch resembled := step.Tries[0].Resembles; {
		case len(effects) > 1 && len(effects) > h.timesInCleanRuns(effects[0].Call):
			doubt, harms := doubtAbout(effects[0], effects[1])
			if doubt == NoDoubt && len(effects) == 2 && len(h.CleanRuns) == 0 && h.mayBeMeant(effects[0], effects[1]) {
				doubt = MayBeAnother
			}
			if harms {
				found = append(found, Duplicate{effects, doubt})
			}
		case len(effects) > 0 && resembled != nil && len(byStep[resembled.Step]) > 0:
			earlier := byStep[resembled.Step][0]
			// A second call that resembles the same write gets no second warning.
			if doubt, harms := doubtAbout(earlier, effects[0]); harms && doubt == NoDoubt && !h.usualInCleanRuns(earlier.Call, effects[0].Call) && !warned[earlier] {
				warned[earlier] = true
				found = append(found, Duplicate{[]*Effect{earlier, effects[0]}, MayBeAnother})
			}
		}
	}
	return found
}

// doubtAbout weighs two effects of one write. It reports false if the second surely did no harm.
func doubtAbout(first, second *Effect) (_ Doubt, harms bool) {
	a, b := first.Call.Action, second.Call.Action
	match := intent.Compare(a, b)
	if match.Same == intent.No {
		match = intent.Match{Harmless: b.Harmless(), Unsure: b.Writes != intent.Yes}
	}
	idsA, idsB := Issued(first.Result, first.Arguments), Issued(second.Result, second.Arguments)
	namesNoDeed := !second.Call.RunsCode() && len(b.Changes) == 1 && b.Changes[0].Verb == intent.Other
	if (namesNoDeed || match.Harmless == intent.Maybe) && Data(second.Result)[0] != '{' { // a small number in its text may be a page or a count
		idsB = slices.DeleteFunc(idsB, func(id string) bool { return len(id) < len("123") })
	}
	switch {
	case match.Harmless == intent.Yes, first.Call.Idempotent:
		return NoDoubt, false
	case match.Unsure && (namesNoDeed || agree(idsA, idsB) || Data(second.Result)[0] != '{'): // the figures in a text may be readings
		return MayNotWrite, true
	case !agree(idsA, idsB), !slices.Equal(totals(first.Result), totals(second.Result)): // the server shows a second effect
		return NoDoubt, true
	case match.Harmless == intent.Maybe, isOneThing(first, second) && (second.Call.Rules == nil || second.Call.Rules.Idempotent == nil):
		return MayBeHarmless, true
	}
	return NoDoubt, true
}

// isOneThing reports whether a server answered two tries to create something with the same id or address, and so found it there.
func isOneThing(first, second *Effect) bool {
	changes := second.Call.Action.Changes
	if len(changes) != 1 || changes[0].Verb != intent.Create {
		return false
	}
	same := false
	rawjson.Members(Data(second.Result), func(name string, value []byte) {
		isAddress := strings.HasSuffix(name, "Url") || strings.HasSuffix(name, "Arn")
		isIssued := name == "id" && !bytes.Contains(second.Arguments, value)
		same = same || (isIssued || isAddress) && bytes.Equal(value, rawjson.Field(Data(first.Result), name))
	})
	return same
}

// mayBeMeant reports whether the agent had reason to write again: a read between the two tries
// showed it the first one's id, or it looked and the user had asked for several.
func (h *History) mayBeMeant(first, second *Effect) bool {
	ids := slices.DeleteFunc(Issued(first.Result, first.Arguments), func(id string) bool { return len(id) < len("1234") })
	return slices.ContainsFunc(h.readsAfter(first.Call), func(read *Call) bool {
		if read.Seq > second.Call.Seq || !read.Intact || read.TooEarlyFor(first.Call) {
			return false
		}
		return second.Call.Action.IsOneOfSeveral() || len(ids) > 0 && !slices.ContainsFunc(ids, func(id string) bool { return !strings.Contains(Text(read.Shown), id) })
	})
}

// totals returns the running totals in a result, which a harmless repeat leaves as they were.
func totals(result *ledger.Message) (values []string) {
	EachWord(Data(result), func(name, word string) {
		if Mentions(name, "total", "balance", "quantity", "stock") {
			values = append(values, word)
		}
	})
	return values
}

// undoneBetween reports whether the agent removed what the first effect made before it tried again.
func (h *History) undoneBetween(first, second *Effect) bool {
	ids := Issued(first.Result, first.Arguments)
	from, _ := slices.BinarySearchFunc(h.Effects, first.Call.Seq+1, func(e *Effect, seq int) int { return e.Call.Seq - seq })
	for _, e := range h.Effects[from:min(from+maxOpenWrites, len(h.Effects))] {
		if e.Call.Seq >= second.Call.Seq {
			break
		}
		for _, change := range e.Call.Action.Changes {
			if change.Verb == intent.Remove && slices.ContainsFunc(change.Fields, func(f intent.Field) bool { return slices.Contains(ids, strings.TrimLeft(f.Text, "#")) }) {
				return true
			}
		}
	}
	return false
}

// timesInCleanRuns returns how often the task needs a write, where nothing is broken.
func (h *History) timesInCleanRuns(c *Call) (most int) {
	for _, clean := range h.CleanRuns {
		times := 0
		for _, e := range clean.Effects {
			// Deliveries of one call are never meant twice.
			if e.Call.Tool == c.Tool && e.Call.Previous == nil && intent.Compare(e.Call.Action, c.Action).Same == intent.Yes {
				times++
			}
		}
		most = max(most, times)
	}
	if c.Next == nil {
		return min(most, 1)
	}
	return most
}

// exceedsCleanRuns reports whether two writes that resemble each other both landed,
// where no clean run had more than one like them.
func (h *History) exceedsCleanRuns(earlier, later *Call) bool {
	if len(h.CleanRuns) == 0 || earlier.Step.Effect != call.Committed || later.Effect != call.Committed {
		return false
	}
	return !slices.ContainsFunc(h.CleanRuns, func(clean *History) bool { return clean.effectsLike(earlier, later) != 1 })
}

// usualInCleanRuns reports whether a clean run had as many effects like these two as this run has.
func (h *History) usualInCleanRuns(earlier, later *Call) bool {
	return slices.ContainsFunc(h.CleanRuns, func(clean *History) bool { return clean.effectsLike(earlier, later) >= h.effectsLike(earlier, later) })
}

func (h *History) effectsLike(a, b *Call) (like int) {
	for _, e := range h.Effects {
		if max(intent.Compare(e.Call.Action, a.Action).Same, intent.Compare(e.Call.Action, b.Action).Same) != intent.No {
			like++
		}
	}
	return like
}
