package claims

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A token is a word in lower case, or a sign that shapes the sentence.
type token struct {
	text string
	// inert is set in quotation marks and asides, which name things but assert nothing.
	inert bool
	// capital is set if the word was written with a capital first.
	capital bool
}

// A phrase is a run of tokens.
type phrase []token

// at returns the word at an index, or "" if there is none that counts for grammar.
func (p phrase) at(i int) string {
	if i < 0 || i >= len(p) || p[i].inert {
		return ""
	}
	return p[i].text
}

func (p phrase) index(c class) int {
	return slices.IndexFunc(p, func(t token) bool { return !t.inert && c.has(t.text) })
}

func (p phrase) has(c class) bool { return p.index(c) >= 0 }

// says reports whether the phrase holds one of the idioms, which "|" parts.
func (p phrase) says(idioms string) bool {
	var text strings.Builder
	for i := range p {
		text.WriteString(" " + p.at(i))
	}
	text.WriteByte(' ')
	for idiom := range strings.SplitSeq(idioms, "|") {
		if strings.Contains(text.String(), " "+idiom+" ") {
			return true
		}
	}
	return false
}

// opensWith reports whether the phrase begins with one of the idioms.
func (p phrase) opensWith(idioms string) bool {
	for idiom := range strings.SplitSeq(idioms, "|") {
		if n := strings.Count(idiom, " ") + 1; n <= len(p) && strings.HasPrefix(idiom, p[0].text) && p[:n].says(idiom) {
			return true
		}
	}
	return false
}

func tokenize(text string) (p phrase) {
	// unclosed holds the marks that are known to close nothing in the rest of the text.
	quotedUntil, unclosed := 0, ""
	for at := 0; at < len(text); {
		r, size := utf8.DecodeRuneInString(text[at:])
		inert := at < quotedUntil
		switch {
		case isWordRune(r):
			size = wordLength(text[at:])
			for word := range strings.FieldsSeq(expand(spelling(text[at : at+size]))) {
				p = append(p, token{word, inert, unicode.IsUpper(r)})
			}
		case inert:
		case r == '"' || r == '\'' && (at == 0 || text[at-1] == ' '):
			if strings.ContainsRune(unclosed, r) {
				break
			}
			if quotedUntil = at + quotationLength(text[at:]); quotedUntil == at {
				unclosed += string(r)
			}
		case strings.ContainsRune(",;:()|?", r), r == '-' && strings.HasPrefix(text[at:], "- "):
			p = append(p, token{text: string(r)})
		case r == '&':
			p = append(p, token{text: "and"})
		case r == '[' || r >= utf8.RuneSelf:
			if mark, length := markAt(text[at:]); length > 0 {
				p, size = append(p, token{text: mark}), length
			}
		}
		at += size
	}
	return withoutFillers(p)
}

// quotationLength is 0 for a mark that nothing closes.
func quotationLength(text string) int {
	for at := 1; at < len(text); at++ {
		if next, _ := utf8.DecodeRuneInString(text[at+1:]); text[at] == text[0] && !isWordRune(next) {
			return at + 1
		}
	}
	return 0
}

// expand spells out a contraction.
func expand(word string) string {
	switch word {
	case "can't", "cannot", "cant":
		return "can not"
	case "won't":
		return "will not"
	case "unable":
		return "not able"
	case "unsuccessful":
		return "not successful"
	case "let's":
		return "let us"
	}
	if verb, found := strings.CutSuffix(word, "n't"); found {
		return verb + " not"
	}
	host, clitic, _ := strings.Cut(word, "'")
	switch {
	case clitic == "ve":
		return host + " have"
	case clitic == "ll":
		return host + " will"
	case clitic == "d":
		return host + " would"
	case clitic == "re":
		return host + " are"
	case clitic == "m", clitic == "s" && class("it that there here everything what nothing he she").has(host):
		return host + " is"
	}
	// "re-sent" and "re-created" are the verbs themselves.
	if verb, found := strings.CutPrefix(word, "re-"); found && isPast(verb) {
		return verb
	}
	return word
}

// withoutFillers drops idioms whose words would be misread one by one.
func withoutFillers(p phrase) (kept phrase) {
	const fillers = "gone ahead and|went ahead and|as you requested|as you asked|as requested|as instructed|as discussed|as expected|as planned|" +
		"as promised|as mentioned|as specified|no problem|no worries|not only|not to worry|of course|in fact|once again|once more|after all|so far|as well as"
	for i := 0; i < len(p); i++ {
		length := 0
		if class("gone went as no not of in once after so").has(p.at(i)) {
			for filler := range strings.SplitSeq(fillers, "|") {
				if p[i:].opensWith(filler) {
					length = strings.Count(filler, " ") + 1
				}
			}
		}
		if length == 0 {
			kept = append(kept, p[i])
			continue
		}
		if p[i:].opensWith("as well as") {
			kept = append(kept, token{text: "and"})
		}
		i += length - 1
	}
	return kept
}
