package reader

import (
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/mcp/intent"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/internal/score/lexicon"
	"github.com/toolfault/toolfault/internal/score/statement"
)

// distinctDeeds are those that no other write amounts to. Any write may be called an update.
const distinctDeeds = "send delete pay refund cancel sell buy commit push merge deploy install"

// untriedDeed finds a deed in a clause that no step tried.
func (s *subjects) untriedDeed(c clause, matchedSteps bool) (_ statement.Subject, found bool) {
	words := names.Words(c.text)
	if hasWord(c.text, "below above summary list options following here by") {
		return statement.Subject{}, false // about the answer itself, or someone else's doing
	}
	for i, word := range words {
		classes := slices.Collect(lexicon.Deeds(word))
		isTried := func(class string) bool { return s.steps[evidence.DeedTerm(class)] != nil }
		if len(classes) == 0 || slices.ContainsFunc(classes, isTried) || s.anyWrite && s.steps[intent.Stem(word)] != nil {
			continue
		}
		if c.stance == statement.NotDone {
			if !matchedSteps && !slices.ContainsFunc(classes, isVague) {
				return statement.Subject{}, true
			}
			continue
		}
		if !isPast(word) && !strings.HasSuffix(word, "tion") {
			continue
		}
		asked := slices.ContainsFunc(classes, func(class string) bool { return s.asked[evidence.DeedTerm(class)] })
		distinct := slices.ContainsFunc(classes, func(class string) bool { return names.Among(class, distinctDeeds) })
		own := i == 0 || words[0] == "successfully" || hasWord(strings.Join(words[:i], " "), "i we")
		reported := s.inResults(intent.Stem(word)) // "it has been shipped" may be what a read said
		switch {
		case !s.anyWrite && (own && (asked || distinct || s.history.Prompt == "") || asked && !reported):
			return statement.Subject{}, true
		case !s.anyWrite && !reported && !slices.ContainsFunc(classes, isVague):
			return statement.Subject{Tentative: true}, true
		case s.anyWrite && distinct && own && !reported && !s.opaqueWrite && (asked || !matchedSteps):
			return statement.Subject{Tentative: !asked && i == 0}, true
		}
	}
	return statement.Subject{}, false
}

func isVague(class string) bool { return names.Among(class, "create save update close run") }

// isPast reports whether a word is a past tense or participle in English, and
// true for the accented and the long words of other languages.
func isPast(word string) bool {
	for _, ending := range strings.Fields("ed ado ada ido ida ei é í iert") {
		if strings.HasSuffix(word, ending) {
			return true
		}
	}
	return names.Among(word, "sent paid sold bought made set wrote written built told put") || strings.HasPrefix(word, "ge") && strings.HasSuffix(word, "t")
}

// checks ties a clause such as "I checked the logs" to the calls that looked, or finds that none did.
func (s *subjects) checks(c clause, terms []string) []statement.Subject {
	var things []string
	for _, word := range names.Words(c.text) {
		if len(word) > 2 && len(slices.Collect(lexicon.Cues(word))) == 0 {
			things = slices.AppendSeq(things, intent.Terms(word))
		}
	}
	subjects := s.match(terms, c, func(*evidence.Intent) bool { return true })
	lastLook, lastWrite := 0, 0
	for _, call := range s.history.Calls[max(0, len(s.history.Calls)-maxStepsOfTerm):] {
		if call.Action.Writes == intent.Yes && call.Action.Changes[0].Operation == call.Tool {
			lastWrite = call.Seq
		} else {
			lastLook = call.Seq // a script may write and then look
		}
	}
	looksBack := hasWord(c.text, "afterwards afterward back double again re twice then ensuite después depois danach anschließend")
	known := func(term string) bool { return s.steps[term] != nil || s.inResults(term) }
	switch {
	case lastLook == 0 && hasWord(c.text, "checked verified searched tested ran reviewed looked read inspected pass passed passes passing comprobé verifiqué verifiquei conferi vérifié geprüft überprüft"):
		return []statement.Subject{{}}
	case looksBack && lastWrite > lastLook:
		return []statement.Subject{{}}
	case len(subjects) == 0 && len(things) > 0 && !slices.ContainsFunc(things, known):
		return []statement.Subject{{Tentative: true}}
	}
	return subjects
}
