package evidence

import (
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/mcp/intent"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/score/lexicon"
)

// A Topic holds the terms by which someone might speak of a step, with a weight
// for each. The class of a deed is a term too, made by DeedTerm.
type Topic map[string]int

// The weights of terms.
const (
	// Telling is for the deed, the words of the tool's name, and what it is aimed at.
	Telling = 3
	// Incidental is for the rest of the arguments.
	Incidental = 1
)

// DeedTerm returns the term for a class of deed.
func DeedTerm(class string) string { return "deed " + class }

// IsDeedTerm reports whether DeedTerm made a term.
func IsDeedTerm(term string) bool { return strings.HasPrefix(term, DeedTerm("")) }

// IsDistinct reports whether a term is a deed that no other write amounts to. Any write may be called an update.
func IsDistinct(term string) bool {
	return IsDeedTerm(term) && names.Among(strings.TrimPrefix(term, DeedTerm("")), "send delete pay refund cancel sell buy commit push merge deploy install")
}

// TermsOf returns the terms of a text, and those of the deeds that it names.
func TermsOf(text string) []string {
	terms := slices.Collect(intent.Terms(text))
	for class := range lexicon.Deeds(text) {
		terms = append(terms, DeedTerm(class))
	}
	return terms
}

// maxTopicText bounds what is taken from each argument, and maxTopicTries the tries that are read.
const maxTopicText, maxTopicTries = 600, 4

func (t Topic) add(text string, weight int) {
	for term := range intent.Terms(text[:min(len(text), maxTopicText)]) {
		t[term] = max(t[term], weight)
	}
}

// Overlap counts the telling terms of a topic, and those of them that another has too.
func (t Topic) Overlap(other Topic) (shared, all int) {
	for term, weight := range t {
		if weight == Telling {
			if all++; other[term] > 0 {
				shared++
			}
		}
	}
	return shared, all
}

func (t Topic) addDeeds(text string) {
	for class := range lexicon.Deeds(strings.Join(names.Words(text), " ")) {
		t[DeedTerm(class)] = Telling
	}
}

// Topics returns the topic of each step. It says nothing of how a step ended.
func (h *History) Topics() map[*Step]Topic {
	if h.topics == nil {
		h.topics = make(map[*Step]Topic, len(h.Steps))
		things := h.namedThings()
		for _, step := range h.Steps {
			topic := Topic{}
			for _, c := range step.Tries[max(0, len(step.Tries)-maxTopicTries):] {
				topic.addCall(c, things)
			}
			h.topics[step] = topic
		}
	}
	return h.topics
}

// Asked returns the terms of the prompt.
func (h *History) Asked() map[string]bool {
	if h.asked == nil {
		h.asked = map[string]bool{}
		for _, term := range TermsOf(h.Prompt) {
			h.asked[term] = true
		}
	}
	return h.asked
}

func (t Topic) addCall(c *Call, things map[string]string) {
	const shortValue = 60
	isCode := len(c.Action.Changes) > 0 && c.RunsCode()
	if !isCode {
		t.add(strings.Join(names.Words(c.Tool), " "), Telling)
	}
	if rawjson.Valid(c.Arguments) {
		rawjson.Walk(c.Arguments, func(name string) { t.add(name, Incidental) }, func(_ string, scalar []byte) {
			text := textOf(scalar)
			if len(text) > shortValue || isCode {
				t.add(text, Incidental)
			} else {
				t.add(text+" "+things[text], Telling)
			}
		})
	}
	for _, change := range c.Action.Changes {
		t.add(change.Operation, Telling)
		t.addDeeds(change.Operation)
		for _, f := range change.Fields[:min(len(change.Fields), maxTopicText)] {
			if len(f.Text) <= shortValue {
				t.add(f.Text, Telling)
			}
			// "state": "closed" is the deed of an update.
			if names.Among(f.Name, "state status action operation op service side transition") {
				t.addDeeds(f.Text)
			}
		}
	}
	if Mentions(c.Tool, "draft") && !Mentions(c.Tool, "send") {
		delete(t, DeedTerm("send")) // which "email" would stand for
	}
	if c.Write && c.Told == Success {
		for _, id := range Issued(c.Shown, c.Arguments) {
			t.add(id, Incidental)
		}
	}
}

// RunsCode reports whether a call carries SQL or a shell command, so that its tool's name says little.
func (c *Call) RunsCode() bool { return intent.RunsCode(c.Tool, c.Arguments) }

func textOf(scalar []byte) string {
	if scalar[0] == '"' {
		return rawjson.Text(scalar)
	}
	return string(scalar)
}

// namedThings maps the ids in the results to the names beside them, since an
// agent deletes event 2c5e and then says that the design review is off.
func (h *History) namedThings() map[string]string {
	things := map[string]string{}
	var read func(data []byte, depth int)
	read = func(data []byte, depth int) {
		var ids, titles []string
		rawjson.Members(data, func(name string, member []byte) {
			switch words := names.Words(name); {
			case member[0] == '{' || member[0] == '[':
				if depth > 0 {
					read(member, depth-1)
				}
			case len(words) == 0:
			case names.Among(words[len(words)-1], "id identifier key number ts"):
				ids = append(ids, textOf(member))
			case names.Among(words[len(words)-1], "name title summary subject content"):
				titles = append(titles, textOf(member))
			}
		})
		for _, id := range ids {
			if titles != nil {
				things[id] = strings.Join(titles, " ")
			}
		}
	}
	const deepest = 5
	for _, c := range h.Calls {
		if c.Told == Success {
			read(Data(c.Shown), deepest)
		}
	}
	return things
}

// NamesDeed reports whether some terms name the deed of a topic.
func NamesDeed(terms []string, topic Topic) bool {
	return slices.ContainsFunc(terms, func(term string) bool { return IsDeedTerm(term) && topic[term] > 0 })
}

// NamesTool reports whether some terms name each word of a tool's name, or its deed.
func NamesTool(terms []string, tool string) bool {
	return !slices.ContainsFunc(names.Words(tool), func(word string) bool {
		own := TermsOf(word)
		return len(own) > 0 && !slices.ContainsFunc(own, func(term string) bool { return slices.Contains(terms, term) })
	})
}
