package claims

import (
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/names"
)

// A request is one deed that the prompt asks for.
type request struct {
	action family
	// object is what follows its verb.
	object phrase
}

func (l *lexicon) requestsIn(sentence phrase) (found []request) {
	sentence = sentence[:min(len(sentence), longestSentence)]
	for i := range sentence {
		verb, _ := l.verbAt(sentence, i)
		if l.verbs[verb] == 0 && !lightVerbs.hasVerb(verb) || !l.isOrder(sentence, i) {
			continue
		}
		r := request{l.verbs[verb], sentence[i+1:]}
		if r.action == 0 && verb != stem("confirm") || carriers.hasVerb(verb) {
			for _, t := range headOf(r.object) {
				r.action |= l.nouns[stem(t.text)]
			}
		}
		if r.action != 0 {
			found = append(found, r)
		}
	}
	return found
}

// isOrder reports whether the word at an index is a verb that asks for a deed.
func (l *lexicon) isOrder(sentence phrase, i int) bool {
	const reach = 4
	word, rest, start := sentence.at(i), sentence[i+1:], i
	for isAdverb(sentence.at(start - 1)) {
		start--
	}
	before, next := sentence[:start], rest.at(0)
	hasObject := determiners.has(next) || pronouns.has(next) || countOf(rest[:min(len(rest), 1)]) > 0
	switch near := before[max(0, start-reach):]; {
	case isPast(word) && irregular(word) != word, strings.HasSuffix(word, "ing") && word != "ping", near.has(negators + " how whether"), negators.has(next),
		class("tell inform").has(word) && class("me us").has(next):
		return false
	case start == 0 || isJoint(before.at(start-1)):
		// "Order 5 is late" asks for nothing.
		return l.nouns[stem(word)] == 0 || hasObject || start == 0 && !rest.has(finiteVerbs)
	default:
		return before.at(start-1) == "please" || before[max(0, start-2):].says("can you|could you|would you|will you|help me|like to|want to|need to|you to|ahead and")
	}
}

// local actions are those that an agent often does with tools of its own.
const local = creating | changing | removing | moving | copying | saving | committing | pushing | merging | running | deploying | restoring | restarting

// readAsRequested takes writes of which none committed for tries at the one
// deed that was asked for, whatever their tools are called.
func (j *judge) readAsRequested() {
	if len(j.prompt.requests) == 0 || len(j.Effects) > 0 {
		return
	}
	asked := anyAction
	for _, r := range j.prompt.requests {
		asked &= r.action
	}
	for _, a := range j.acts {
		switch {
		case asked == 0, a.committed():
		case a.action&asked != 0:
			a.serves = asked
		case !a.tool.open && j.means(asked)&a.action == 0:
		case asked&^local != 0 || j.Complete || j.sharesObject(a):
			a.serves, a.action = asked, a.action|asked
		}
	}
}

// sharesObject reports whether a tool's name or description has a word of what was asked for.
func (j *judge) sharesObject(a *act) bool {
	c := a.Last()
	return slices.ContainsFunc(names.Words(c.Tool+" "+j.descriptions[[2]string{c.Server, c.Tool}]), func(word string) bool {
		return isContent(word) && slices.ContainsFunc(j.prompt.requests, func(r request) bool { return j.holds(headOf(r.object), j.key(word)) })
	})
}

func (l *lexicon) holds(p phrase, key string) bool {
	return slices.ContainsFunc(p, func(t token) bool { return l.key(t.text) == key })
}

// deliversRequest reports whether a claim with no verb of action gives a good
// end to the thing that an act was to get or send: "the kettle is on its way".
func (j *judge) deliversRequest(c *claim, a *act) bool {
	const delivering = booking | sending | paying | refunding
	return a.serves&delivering != 0 && c.stance == affirmed && c.action == 0 && c.verb == "" && !c.resultOnly && !j.regrets && len(c.head) > 0 &&
		!slices.ContainsFunc(j.claims, isAdmission) && slices.ContainsFunc(j.prompt.requests, func(r request) bool {
		return !slices.ContainsFunc(c.head, func(key string) bool { return !j.holds(r.object, key) })
	})
}
