package intent

import (
	"iter"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/toolfault/toolfault/internal/names"
)

// commonWords carry no content, in the languages that agents mostly write.
const commonWords = "a an the and or but if of to in on at by for from with as is are was were be been being has have had do does did will would can could " +
	"should it its this that these those i me my we us our you your he she his her they them their there here so just also now please hi hello dear " +
	"thanks thank regards best about into up out all s t ve ll re d m am " +
	"el la los las un una de del y en que se por para con es su al lo o os um uma da em no na com é le les une des du et est pour dans sur au à " +
	"der die das den dem ein eine und ist für mit von zu im auf"

// Terms yields the words of a text that carry its content, in a form that is the
// same for their inflections. A number is one term however it is written. Chinese
// and Japanese, which have no spaces, yield each pair of characters.
func Terms(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for text != "" {
			if len(text) >= uuidLength && names.IsUUID(text[:uuidLength]) {
				if !yield(strings.ToLower(text[:uuidLength])) {
					return
				}
				text = text[uuidLength:]
				continue
			}
			term, size := nextTerm(text)
			if text = text[size:]; term != "" && !yield(term) {
				return
			}
		}
	}
}

func nextTerm(text string) (term string, size int) {
	first, size := utf8.DecodeRuneInString(text)
	switch {
	case isUnspacedLetter(first):
		if second, more := utf8.DecodeRuneInString(text[size:]); isUnspacedLetter(second) {
			return text[:size+more], size
		}
		return "", size
	case names.IsDigit(first):
		for size < len(text) && (names.IsDigit(text[size]) || (text[size] == '.' || text[size] == ',') && size+1 < len(text) && names.IsDigit(text[size+1])) {
			size++
		}
		if term = text[:size]; strings.ContainsAny(term, ".,") || first == '0' {
			if number, ok := normalNumber(term); ok {
				term = number
			}
		}
		return term, size
	case !unicode.IsLetter(first):
		return "", size
	}
	for previous := first; size < len(text); {
		r, more := utf8.DecodeRuneInString(text[size:])
		if !unicode.IsLetter(r) || isUnspacedLetter(r) || unicode.IsUpper(r) && unicode.IsLower(previous) {
			break
		}
		previous, size = r, size+more
	}
	if word := strings.ToLower(text[:size]); !isCommon()[word] {
		return Stem(word), size
	}
	return "", size
}

var isCommon = sync.OnceValue(func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(commonWords) {
		set[word] = true
	}
	return set
})

// Stem cuts a word in lower case down to what its forms share. It is rough on
// purpose: a stemmer for one language would spoil the others.
func Stem(word string) string {
	const shortest, longest = 3, 6
	for _, ending := range [...]string{"ing", "ies", "ied", "ed", "es", "s", "e", "y"} {
		if stem, found := strings.CutSuffix(word, ending); found && len(stem) >= shortest && !strings.HasSuffix(word, "ss") {
			word = stem
			break
		}
	}
	if last := len(word) - 1; last >= shortest && word[last] == word[last-1] && word[last] < utf8.RuneSelf {
		word = word[:last]
	}
	letters := 0
	for at := range word {
		if letters++; letters > longest {
			return word[:at]
		}
	}
	return word
}

func isUnspacedLetter(r rune) bool {
	return r >= 0x2e80 && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana))
}

func isUnspaced(text string) bool { return strings.ContainsFunc(text, isUnspacedLetter) }
