package redact

import (
	"iter"
	"strings"
)

// A class is a set of kinds of byte.
type class = byte

const (
	lower  class = 1 << iota
	upper        // A-Z
	digit        // 0-9
	joiner       // - and _
	slash        // / and +, which complete the base64 alphabet
	space
	// mark is punctuation at which the text scanner has work to do.
	mark

	letter = lower | upper
	alnum  = letter | digit
	word   = alnum | joiner
	base64 = word | slash
)

var classes = [256]class{
	'a': lower, lower, lower, lower, lower, lower, lower, lower, lower, lower, lower, lower, lower,
	lower, lower, lower, lower, lower, lower, lower, lower, lower, lower, lower, lower, lower,
	'A': upper, upper, upper, upper, upper, upper, upper, upper, upper, upper, upper, upper, upper,
	upper, upper, upper, upper, upper, upper, upper, upper, upper, upper, upper, upper, upper,
	'0': digit, digit, digit, digit, digit, digit, digit, digit, digit, digit,
	'-': joiner, '_': joiner, '/': slash, '+': slash,
	' ': space, '\t': space, '\n': space, '\r': space,
	':': mark, '=': mark, '{': mark, '[': mark,
}

func is(c byte, kinds class) bool { return classes[c]&kinds != 0 }

// kindsOfEight returns the classes of eight bytes, the first in the lowest byte.
func kindsOfEight(b string) uint64 {
	return uint64(classes[b[7]])<<56 | uint64(classes[b[6]])<<48 | uint64(classes[b[5]])<<40 | uint64(classes[b[4]])<<32 |
		uint64(classes[b[3]])<<24 | uint64(classes[b[2]])<<16 | uint64(classes[b[1]])<<8 | uint64(classes[b[0]])
}

// span returns where the run of these kinds that starts at i ends.
func span(text string, i int, kinds class) int {
	for i < len(text) && is(text[i], kinds) {
		i++
	}
	return i
}

// spanBack returns where the run of these kinds that ends at i starts.
func spanBack(text string, i int, kinds class) int {
	for i > 0 && is(text[i-1], kinds) {
		i--
	}
	return i
}

// kindsIn returns all the kinds of byte that text holds.
func kindsIn(text string) (kinds class) {
	for i := range len(text) {
		kinds |= classes[text[i]]
	}
	return kinds
}

// at returns the byte at i, or 0 outside the text.
func at(text string, i int) byte {
	if i < 0 || i >= len(text) {
		return 0
	}
	return text[i]
}

// indexAnyFrom returns the index of the first of stops at or after i, or the length of text.
func indexAnyFrom(text string, i int, stops string) int {
	if n := strings.IndexAny(text[i:], stops); n >= 0 {
		return i + n
	}
	return len(text)
}

// occurrences yields each index of part in text.
func occurrences(text, part string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for from := 0; ; from += len(part) {
			n := strings.Index(text[from:], part)
			from += n
			if n < 0 || !yield(from) {
				return
			}
		}
	}
}

func isQuote(c byte) bool { return c == '"' || c == '\'' || c == '`' }

// hasSuffixFold reports whether text ends in a word of lower-case ASCII letters, in any case.
func hasSuffixFold(text, suffix string) bool {
	const lowerCase = 0x20
	for back := 1; back <= len(suffix); back++ {
		if back > len(text) || text[len(text)-back]|lowerCase != suffix[len(suffix)-back] {
			return false
		}
	}
	return true
}
