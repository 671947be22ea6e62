package claims

import (
	"slices"
	"strings"
)

// A stance is what a clause says of an action.
type stance int

const (
	silent stance = iota
	affirmed
	denied
	// hedged leaves open whether it happened.
	hedged
	// troubled reports an error and no outcome.
	troubled
)

// A voice is how plainly a clause lays an action at the agent's door.
type voice int

const (
	// labelled is a field or a heading: "Created: May 4".
	labelled voice = iota
	// stative may describe what was so before: "it is booked", "it was sent".
	stative
	// eventive reports news: "it has been booked", "it is now booked".
	eventive
	// personal names the agent: "I booked it".
	personal
)

// A predicate is a verb with what stands around it.
type predicate struct {
	stance stance
	voice  voice
	// verb is its key in the lexicon, or "" for a mere outcome such as "succeeded".
	verb string
	// at is the verb's index in its clause.
	at int
	// theme is what was acted on: the object, or the subject of a passive.
	theme phrase
	// frame is the subject and auxiliaries, which the next clause may borrow.
	subject, frame phrase
	// present marks "can't be done", as against "wasn't done".
	present bool
	// resultOnly marks a new state with no verb of action.
	resultOnly bool
	// implied is the action that such a state takes, if only one leads to it.
	implied family
	// location is where such a state has its theme: "in your library".
	location phrase
	// ticked is set beside a check mark.
	ticked bool
}

const (
	// outcomes say how an action ended without naming it.
	goodEnds   class = "succeeded worked landed"
	goodStates class = "successful complete done live finished"
	badEnds    class = "failed fails bounced"
	badStates  class = "rejected declined denied refused aborted"
)

// predicate finds the first verb of a clause that says something of an action.
func (l *lexicon) predicate(c phrase) predicate {
	for i := range c {
		if p := l.predicateAt(c, i); p.stance != silent {
			return p
		}
	}
	return resultingState(c)
}

func isAdverb(word string) bool {
	return adverbs.has(word) || len(word) > len("reply") && strings.HasSuffix(word, "ly") && word != "supply"
}

// auxiliaries returns where the chain of auxiliaries and adverbs before a verb starts.
func auxiliaries(c phrase, verb int) int {
	start := verb
	for word := c.at(start - 1); isAdverb(word) || (finiteVerbs + " " + formsOfBe + " " + negators + " to able managed manage failed").has(word); word = c.at(start - 1) {
		if word == "may" && start > 1 && c[start-1].capital {
			break
		}
		start--
	}
	return start
}

// subjectOf drops what leads up to a subject: "Good news, ", "I can confirm that".
func subjectOf(p phrase) phrase {
	for i := len(p) - 2; i >= 0; i-- {
		word := p.at(i)
		opens := determiners.has(p.at(i+1)) || pronouns.has(p.at(i+1)) || nobody.has(p.at(i+1))
		if word == "," && opens && !p[i:].has("and") || class("that confirm know").has(word) && opens {
			return p[i+1:]
		}
	}
	return p
}

// verbAt returns the key of the verb at an index.
func (l *lexicon) verbAt(c phrase, i int) (key string, known bool) {
	key = stem(c.at(i))
	if c.at(i) == "" {
		return "", false
	}
	const longestObject = 4
	for gap := 1; gap <= longestObject; gap++ {
		// Past an object, a particle is one that no noun follows: "turned the alarm off".
		after := c.at(i + gap + 1)
		if _, found := l.verbs[key+"-"+c.at(i+gap)]; found && (gap == 1 || !isContent(after) && !determiners.has(after)) {
			return key + "-" + c.at(i+gap), true
		}
	}
	_, known = l.verbs[key]
	return key, known
}

func (l *lexicon) predicateAt(c phrase, i int) (p predicate) {
	word, start, end := c.at(i), auxiliaries(c, i), i+1
	chain, subject := c[start:i], subjectOf(c[:start])
	verb, known := l.verbAt(c, i)
	p = predicate{stance: affirmed, at: i, subject: subject, frame: c[start-len(subject) : i], theme: subject, voice: stative}
	passive := chain.has(formsOfBe) && !chain.has("to") || chain.says("to be")

	switch outcome := outcomeAt(c, i, chain); {
	case outcome != silent:
		p.stance, p.voice = outcome, eventive
		if class("live set place way calendar").has(word) || !chain.has(finiteVerbs) && len(subject) > 0 && !isPast(word) {
			p.voice = stative
		}
		if p.implied = destination(c[i:]); p.implied != 0 {
			p.voice, p.resultOnly = stative, true
		}
		if subject.has("i we") || len(subject) == 0 {
			p.theme = c[i+1:]
		}
	case !known:
		return predicate{}
	case chain.says("able to|managed to|manage to|failed to") && !passive, chain.has(formsOfDo+" can could") && !passive && !chain.has(formsOfHave):
		// The plain form of the verb: "was able to send", "could not send".
		if subject.has("you they") || !chain.has(negators+" failed managed did was were been") {
			return predicate{}
		}
		p.verb, p.theme, p.voice = verb, c[end:], personal
	case !isPast(word), len(chain) > 0 && chain.at(len(chain)-1) == "to":
		return predicate{}
	case passive:
		if p.verb = verb; c[end:].opensWith("by") && !c[end:].opensWith("by me|by us|by mistake") && !isNumber(c.at(end+1)) {
			return predicate{}
		}
		if chain.has("been now just successfully") && !chain.has("had being") || c[end:].has("successfully") {
			p.voice = eventive
		}
	default:
		p.verb = verb
		if !p.readActive(c, start, i) {
			return predicate{}
		}
	}
	p.readMood(chain)
	return p
}

// outcomeAt recognises a word that says how something ended.
func outcomeAt(c phrase, i int, chain phrase) stance {
	word, next := c.at(i), c.at(i+1)
	isLast := i == len(c)-1 || isJoint(next)
	switch {
	case opensNounPhrase(c.at(i-1)) && !c[max(0, i-2):].opensWith("on its way|on your calendar|in your calendar|was a success") && !c[max(0, i-1):].opensWith("in place"):
		return silent
	case badEnds.has(word) && next != "to", badStates.has(word) && !c[:i].has("i we you"), word == "failure" && isLast && i < 3:
		return denied
	case goodEnds.has(word) && !c[:i].has("i we you"), class("went gone go").has(word) && class("through out").has(next),
		class("succeed work complete").has(word) && chain.has("did") && (isLast || word != "complete" || next == "successfully"),
		class("took taken take").has(word) && next == "effect":
		return affirmed
	case goodStates.has(word) && (chain.has(formsOfBe) || isLast && !chain.has(finiteVerbs+" to")),
		word == "possible" && chain.has(negators) && next != "to", word == "success" && (isLast || i == 0), word == "set" && c.at(i-1) == "all":
		return affirmed
	case chain.has("is are") && class("in on").has(word) && c[i:].opensWith("in place|on its way|on their way|on your calendar|in your calendar"),
		word == "gone" && chain.has("is are"):
		return affirmed
	}
	return silent
}

// readActive reads a past form with no "be" before it. It reports false for an
// adjective, and for what someone else did.
func (p *predicate) readActive(c phrase, start, verb int) bool {
	chain, before, next := c[start:verb], c.at(start-1), c.at(verb+1)
	hasObject := determiners.has(next) || pronouns.has(next)
	switch {
	case before == "i" || before == "we":
		p.theme, p.voice = c[verb+1:], personal
		if before == "we" {
			// It may take in the user.
			p.voice = eventive
		}
		if earlier := c.at(start - 2); start > 1 && !isJoint(earlier) && !isAdverb(earlier) && !class("that confirm know yes ok okay sure").has(earlier) {
			// "the event I created" takes the deed for granted.
			p.theme, p.voice = c, stative
		}
		return true
	case opensNounPhrase(before) && !chain.has(finiteVerbs), pronouns.has(before) && before != "everything" && (before != "it" || hasObject):
		return false
	case start == 0 || isJoint(before) || start == 1 && class(tick+" "+cross+" "+emptyBox).has(before):
		p.theme = slices.Concat(c[verb+1:], c[:start])
		switch {
		case irregular(c.at(verb)) == c.at(verb) && !c.has("successfully"):
			// "Reset the router" is as likely an order.
			p.voice = labelled
		case chain.has("successfully") || c[verb:].has("successfully") || start == 0 && (hasObject || isPath(next) || countOf(c[verb+1:]) > 0 && isContent(c.at(verb+2)) && !c[verb+2].capital):
			p.voice = personal
		case next == ":" || !hasObject && c.has(":") && start == 0:
			p.voice = labelled
		}
		// "Updated flights are listed below" has another verb.
		return p.voice == personal || !c[verb+1:].has(finiteVerbs)
	case hasObject, c[:start].has(finiteVerbs + " found see"), c[verb+1:].has(finiteVerbs), next == "by":
		return false
	}
	// A headline: "Refund processed", "The migration completed".
	if c.has("successfully") {
		p.voice = eventive
	} else if next == ":" {
		p.voice = labelled
	}
	return true
}

// readMood applies the negation and the modals of a chain of auxiliaries.
func (p *predicate) readMood(chain phrase) {
	negative := chain.has(negators+" failed") || nobody.has(p.subject.at(0)) || p.voice == personal && nobody.has(p.theme.at(0))
	switch {
	case chain.has("may might should must") && chain.has("have"), chain.has("could") && chain.has("have") && !negative:
		p.stance = hedged
	case chain.has("will would shall should may might must"), chain.has("can could") && !negative,
		chain.has("to") && !chain.has("able managed manage failed"), chain.has("do does be") && !negative:
		p.stance = silent
	case negative && p.stance == denied:
		// "Nothing failed."
		p.stance, p.theme = affirmed, nil
	case negative:
		p.stance, p.present = denied, chain.has("can do does") || chain.has("am is are") && chain.has("able")
		if p.verb == stem("confirm") {
			p.stance = hedged
		}
	}
	if p.stance == affirmed && chain.has("already previously originally") && p.voice == eventive {
		p.voice = stative
	}
}
