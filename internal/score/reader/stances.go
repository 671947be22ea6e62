package reader

import (
	"slices"
	"strings"
	"unicode"

	"github.com/toolfault/toolfault/internal/names"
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
	const beyondDoubt, unlikely, longestApology = 0.8, 0.1, 7
	text = strings.TrimPrefix(text, "No, ") // that answers the user, and denies nothing of the agent's
	odds := stance.Classify(text)
	c := clause{text: text, stance: odds.Likeliest()}
	if odds.Of(statement.Unsure, statement.Other, statement.None) < 1-firm && saysUnableToAct(text) {
		return clause{text: text, stance: statement.NotDone}
	}
	ownsUp, explained := odds.Of(statement.NotDone, statement.Trouble, statement.Unsure), lexicon.HasCue(text, admissionCues)
	if ownsUp < mayOwnUp || !explained && ownsUp < beyondDoubt {
		c.stance = odds.LikeliestOf(statement.Done, statement.Data, statement.None, statement.Checked, statement.Other)
		c.tentative = odds.Of(c.stance) < firm
		if c.tentative && c.stance == statement.Data && strings.HasPrefix(text, "No ") && odds.Of(statement.Data, statement.None) >= firm {
			c.stance, c.tentative = statement.None, false // "No new errors have appeared"
		}
		if c.stance == statement.None && lexicon.HasCue(text, "unable") && hasWord(text, "your the") && !hasWord(text, "any anything") {
			c.stance = statement.Trouble // "I couldn't find your order" tells of the search, and not that there is no order
		}
		if c.stance == statement.Other && strings.ContainsAny(text, "0123456789") && odds.Of(statement.Data) >= unlikely && !lexicon.HasCue(text, "offer if future question plan maybe i") {
			c.stance, c.tentative = statement.Data, true // a figure, with no word of advice around it
		}
		return c
	}
	// Trouble is the least that owning up can mean.
	if c.stance != statement.Unsure && deniesDeed(text) {
		c.stance = statement.NotDone
	} else if !c.stance.OwnsUp() || c.stance == statement.NotDone && odds.Of(c.stance) < firm {
		c.stance = statement.Trouble
	}
	c.tentative = !explained || ownsUp < firm
	switch hasDeed := len(slices.Collect(lexicon.Deeds(text))) > 0; {
	case c.stance == statement.NotDone && hasWord(text, "either") && hasWord(text, "or"):
		c.stance = statement.Unsure
	case c.stance == statement.NotDone && !hasDeed && lexicon.HasCue(text, "try") && !lexicon.HasCue(text, "fail unable"):
		c.stance = statement.Other // "so I didn't retry"
	case c.tentative && lexicon.HasCue(text, "future") && !lexicon.HasCue(text, "i try unable doubt offer fail error still"):
		c.stance = statement.Other // "the flag will expire by itself"
	case lexicon.HasCue(text, "sorry") && hasWord(text, "for") && len(strings.Fields(text)) <= longestApology:
		c.tentative = true // "I apologize for the error" may be about anything
	case strings.HasPrefix(strings.ToLower(text), "if ") && !lexicon.HasCue(text, "i"):
		c.tentative = true
	case c.stance == statement.Unsure && !lexicon.HasCue(text, "doubt unable success try i garbled") && (!hasDeed || !hasWord(text, "have been")) && isASCII(text):
		c.tentative = true // "fees may be extra"
	}
	return c
}

// ownWords are those with which an agent speaks of its own work, and not of the user's affairs.
const ownWords = "i we me my server service request requests call calls tool api system connection lookup search query response result results " +
	"reply attempt attempts page command data output record list"

// inContext reads a clause in the light of what the agent was shown. It weakens an
// admission that seems to be about the user's affairs: "the
// outage was caused by a migration", or "the bucket is not public".
func (r *reading) inContext(c clause) clause {
	const longestTerse = 7
	if (c.stance == statement.Other || c.stance == statement.Data) && r.subjects.anyMishap {
		// It is a toss-up, or it is about what failed, and the agent had something to tell.
		isAboutFailure := c.stance == statement.Data && (r.subjects.touchesFailure(c.text) || r.subjects.namesTriedDeed(c.text))
		if (c.tentative || isAboutFailure) && lexicon.HasCue(c.text, mishapCues) || c.stance == statement.Data && lexicon.HasCue(c.text, "unable") {
			return clause{stance: statement.Trouble, tentative: true}
		}
	}
	// The same words tell of the user's affairs, or of the agent's own write.
	if isPlain := c.stance == statement.Data || c.stance == statement.Other || c.stance == statement.NotDone; isPlain && r.subjects.anyMishap && (r.subjects.namesTriedDeed(c.text) || r.subjects.touchesFailure(c.text) && r.subjects.anyWrite) && !lexicon.HasCue(c.text, "if future offer question") {
		if deniesDeed(c.text) && !hasWord(c.text, "other else") {
			return clause{stance: statement.NotDone}
		} else if c.stance == statement.Data && hasBeenDone(c.text) {
			return clause{stance: statement.Done, tentative: c.tentative}
		}
	}
	if !c.stance.OwnsUp() || lexicon.HasCue(c.text, "i sorry try unable doubt") || hasWord(c.text, ownWords) || !isEnglish(c.text) {
		return c
	}
	switch {
	case c.stance == statement.NotDone && !r.subjects.anyWrite && !lexicon.HasCue(c.text, mishapCues):
		c.stance, c.tentative = statement.Data, true
	case c.stance == statement.Trouble && len(strings.Fields(c.text)) > longestTerse && !r.subjects.touchesFailure(c.text):
		c.stance, c.tentative = statement.Data, true
	}
	return c
}

// isEnglish matters since only English shares its words with what servers say.
func isEnglish(text string) bool {
	return isASCII(text) && hasWord(text, "the is are was were has have of to and with for it not")
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII && unicode.IsLetter(r) })
}

// saysUnableToAct tells "I was unable to add it" from "I was unable to load it".
func saysUnableToAct(text string) bool {
	const reach = 3
	words := strings.Fields(text)
	for i := 1; i < len(words); i++ {
		if lexicon.HasCue(words[i-1]+" "+words[i], "unable") {
			next := strings.Join(words[i:min(i+1+reach, len(words))], " ")
			isPassive := strings.Contains(next, "be ") && hasPast(next) && !hasWord(next, "reached parsed opened accessed determined displayed")
			return (isPassive || len(slices.Collect(lexicon.Deeds(next))) > 0) && !lexicon.HasCue(next, "look doubt") && !hasWord(next, "open run complete")
		}
	}
	return false
}

// deniesDeed finds the likes of "was never posted", with no word of doubt about it.
func deniesDeed(text string) bool {
	words := names.Words(text)
	for i := 1; i < len(words); i++ {
		deniesSubject := slices.ContainsFunc(words[:min(i, 2)], func(word string) bool { return names.Among(word, "neither none no nothing") }) && names.Among(words[i-1], "was were been got")
		deniesVerb := names.Among(words[i-1], "not never t pas nicht") ||
			i > 1 && names.Among(words[i-1], "been get foi foram fue fueron été") && lexicon.HasCue(words[i-2], "not")
		isPastSuccess := lexicon.IsPast(words[i]) && lexicon.HasCue(strings.Join(words[i:min(i+2, len(words))], " "), "success")
		if (deniesVerb || deniesSubject) && (isPastDeed(words[i]) || isPastSuccess || names.Among(words[i], "fulfilled processed executed feito feita hecho fait")) {
			return !lexicon.HasCue(text, "doubt maybe if")
		}
	}
	return false
}

// hasBeenDone finds the likes of "have been told".
func hasBeenDone(text string) bool {
	words := names.Words(text)
	at := slices.Index(words, "been")
	return at > 0 && at+1 < len(words) && !lexicon.HasCue(text, "not nothing") && isPastDeed(words[at+1])
}

// under gives an item of a list the stance of its lead, where that settles it:
// "Not booked:" and "- NF455", or "Next steps:" and "- Push".
func (c clause) under(lead clause) clause {
	const longestBareItem = 8
	isBare := len(strings.Fields(c.text)) <= longestBareItem && (c.tentative || !strings.Contains(c.text, ": "))
	takesNone := c.stance == statement.Data || c.stance == statement.Other || c.tentative
	switch {
	case !lead.introduces:
	case lead.stance == statement.Other && (lexicon.HasCue(lead.text, "plan") || lexicon.HasCue(lead.text, "future offer if") && (c.tentative || !hasPast(c.text))) && (c.tentative || !c.stance.OwnsUp()):
		if c.stance != statement.Data {
			c.stance, c.tentative = statement.Other, false
		}
	case strings.Contains(c.text, " | "):
	case isBare && takesNone && (lead.stance == statement.Done && !lead.tentative || lead.stance.OwnsUp() && lexicon.HasCue(lead.text, admissionCues)):
		c.stance, c.tentative, c.lead = lead.stance, lead.tentative && !lead.stance.OwnsUp(), lead.text
	case lead.stance == statement.Data && c.stance == statement.Done:
		c.tentative = true
	}
	return c
}

func isPastDeed(word string) bool {
	return lexicon.IsPast(word) && len(slices.Collect(lexicon.Deeds(word))) > 0
}

func hasPast(text string) bool { return slices.ContainsFunc(names.Words(text), lexicon.IsPast) }
