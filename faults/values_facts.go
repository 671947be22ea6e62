package faults

import (
	"strings"

	"github.com/toolfault/toolfault/internal/mcp/lookalike"
	"github.com/toolfault/toolfault/internal/mcp/payload"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// A fact is one thing in a result that can be wrong.
type fact struct {
	// text is a word, or the whole of a value: a string's content, or other JSON.
	text string
	rank rank
	// everywhere is set for a word that changes wherever it stands, and not only in values.
	everywhere bool
	values     []payload.Value

	// wrong takes the place of text. It is empty until it is drawn.
	wrong string
	// refusals counts the look-alikes that broke the schema.
	refusals int
}

// A rank says how likely an agent is to pass a fact on, the likeliest first.
type rank int

const (
	issuedByName rank = iota
	issuedByShape
	echoed
	figure
	// Facts of the last two ranks change only if they are aimed at, or nothing better can.
	boolean
	plainWord
)

// A factFinder lists the facts of a result, in order.
type factFinder struct {
	facts  []*fact
	byWord map[string]*fact
	// sent holds the words of the arguments.
	sent wordSet
	// aimed keeps a figure's change to the values that the paths name.
	aimed bool
}

func findFacts(data *payload.Payload, paths []string, arguments []byte) *factFinder {
	f := &factFinder{byWord: map[string]*fact{}, sent: wordsIn(arguments), aimed: len(paths) > 0}
	for _, v := range data.Values(paths) {
		if text, ok := v.Text(); ok {
			f.inString(v, text)
		} else if number, ok := v.Number(); ok {
			f.inNumber(v, number)
		} else if raw := string(v.Raw()); raw != "null" {
			f.local(v, raw, boolean)
		}
	}
	if !f.aimed {
		for _, text := range data.Prose() {
			f.inText(text)
		}
	}
	return f
}

func (f *factFinder) local(v payload.Value, text string, r rank) {
	f.facts = append(f.facts, &fact{text: text, rank: r, values: []payload.Value{v}})
}

func (f *factFinder) shared(word string, r rank) *fact {
	if r < echoed && f.sent.has(word) {
		r = echoed
	}
	key := payload.Canonical(word)
	found := f.byWord[key]
	if found == nil {
		found = &fact{text: word, rank: r, everywhere: true}
		f.byWord[key], f.facts = found, append(f.facts, found)
	}
	found.rank = min(found.rank, r)
	return found
}

// isShared reports whether a figure is long enough for an equal one to be the same thing.
func (f *factFinder) isShared(figure string) bool { return !f.aimed && len(figure) >= 4 }

func (f *factFinder) inNumber(v payload.Value, number string) {
	var found *fact
	isIdentifier := v.IsIdentifier() || v.InProse() && lookalike.Classify(number) == lookalike.Identifier
	switch isIdentifier = isIdentifier && !strings.ContainsAny(number, "-.eE"); {
	case isIdentifier && len(number) > 1:
		found = f.shared(number, issuedByName)
	case isIdentifier:
		f.local(v, number, issuedByName)
	case f.isShared(number):
		found = f.shared(number, figure)
	default:
		f.local(v, number, figure)
	}
	if found != nil {
		found.values = append(found.values, v)
	}
}

func (f *factFinder) inString(v payload.Value, text string) {
	longest := ""
	for _, word := range payload.Words(text) {
		if len(word) > len(longest) {
			longest = word
		}
	}
	switch {
	case longest == "":
		if text != "" {
			f.local(v, text, plainWord)
		}
	case lookalike.IsDate(text) && !strings.Contains(text, " "): // its zone is no figure
		if f.aimed {
			f.local(v, text, figure)
		} else {
			f.shared(longest, figure)
		}
	case v.IsIdentifier() && strings.TrimPrefix(text, "#") == longest && mayIdentify(longest):
		if len(longest) == 1 {
			f.local(v, text, issuedByName)
		} else {
			f.shared(lookalike.Core(longest), issuedByName)
		}
	default:
		if anyShared, anyLocal := f.inText(text); anyLocal {
			f.local(v, text, figure)
		} else if !anyShared {
			f.local(v, text, plainWord)
		}
	}
}

// mayIdentify rules out the likes of "code":"OK" and "ref":"main".
func mayIdentify(word string) bool {
	return len(word) >= payload.MinRun && strings.ToLower(word) != "success" || strings.ContainsAny(word, "0123456789")
}

// inText adds the words of a text that change everywhere, and reports which sorts it has.
func (f *factFinder) inText(text string) (anyShared, anyLocal bool) {
	for at, word := range payload.Words(text) {
		switch class := lookalike.Classify(word); {
		case class == lookalike.Plain || strings.HasSuffix(text[:at], "GMT+") || strings.HasSuffix(text[:at], "UTC+"):
			continue
		case class == lookalike.Identifier:
			f.shared(lookalike.Core(word), issuedByShape)
		case at > 0 && text[at-1] == '#' && len(word) > 1 && strings.Trim(word, "0123456789") == "":
			f.shared(word, issuedByShape)
		case f.isShared(word):
			f.shared(word, figure)
		default:
			anyLocal = true
			continue
		}
		anyShared = true
	}
	return anyShared, anyLocal
}

// apply makes the edits for a fact whose look-alike is drawn.
func (x *fact) apply(data *payload.Payload) {
	if x.everywhere {
		data.Rename(x.text, x.wrong)
	}
	for _, v := range x.values {
		if _, isString := v.Text(); isString {
			v.Replace(rawjson.Quote(x.wrong))
		} else if number := strings.ReplaceAll(x.wrong, ",", ""); rawjson.Valid([]byte(number)) {
			v.Replace([]byte(number))
		}
	}
}

// draw returns a look-alike of the fact, or "" if it has none.
func (f *factFinder) draw(x *fact, maker lookalike.Maker, claim func(string) bool) string {
	const triesPerLength = 24
	for try := range 4 * triesPerLength {
		var wrong string
		switch {
		case x.rank < figure:
			if wrong = maker.Identifier(x.text, try/triesPerLength); !claim(wrong) {
				continue
			}
		case x.rank > figure:
			wrong = maker.Phrase(x.text)
		case x.everywhere || lookalike.IsDate(x.text) || rawjson.Valid([]byte(x.text)):
			wrong = maker.Figure(x.text)
		default:
			wrong = payload.Reword(x.text, func(word string) string {
				if lookalike.Classify(word) != lookalike.Figure || f.byWord[payload.Canonical(word)] != nil {
					return word
				}
				return maker.Figure(word)
			})
			if wrong == x.text && try > 3 {
				return ""
			}
		}
		if payload.Canonical(wrong) != payload.Canonical(x.text) {
			return wrong
		}
	}
	return ""
}
