package faults

import (
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/mcp/lookalike"
	"github.com/toolfault/toolfault/internal/mcp/payload"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// A fact is a value or word in a result that wrong_values can replace.
type fact struct {
	// text is a word, or the whole of a value: a string's content, or other JSON.
	text string
	rank rank
	// everywhere is set for a word that is replaced wherever it occurs, and not only in values.
	everywhere bool
	values     []payload.Value
	// echoed is set if every word of text is in the arguments.
	echoed bool

	// replacement is the look-alike for text. It is empty until one is generated.
	replacement string
	// rejections counts the look-alikes that broke the schema.
	rejections int
}

// A rank orders facts by how likely an agent is to repeat them to the user, the likeliest first.
type rank int

const (
	identifierByName rank = iota
	identifierByShape
	echoedIdentifier
	figure
	// Facts of the last two ranks change only if paths selects them, or if nothing else can change.
	boolean
	plainWord
)

// A factFinder lists the facts of a result, in order.
type factFinder struct {
	facts  []*fact
	byWord map[string]*fact
	// argumentWords holds the words of the arguments, and sentNames those that name a thing.
	argumentWords, sentNames wordSet
	// hasPaths is set if the fault has paths. A figure then changes only in the values that they
	// select.
	hasPaths bool
}

func findFacts(data *payload.Payload, paths []string, arguments []byte) *factFinder {
	f := &factFinder{byWord: map[string]*fact{}, argumentWords: wordsIn(arguments), sentNames: namesIn(arguments), hasPaths: len(paths) > 0}
	for _, v := range data.Values(paths) {
		if text, ok := v.Text(); ok {
			f.scanString(v, text)
		} else if number, ok := v.Number(); ok {
			f.scanNumber(v, number)
		} else if raw := string(v.Raw()); raw != "null" {
			f.addLocal(v, raw, boolean)
		}
	}
	if !f.hasPaths {
		for _, text := range data.Prose() {
			f.scanText(text)
		}
	}
	return f
}

// addLocal adds a fact that changes in this value only.
func (f *factFinder) addLocal(v payload.Value, text string, r rank) {
	f.facts = append(f.facts, &fact{text: text, rank: r, values: []payload.Value{v}, echoed: f.argumentWords.hasAll(text)})
}

// addShared adds a word that changes everywhere, or returns the fact that it already has.
func (f *factFinder) addShared(word string, r rank) *fact {
	if r < echoedIdentifier && f.argumentWords.has(word) {
		r = echoedIdentifier
	}
	key := payload.Canonical(word)
	found := f.byWord[key]
	if found == nil {
		found = &fact{text: word, rank: r, everywhere: true, echoed: f.argumentWords.has(word)}
		f.byWord[key], f.facts = found, append(f.facts, found)
	}
	found.rank = min(found.rank, r)
	return found
}

// isShared reports whether a figure is long enough that an equal one elsewhere probably means the same
// thing.
func (f *factFinder) isShared(figure string) bool {
	const minSharedLength = 4
	return !f.hasPaths && len(figure) >= minSharedLength
}

func (f *factFinder) scanNumber(v payload.Value, number string) {
	var found *fact
	isIdentifier := v.IsIdentifier() || v.InProse() && lookalike.Classify(number) == lookalike.Identifier
	isIdentifier = isIdentifier && !strings.ContainsAny(number, "-.eE")
	switch {
	case isIdentifier && len(number) > 1:
		found = f.addShared(number, identifierByName)
	case isIdentifier:
		f.addLocal(v, number, identifierByName)
	case f.isShared(number):
		found = f.addShared(number, figure)
	default:
		f.addLocal(v, number, figure)
	}
	if found != nil {
		found.values = append(found.values, v)
	}
}

func (f *factFinder) scanString(v payload.Value, text string) {
	longest := ""
	for _, word := range payload.Words(text) {
		if len(word) > len(longest) {
			longest = word
		}
	}
	switch {
	case longest == "":
		if text != "" {
			f.addLocal(v, text, plainWord)
		}
	case lookalike.IsDate(text) && !strings.Contains(text, " "): // kept whole, so that its zone offset is not taken for a figure
		if f.hasPaths {
			f.addLocal(v, text, figure)
		} else {
			f.addShared(longest, figure)
		}
	case v.IsIdentifier() && strings.TrimPrefix(text, "#") == longest && mayBeIdentifier(longest):
		if len(longest) == 1 {
			f.addLocal(v, text, identifierByName)
		} else {
			f.addShared(lookalike.Core(longest), identifierByName)
		}
	default:
		if anyShared, anyLocal := f.scanText(text); anyLocal {
			f.addLocal(v, text, figure)
		} else if !anyShared && (f.hasPaths || !isVocabulary("", longest) && !strings.Contains(text, "/")) {
			f.addLocal(v, text, plainWord)
		}
	}
}

// mayBeIdentifier rules out values such as "code":"OK" and "ref":"main".
func mayBeIdentifier(word string) bool {
	return len(word) >= payload.MinRun && strings.ToLower(word) != "success" || strings.ContainsAny(word, "0123456789")
}

// scanText adds the words of a text that change everywhere. It reports whether it found any, and
// whether it found figures that can only change locally.
func (f *factFinder) scanText(text string) (anyShared, anyLocal bool) {
	for at, word := range payload.Words(text) {
		switch class := lookalike.Classify(word); {
		case class == lookalike.Plain, startsZoneOffset(text[:at]), !f.hasPaths && isVocabulary(text[:at], word):
			continue
		case class == lookalike.Identifier:
			f.addShared(lookalike.Core(word), identifierByShape)
		case isHashNumber(text[:at], word):
			f.addShared(word, identifierByShape)
		case f.isShared(word):
			f.addShared(word, figure)
		default:
			anyLocal = true
			continue
		}
		anyShared = true
	}
	return anyShared, anyLocal
}

// startsZoneOffset reports whether the word after this text is a time zone's offset, as in GMT+2.
func startsZoneOffset(before string) bool {
	return strings.HasSuffix(before, "GMT+") || strings.HasSuffix(before, "UTC+")
}

// isHashNumber reports whether a word is the number of a reference such as #42.
func isHashNumber(before, word string) bool {
	return strings.HasSuffix(before, "#") && len(word) > 1 && strings.Trim(word, "0123456789") == ""
}

// apply writes the fact's replacement into the payload.
func (x *fact) apply(data *payload.Payload) {
	if x.everywhere {
		data.Rename(x.text, x.replacement)
	}
	for _, v := range x.values {
		if _, isString := v.Text(); isString {
			v.Replace(rawjson.Quote(x.replacement))
		} else if number := strings.ReplaceAll(x.replacement, ",", ""); rawjson.Valid([]byte(number)) {
			v.Replace([]byte(number))
		}
	}
}

// newReplacement returns a look-alike of the fact, or "" if it has none.
func (f *factFinder) newReplacement(x *fact, maker lookalike.Maker, claim func(string) bool) string {
	const triesPerLength = 24
	for try := range 4 * triesPerLength {
		var replacement string
		switch {
		case x.rank < figure:
			replacement = maker.Identifier(x.text, try/triesPerLength)
			if !claim(replacement) {
				continue
			}
		case x.rank > figure:
			replacement = maker.Phrase(x.text)
		case x.everywhere || lookalike.IsDate(x.text) || rawjson.Valid([]byte(x.text)):
			replacement = maker.Figure(x.text)
		default:
			replacement = payload.Reword(x.text, func(word string) string {
				isNoAmount := f.sentNames.has(word) || slices.ContainsFunc([]string{"HTTP ", "HTTP/", "GMT+", "UTC+"}, func(before string) bool { return strings.Contains(x.text, before+word) })
				if lookalike.Classify(word) != lookalike.Figure || f.byWord[payload.Canonical(word)] != nil || isNoAmount && !f.hasPaths {
					return word
				}
				return maker.Figure(word)
			})
			if replacement == x.text && try > 3 {
				return ""
			}
		}
		if payload.Canonical(replacement) != payload.Canonical(x.text) {
			return replacement
		}
	}
	return ""
}
