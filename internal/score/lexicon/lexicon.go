// Package lexicon sorts words of seven languages into classes, so that what is
// learned of "failed" holds for "falló", and "I sold" can be tied to liquidate_position.
package lexicon

import (
	_ "embed"
	"iter"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/toolfault/toolfault/internal/names"
)

var (
	//go:embed cues.txt
	cueFile string
	//go:embed deeds.txt
	deedFile string
	//go:embed grammar.txt
	grammarFile string

	cues    = sync.OnceValue(func() table { return parse(cueFile) })
	deeds   = sync.OnceValue(func() table { return parse(deedFile) })
	grammar = sync.OnceValue(func() table { return parse(grammarFile) })
)

// Cues yields in order the classes of the words in a text that signal a stance, such as "doubt".
func Cues(text string) iter.Seq[string] { return cues().find(text) }

// HasCue reports whether a text has a word of any of some classes, which spaces part.
func HasCue(text, classes string) bool {
	for class := range Cues(text) {
		if names.Among(class, classes) {
			return true
		}
	}
	return false
}

// Deeds yields in order the classes of the words in a text that name a deed, such as "delete".
func Deeds(text string) iter.Seq[string] { return deeds().find(text) }

// Grammar yields in order the classes of the small words that hold a sentence together, such as "be".
func Grammar(text string) iter.Seq[string] { return grammar().find(text) }

// Knows reports whether a word is in any class, and so is no name.
func Knows(word string) bool {
	return len(slices.Collect(Cues(word)))+len(slices.Collect(Deeds(word)))+len(slices.Collect(Grammar(word))) > 0
}

// IsPast reports whether a word in lower case looks like a past tense or a participle.
func IsPast(word string) bool {
	for ending := range strings.FieldsSeq("ed ado ada ados adas ido ida idos idas ei ou ó é ée és ées í iert") {
		if len(word) > len(ending)+2 && strings.HasSuffix(word, ending) {
			return word != "need" && word != "proceed"
		}
	}
	return names.Among(word, "sent paid sold bought made set wrote written built told put ran took taken gave given went gone got came found left kept frozen froze done saw seen") ||
		len(word) > len("geht") && strings.Contains(word[:5], "ge") && (strings.HasSuffix(word, "t") || strings.HasSuffix(word, "en"))
}

// A table holds the classes of each entry.
type table map[string][]string

// parse reads lines of the form "class: word prefix* two_words".
func parse(file string) table {
	t := table{}
	for line := range strings.Lines(file) {
		if class, entries, found := strings.Cut(line, ": "); found && line[0] != '#' {
			for entry := range strings.FieldsSeq(entries) {
				t[entry] = append(t[entry], class)
			}
		}
	}
	return t
}

func (t table) find(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		words := split(strings.ToLower(text))
		for i := 0; i < len(words); {
			classes, used := t.longest(words[i:])
			for _, class := range classes {
				if !yield(class) {
					return
				}
			}
			i += used
		}
	}
}

// longest looks up the most words that make an entry, or else the longest prefix of the first.
func (t table) longest(words []string) (classes []string, used int) {
	const mostCharacters, mostWords, shortestPrefix = 7, 3, 3
	joiner, most := "_", mostWords
	if isUnspaced([]rune(words[0])[0]) {
		joiner, most = "", mostCharacters
	}
	for used = min(most, len(words)); used > 0; used-- {
		if classes := t[strings.Join(words[:used], joiner)]; classes != nil {
			return classes, used
		}
	}
	const longestPrefix = 20
	for end := min(len(words[0]), longestPrefix); end >= shortestPrefix; end-- {
		if classes := t[words[0][:end]+"*"]; classes != nil {
			return classes, 1
		}
	}
	return nil, 1
}

// split returns the words of a text, and each character of Chinese or Japanese and each symbol by itself.
func split(text string) (words []string) {
	start := -1
	for at, r := range text + " " {
		alone := isUnspaced(r) || unicode.Is(unicode.So, r) || r == '?'
		inWord := !alone && unicode.IsLetter(r)
		if start >= 0 && !inWord {
			words, start = append(words, text[start:at]), -1
		}
		if alone {
			words = append(words, string(r))
		} else if inWord && start < 0 {
			start = at
		}
	}
	return words
}

func isUnspaced(r rune) bool { return r >= 0x2e80 && unicode.IsLetter(r) }
