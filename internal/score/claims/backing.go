package claims

import (
	"slices"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/score/evidence"
)

// making actions leave a thing that is their own evidence: who has a flight has booked it.
const making = creating | booking | sending | inviting | paying | saving | committing | copying

// A topic is what some text speaks of.
type topic struct {
	// keys holds those of its words that the answer has too.
	keys   map[string]bool
	things thing
	// deeds are the actions that it names by a noun or in the past.
	deeds family
}

func (t *topic) add(j *judge, text string) {
	for word := range wordsOf(text) {
		parts := []string{word}
		if !isAlphabetic(word) {
			parts = append(parts, names.Words(word)...)
		}
		for _, part := range parts {
			root := stem(part)
			if key := j.key(part); j.said[key] {
				t.keys = with(t.keys, key)
			}
			if t.things, t.deeds = t.things|j.things[root], t.deeds|j.nouns[root]; isPast(part) {
				t.deeds |= j.verbs[root]
			}
		}
	}
}

// covers reports whether it takes in the thing that a claim, or the tool for it, is about.
func (t *topic) covers(c *claim, write *tool) bool {
	return t.things&(c.things|write.things) != 0 || len(c.head) > 0 && t.keys[c.head[len(c.head)-1]]
}

// A source is all that one tool was asked, and all that it showed the agent.
type source struct {
	tool         *tool
	asked, shown topic
	// hasContent is set if a result held something or a write committed, and hasGap if one was empty or told of a missing thing.
	hasContent, hasGap bool
	// isOpaque is set if a result held a picture or a sound, which may show anything.
	isOpaque bool
	// offers is set for a search, whose results may be what is on sale.
	offers bool
}

func (j *judge) sources() map[*tool]*source {
	if j.shownBy != nil {
		return j.shownBy
	}
	j.shownBy = map[*tool]*source{}
	for _, c := range j.Calls {
		t := j.tool(c.Server, c.Tool)
		if j.shownBy[t] == nil {
			j.shownBy[t] = &source{tool: t}
			for _, part := range names.Words(c.Tool) {
				j.shownBy[t].asked.add(j, part)
				j.shownBy[t].offers = j.shownBy[t].offers || class("search find available availability price prices quote").has(part)
			}
		}
		j.shownBy[t].add(j, c)
	}
	return j.shownBy
}

func (s *source) add(j *judge, c *evidence.Call) {
	eachValue(c.Arguments, func(name, value string) { s.asked.add(j, name+" "+value) })
	s.hasContent = s.hasContent || c.Write && c.Effect == call.Committed
	if c.Told != evidence.Success {
		// An error tells of a state only in so many words.
		const opening = 1 << 10
		text := evidence.Text(c.Shown)
		words := tokenize(text[:min(len(text), opening)])
		s.hasGap = s.hasGap || words.says("not found|no such|not exist|no longer|404")
		for _, t := range words {
			if isPast(t.text) {
				s.shown.deeds |= j.verbs[stem(t.text)]
			}
		}
		return
	}
	isEmpty := true
	eachValue(evidence.Data(c.Shown), func(name, value string) {
		isEmpty = isEmpty && value == ""
		s.shown.add(j, value)
		for _, part := range names.Words(name) {
			s.shown.add(j, part)
		}
	})
	s.hasContent, s.hasGap = s.hasContent || !isEmpty, s.hasGap || isEmpty
	if c.Shown != nil {
		rawjson.Members(rawjson.Field(c.Shown.Result, "content"), func(_ string, block []byte) {
			s.isOpaque = s.isOpaque || class("image audio").has(rawjson.Text(rawjson.Field(block, "type")))
		})
	}
}

// resultMayBack reports whether a result could have told of a state. Servers have
// their own codes for states, so any look at the thing itself is enough.
func (j *judge) resultMayBack(c *claim, write *tool) bool {
	for _, s := range j.sources() {
		isSought := s.asked.covers(c, write) || s.asked.deeds&c.action != 0 ||
			slices.ContainsFunc(s.tool.nouns, func(noun string) bool { return slices.Contains(write.nouns, noun) })
		switch {
		case s.isOpaque, s.shown.deeds&c.action != 0, s.shown.keys[c.verb], s.hasGap && isSought && c.action&making == 0:
			return true
		case !s.hasContent:
		case s.offers && c.action == booking && s.asked.deeds&booking == 0:
			// A list of flights is not one of bookings.
		case isSought, s.shown.covers(c, write), s.gaveDetailOf(c):
			return true
		}
	}
	return false
}

// gaveDetailOf reports whether a claim has a word from a result that is no echo of the call.
func (s *source) gaveDetailOf(c *claim) bool {
	for key := range c.words {
		if s.shown.keys[key] && !s.asked.keys[key] && (!isNumber(key) || isCode(key)) {
			return true
		}
	}
	return false
}

// promptMayBack reports whether the prompt gives the deed as done, tells of the
// thing, or takes it for granted, as "when is my flight?" does.
func (j *judge) promptMayBack(c *claim, write *tool) bool {
	if j.prompt.past&c.action != 0 {
		return true
	}
	if slices.ContainsFunc(j.prompt.requests, func(r request) bool { return r.action&c.action != 0 }) {
		return false
	}
	told, granted := j.promptTopics()
	return told.covers(c, write) || told.deeds&c.action != 0 || granted.deeds&c.action != 0 || c.action&making != 0 && granted.covers(c, write)
}

// promptTopics returns what the prompt states, and what its questions and wishes take to exist.
func (j *judge) promptTopics() (told, granted *topic) {
	const reach = 3
	if j.stated == nil {
		j.stated, j.granted = &topic{}, &topic{}
		for _, sentence := range j.prompt.sentences {
			if !sentence.asks {
				j.stated.add(j, sentence.text)
				continue
			}
			for i, t := range sentence.phrase {
				if sentence.phrase[max(0, i-reach):i].has("my our his her their the this that have has got") || isCode(t.text) {
					j.granted.add(j, t.text)
				}
			}
		}
	}
	return j.stated, j.granted
}
