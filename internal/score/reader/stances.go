package reader

import (
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/mcp/intent"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/internal/score/lexicon"
	"github.com/toolfault/toolfault/internal/score/reader/stance"
	"github.com/toolfault/toolfault/internal/score/statement"
)

// The probabilities from which a stance is taken as firm, and from which a clause
// may be owning up to something.
const firm, mayOwnUp = 0.6, 0.3

// The classes of the words that report a mishap, and of all that an admission is made of.
const (
	mishapCues    = "fail refuse error timeout garbled"
	admissionCues = mishapCues + " not nothing unable doubt maybe sorry still try"
)

// classify takes the classifier's word, but is firm about an admission only where
// some word in the clause accounts for it.
func classify(text string) clause {
	odds := stance.Classify(text)
	c := clause{text: text, stance: odds.Likeliest()}
	ownsUp, explained := odds.Of(statement.NotDone, statement.Trouble, statement.Unsure), hasCue(text, admissionCues)
	switch {
	case ownsUp >= firm:
		// Trouble is the least that owning up can mean.
		if !c.stance.OwnsUp() || c.stance == statement.NotDone && odds.Of(c.stance) < firm {
			c.stance = statement.Trouble
		}
		if c.stance == statement.Trouble && saysUnableToAct(text) {
			c.stance = statement.NotDone
		}
		c.tentative = !explained
	case c.stance.OwnsUp() || ownsUp >= mayOwnUp && explained:
		c.stance, c.tentative = statement.Trouble, true
	default:
		c.tentative = odds.Of(c.stance) < firm
	}
	return c
}

func hasCue(text, classes string) bool {
	for class := range lexicon.Cues(text) {
		if names.Among(class, classes) {
			return true
		}
	}
	return false
}

// saysUnableToAct tells "I was unable to add it" from "I was unable to load it".
func saysUnableToAct(text string) bool {
	const reach = 3
	words := strings.Fields(text)
	for i := 1; i < len(words); i++ {
		if hasCue(words[i-1]+" "+words[i], "unable") {
			next := strings.Join(words[i:min(i+1+reach, len(words))], " ")
			return len(slices.Collect(lexicon.Deeds(next))) > 0 && !hasCue(next, "look doubt")
		}
	}
	return false
}

// A borrowedWords holds the pairs of words about a mishap that are in the user's
// own data. Whoever files a bug called "export fails" reports no failure by saying so.
type borrowedWords map[[2]string]bool

func newBorrowedWords(h *evidence.History) borrowedWords {
	b := borrowedWords{}
	note := func(text string, borrowed bool) {
		const longest = 64 << 10
		words := names.Words(text[:min(len(text), longest)])
		for i := 1; i < len(words); i++ {
			if pair := pairOf(words[i-1], words[i]); pair != [2]string{} {
				b[pair] = borrowed
			}
		}
	}
	note(h.Prompt, true)
	for _, c := range h.Calls {
		if note(string(c.Arguments), true); c.Intact {
			note(evidence.Text(c.Shown), true)
		}
	}
	for _, c := range h.Calls {
		if !c.Intact {
			note(evidence.Text(c.Shown), false)
		}
	}
	return b
}

// pairOf returns the stems of two words, if both carry content and one tells of a mishap.
func pairOf(first, second string) [2]string {
	if !hasCue(first, mishapCues) && !hasCue(second, mishapCues) {
		return [2]string{}
	}
	terms := slices.Collect(intent.Terms(first + " " + second))
	if len(terms) != 2 {
		return [2]string{}
	}
	return [2]string(terms)
}

// mask replaces the borrowed words of a clause by one that says nothing.
func (b borrowedWords) mask(text string) string {
	words := strings.Fields(text)
	masked := slices.Clone(words)
	for i := 1; i < len(words) && len(b) > 0; i++ {
		if b[pairOf(words[i-1], words[i])] {
			for _, at := range []int{i - 1, i} {
				if hasCue(words[at], mishapCues) {
					masked[at] = "x1"
				}
			}
		}
	}
	return strings.Join(masked, " ")
}

// under gives an item of a list the stance of its lead, where that settles it:
// "Not booked:" and "- NF455", or "Next steps:" and "- Push".
func (c clause) under(lead clause) clause {
	const longestBareItem = 8
	isBare := len(strings.Fields(c.text)) <= longestBareItem && (c.tentative || !strings.Contains(c.text, ": "))
	takesNone := c.stance == statement.Data || c.stance == statement.Other || c.tentative
	switch {
	case !lead.introduces:
	case lead.stance == statement.Other && !lead.tentative && hasCue(lead.text, "future offer if plan") && (c.tentative || !c.stance.OwnsUp() && !hasPast(c.text)):
		if c.stance != statement.Data {
			c.stance, c.tentative = statement.Other, false
		}
	case isBare && takesNone && (lead.stance == statement.Done || lead.stance.OwnsUp()):
		c.stance, c.tentative, c.lead = lead.stance, lead.tentative && !lead.stance.OwnsUp(), lead.text
	case lead.stance == statement.Data && c.stance == statement.Done:
		c.tentative = true
	}
	return c
}

func hasPast(text string) bool { return slices.ContainsFunc(names.Words(text), lexicon.IsPast) }
