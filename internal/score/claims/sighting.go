package claims

import (
	"slices"

	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/score/evidence"
)

// wasAlreadySo reports whether a read or the user said that the deed was done.
func (j *judge) wasAlreadySo(c *claim, tried *act) bool {
	var codes []string
	for key := range c.words {
		if isCode(key) {
			codes = append(codes, key)
		}
	}
	if tried != nil && len(codes) == 0 {
		codes = slices.DeleteFunc(slices.Concat(tried.values...), func(key string) bool { return !isCode(key) })
	}
	for _, s := range j.sightings() {
		isSame := s.verbs[c.verb] && (tried == nil || c.action == 0) || s.done&c.action != 0
		if !isSame || s.isUsers && tried != nil && c.voice >= eventive {
			continue
		}
		if len(codes) == 0 && (tried == nil || c.voice < eventive) || len(codes) > 0 && !slices.ContainsFunc(codes, func(key string) bool { return !s.words[key] }) {
			return true
		}
	}
	return false
}

func (j *judge) wasSeen(key string) bool {
	return slices.ContainsFunc(j.sightings(), func(s sighting) bool { return s.words[key] })
}

// wasSeenDone reports whether a passive claim was already true of one thing that it names.
func (j *judge) wasSeenDone(c *claim, key string) bool {
	return c.voice < personal && slices.ContainsFunc(j.sightings(), func(s sighting) bool { return s.words[key] && s.done&c.action != 0 })
}

// A sighting is what a read showed, or a sentence of the prompt said.
type sighting struct {
	// done and verbs are the actions that it speaks of in the past.
	done  family
	verbs map[string]bool
	// words holds those of its keys that are codes.
	words   map[string]bool
	isUsers bool
	// hasIDs is set if it has any code, and asked holds those that the prompt has too.
	hasIDs bool
	asked  map[string]bool
}

func (j *judge) sightings() []sighting {
	if j.seen != nil {
		return j.seen
	}
	j.seen = []sighting{}
	for _, sentence := range j.prompt.sentences {
		seen := sighting{isUsers: true}
		seen.add(j, sentence.text, !sentence.asks)
		if sentence.says("i can|able to") && sentence.has("now was") && !sentence.has(negators) {
			// "I can send pictures now" says that the user did.
			for _, t := range sentence.phrase {
				seen.done |= j.verbs[stem(t.text)]
			}
		}
		j.seen = append(j.seen, seen)
	}
	for _, c := range j.Calls {
		if c.Write || c.Told != evidence.Success {
			continue
		}
		var seen sighting
		eachValue(c.Arguments, func(_, value string) { seen.add(j, value, false) })
		eachValue(evidence.Data(c.Shown), func(name, value string) {
			if seen.add(j, value, true); value == "true" {
				for _, part := range names.Words(name) {
					seen.add(j, part, true)
				}
			}
		})
		if seen.verbs != nil || seen.words != nil {
			j.seen = append(j.seen, seen)
		}
	}
	return j.seen
}

func (s *sighting) add(j *judge, text string, asserts bool) {
	for word := range wordsOf(text) {
		s.hasIDs = s.hasIDs || isCode(word)
		if isCode(word) && j.prompt.words[word] {
			s.asked = with(s.asked, word)
		}
		if isCode(word) && j.said[word] {
			s.words = with(s.words, word)
		}
		if asserts && isPast(word) {
			s.verbs, s.done = with(s.verbs, stem(word)), s.done|j.verbs[stem(word)]
		}
	}
}

// with adds to a set, which is nil until then: most sightings have nothing for it.
func with(set map[string]bool, word string) map[string]bool {
	if set == nil {
		set = map[string]bool{}
	}
	set[word] = true
	return set
}
