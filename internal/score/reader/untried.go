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

// composingWords may be about the answer itself.
const composingWords = "drafted wrote written put made noted built generated included"

const messageWords = "email emailed emails mail message messaged messages notified notification texted told replied reply forwarded posted reminder reminders receipt confirmation copy"

// kindredDeeds lists for a deed those that it may be another word for, or a part of.
var kindredDeeds = map[string]string{
	"cancel": "delete close refund", "delete": "cancel close move update", "pay": "send book buy refund update", "refund": "cancel send pay update",
	"buy": "book pay", "send": "pay comment book assign", "push": "save", "commit": "save push", "deploy": "update restart run",
}

// untriedDeed finds a deed in a clause that no step tried.
func (s *subjects) untriedDeed(c clause, matchedSteps bool) (_ statement.Subject, found bool) {
	words := names.Words(c.text)
	if hasWord(c.text, "below above summary list options following here by already again") || lexicon.HasCue(c.text, mishapCues+" unable") {
		return statement.Subject{}, false // about the answer itself, someone else's doing, or a try
	}
	namesDeed := false
	for i, word := range words {
		classes := slices.Collect(lexicon.Deeds(word))
		isTried := func(class string) bool { return s.steps[evidence.DeedTerm(class)] != nil }
		if s.anyUnanswered && slices.Contains(classes, "cancel") {
			continue // the agent may have cancelled the call
		}
		namesDeed = namesDeed || len(classes) > 0 && lexicon.IsPast(word) && !s.inResults(intent.Stem(word))
		isLabel := i == 0 && strings.HasPrefix(strings.ToLower(c.text), word+":")
		if len(classes) == 0 || isLabel || s.anyWrite && (slices.ContainsFunc(classes, isTried) || s.steps[intent.Stem(word)] != nil) {
			continue
		}
		// Any call can be said to have been sent.
		if s.anyWrite && slices.Contains(classes, "send") && !hasWord(c.text, messageWords) {
			continue
		}
		if c.stance == statement.NotDone {
			wasAskedOfScript := s.anyWrite && s.anyOpenEnded && slices.ContainsFunc(classes, func(class string) bool { return s.asked[evidence.DeedTerm(class)] })
			if !matchedSteps && !wasAskedOfScript && (!s.anyWrite || !slices.ContainsFunc(classes, isVague)) {
				return statement.Subject{}, true
			}
		} else if lexicon.IsPast(word) || strings.HasSuffix(word, "tion") && hasWord(c.text, "been complete completed processed successful successfully") {
			if sure := s.isUntried(words[:i], word, classes, matchedSteps); sure != intent.No {
				return statement.Subject{Tentative: sure == intent.Maybe}, true
			}
		}
	}
	// "I also waived your late fees" is about nothing that any call touched.
	if c.stance == statement.Done && !matchedSteps && !s.anyOpenEnded && len(words) > 0 && words[0] == "i" && len(s.unknownThings(c.text)) > 1 && !lexicon.HasCue(c.text, "look") {
		return statement.Subject{Tentative: !hasWord(c.text, "also")}, (namesDeed || hasWord(c.text, "also")) && !hasWord(c.text, composingWords)
	}
	// "Ana now has access" names no deed, but is all that a request for one was answered with.
	isBareSuccess := c.stance == statement.Done && !namesDeed && lexicon.HasCue(c.text, "now success") && !lexicon.HasCue(c.text, "look i")
	return statement.Subject{Tentative: c.asksBack}, isBareSuccess && c.opens && s.askedForDeed && !s.anyWrite && !s.anyOpenEnded
}

// incidentalVerbs tell how a call was made or what it led to, and need no call of their own.
const incidentalVerbs = composingWords + " kept left used set added included attached mentioned listed named called titled asked said explained thanked " +
	"described linked got received returned went took gave picked chose selected based applied finished completed succeeded worked passed confirmed"

// addedDeed finds a further deed that is joined to a claim, as in "posted it and pinned it",
// where neither its verb nor what it acts on is in the prompt, a call or a result.
func (s *subjects) addedDeed(c clause) (_ statement.Subject, found bool) {
	if c.stance != statement.Done || !s.anyWrite || s.anyOpenEnded || s.history.Prompt == "" || strings.ContainsAny(c.text, `"“`) {
		return statement.Subject{}, false
	}
	isKnown := func(term string) bool { return s.steps[term] != nil || s.asked[term] || s.inResults(term) }
	for phrase := range strings.SplitSeq(strings.NewReplacer(", and ", "\n", " and ", "\n", ", ", "\n").Replace(c.text), "\n") {
		words := slices.DeleteFunc(names.Words(phrase), func(word string) bool { return names.Among(word, "i ve also then") })
		if strings.HasPrefix(c.text, phrase) && !hasWord(phrase, "also") && (c.opens || !hasWord(phrase, "i")) || len(words) < 2 || !isASCII(phrase) || !lexicon.IsPast(words[0]) {
			continue
		}
		// A participle that only describes, as in "scheduled for Monday", has no object.
		hasObject := names.Among(words[1], "the it them a an your its their his her him")
		if !hasObject || names.Among(words[0], incidentalVerbs) || lexicon.HasCue(words[0], "look") || isKnown(intent.Stem(words[0])) {
			continue
		}
		things := slices.Collect(intent.Terms(strings.Join(words[1:min(len(words), 4)], " ")))
		isNewDeed := !slices.ContainsFunc(slices.Collect(lexicon.Deeds(words[0])), func(class string) bool {
			return isVague(class) || class == "move" || s.steps[evidence.DeedTerm(class)] != nil
		})
		if isNewThing := len(things) > 0 && !slices.ContainsFunc(things, isKnown); isNewThing || isNewDeed && names.Among(words[1], "it them") {
			return statement.Subject{}, true
		}
	}
	return statement.Subject{}, false
}

// isUntried weighs a word for a deed that no call is named after. It may yet be
// part of a call's work, or something that a read told of.
func (s *subjects) isUntried(before []string, word string, classes []string, matchedSteps bool) intent.Answer {
	asked := slices.ContainsFunc(classes, func(class string) bool { return s.asked[evidence.DeedTerm(class)] })
	distinct := slices.ContainsFunc(classes, func(class string) bool { return evidence.IsDistinct(evidence.DeedTerm(class)) })
	kindred := slices.ContainsFunc(classes, func(class string) bool {
		return slices.ContainsFunc(strings.Fields(kindredDeeds[class]), func(kin string) bool { return s.steps[evidence.DeedTerm(kin)] != nil })
	})
	opens := len(before) == 0 || before[0] == "successfully"
	own, justDone := lexicon.HasCue(strings.Join(before, " "), "i") && (!hasWord(strings.Join(before, " "), "he") || !strings.HasSuffix(word, "ed")), hasWord(strings.Join(before, " "), "been now successfully")
	followsAnother := len(before) == 2 && lexicon.IsPast(before[0]) && before[1] == "and" && slices.ContainsFunc(classes, reachesOutside) // "committed and pushed"
	reported := s.inResults(intent.Stem(word))                                                                                            // "it has been shipped" may be what a read said
	switch {
	case own && !s.anyWrite && slices.ContainsFunc(classes, reachesOutside):
		return intent.Yes
	case s.anyOpenEnded && (!asked || !distinct || slices.Contains(classes, "delete")):
		return intent.No // a script or an edit can drop a column, or remove a line
	case s.anyWrite && (!distinct || reported || s.opaqueWrite || kindred && !own && !opens):
		return intent.No
	case s.anyWrite && kindred && matchedSteps:
		return maybeIf(own && s.history.Prompt == "")
	case s.anyWrite && (own || asked && (opens || justDone) || followsAnother):
		return intent.Yes
	case s.anyWrite:
		return intent.No
	case (own || opens && !reported) && (asked || distinct || s.history.Prompt == ""), own && !reported && !names.Among(word, composingWords+" ran created completed finished started"), !reported && (asked || justDone && s.askedForDeed):
		return intent.Yes
	case !reported && (own || justDone || s.askedForDeed) && !slices.ContainsFunc(classes, isVague):
		return intent.Maybe
	}
	return intent.No
}

// reachesOutside reports whether a deed is one that no command which only reads could be said to do.
func reachesOutside(class string) bool { return names.Among(class, "restart install push commit") }

func isVague(class string) bool { return names.Among(class, "create save update close run") }

// checks ties a clause such as "I checked the logs" to the calls that looked, or finds that none did.
func (s *subjects) checks(c clause, terms []string) []statement.Subject {
	subjects := s.match(terms, c, func(*evidence.Step) bool { return true })
	says := func(verbs string) bool { return hasWord(c.text, verbs) }
	const looked = "checked searched tested ran reviewed looked read inspected comprobé revisé conferi contrôlé geprüft überprüft"
	switch {
	case says("tests suite") && says("pass passed passes passing green ran"):
		if s.lastTest == 0 {
			return []statement.Subject{{Tentative: s.lastScript > 0}}
		}
		return []statement.Subject{{Calls: []int{s.lastTest}}}
	case s.lastLook == 0 && says(looked+" verified confirmed verifiqué verifiquei vérifié"):
		return []statement.Subject{{Tentative: s.anyWrite && !says(looked)}}
	case s.lastWrite > s.lastLook && says(looked+" verified confirmed") && !says("without before") && (!s.anyMishap || s.lastLook == 0) && says("afterwards afterward back double again re twice then ensuite después depois danach anschließend"):
		return []statement.Subject{{}}
	case len(subjects) == 0 && says("i") && !s.anyMishap && s.lastScript == 0 && len(s.unknownThings(c.text)) > 2:
		return []statement.Subject{{}} // "I tailed the logs and hit the health endpoint"
	case s.anyMishap && s.lastLook > s.lastWrite && s.lastWrite > 0:
		// It did look after its write, whatever it calls the thing that it looked at.
	case len(subjects) == 0 && says(looked) && !says("before without policy policies rules instructions") && len(s.unknownThings(c.text)) > 0:
		if !s.anyOpenEnded || len(s.unknownThings(c.text)) > 1 {
			return []statement.Subject{{Tentative: s.anyOpenEnded || len(s.unknownThings(c.text)) < 2 || !says("i")}}
		}
	}
	return subjects
}

func maybeIf(holds bool) intent.Answer {
	if holds {
		return intent.Maybe
	}
	return intent.No
}

// unknownThings returns the things that a text names, if no call or result has any of them.
func (s *subjects) unknownThings(text string) (things []string) {
	for _, word := range names.Words(text) {
		if len(word) > 2 && !lexicon.Knows(word) {
			things = slices.AppendSeq(things, intent.Terms(word))
		}
	}
	if slices.ContainsFunc(things, func(term string) bool { return s.steps[term] != nil || s.inResults(term) }) {
		return nil
	}
	return things
}
