package names

import (
	"strings"
	"unicode"
)

// Words splits a name in snake_case, camelCase or the like into lower-case words.
func Words(name string) []string {
	words, start := make([]string, 0, 4), 0
	endWord := func(end int) {
		if end > start {
			words = append(words, strings.ToLower(name[start:end]))
		}
		start = end
	}
	var previous rune
	for i, r := range name {
		if !isWordRune(previous) {
			start = i
		}
		if !isWordRune(r) || unicode.IsUpper(r) && unicode.IsLower(previous) {
			endWord(i)
		}
		previous = r
	}
	if isWordRune(previous) {
		endWord(len(name))
	}
	return words
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// ASCIIWords is Words that also splits at, and drops, what is not ASCII.
func ASCIIWords(name string) []string {
	return strings.FieldsFunc(strings.Join(Words(name), " "), func(r rune) bool { return !IsAlphanumeric(r) })
}

// LetterWords is Words that also splits at digits, which it drops, and after an
// acronym. It finds the verb in s3delete and in DBDelete.
func LetterWords(name string) []string {
	var spaced strings.Builder
	spaced.Grow(2 * len(name))
	var previous rune
	for i, r := range name {
		endsAcronym := i+1 < len(name) && isLower(name[i+1])
		if unicode.IsUpper(r) && (!unicode.IsUpper(previous) || endsAcronym) {
			spaced.WriteByte(' ')
		}
		if unicode.IsDigit(r) {
			r = ' '
		}
		spaced.WriteRune(r)
		previous = r
	}
	return Words(spaced.String())
}

// CutLastWord splits off the last ASCII word of a name or of prose, in its own case.
// The word is empty if more than one separator follows it. Unlike Words it reads
// only the end of the text and does not allocate, which redaction needs.
func CutLastWord(text string) (rest, last string) {
	end := len(text)
	if end > 0 && (text[end-1] == '_' || text[end-1] == '-' || text[end-1] == ' ') {
		end--
	}
	start := end
	for start > 0 && (isLower(text[start-1]) || IsDigit(text[start-1])) {
		start--
	}
	if start == end {
		for start > 0 && isUpper(text[start-1]) {
			start--
		}
	} else if start > 0 && isUpper(text[start-1]) {
		start--
	}
	return text[:start], text[start:end]
}
