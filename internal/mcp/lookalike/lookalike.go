// Package lookalike makes words that could be mistaken for a given one: other
// identifiers of the same shape, other valid dates, other plausible amounts.
package lookalike

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/mcp/payload"
	"github.com/toolfault/toolfault/internal/names"
)

// A Class is what a word seems to be.
type Class int

// The classes of words. A Figure is a number, an amount, a date or a time.
const (
	Plain Class = iota
	Figure
	Identifier
)

const (
	digits     = "0123456789"
	vowels     = "aeiou"
	consonants = "bcdfghklmnprstvw"
	// codeLetters lack i and o, as most codes that people read aloud do.
	codeLetters = "abcdefghjklmnpqrstuvwxyz"
)

// Classify tells what a word is from its spelling alone.
func Classify(word string) Class {
	switch {
	case strings.Contains(word, "@"):
		return Identifier
	case !strings.ContainsAny(word, digits):
		if len(word) >= 6 && consistsOf(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") && !pronounceable(word) {
			return Identifier
		}
		return Plain
	case IsDate(word):
		return Figure
	case consistsOf(word, digits):
		if len(word) >= payload.MinRun && !strings.HasSuffix(word, "00") {
			return Identifier
		}
		return Figure
	}
	for _, unit := range [...]string{"", "am", "pm", "kg", "km", "ms", "kb", "mb", "gb", "px", "h", "m", "s", "g", "x"} {
		if isQuantity(word, unit) {
			return Figure
		}
	}
	if len(word) <= 4 && consistsOf(word[:len(word)-2], digits) && slices.Contains([]string{"st", "nd", "rd", "th"}, word[len(word)-2:]) {
		return Plain // 2nd
	}
	return Identifier
}

// isQuantity reports whether a word is a number followed by the unit. A long run
// of plain digits before a letter is more likely an identifier.
func isQuantity(word, unit string) bool {
	const minIdentifierDigits = 5
	at := len(word) - len(unit)
	if at <= 0 || !strings.EqualFold(word[at:], unit) || !consistsOf(strings.TrimPrefix(word[:at], "-"), digits+".,:") {
		return false
	}
	return unit == "" || at < minIdentifierDigits || !consistsOf(word[:at], digits)
}

func consistsOf(text, alphabet string) bool {
	for i := range len(text) {
		if strings.IndexByte(alphabet, text[i]) < 0 {
			return false
		}
	}
	return true
}

// pronounceable tells CONFIRMED from QXPMTA.
func pronounceable(capitals string) bool {
	inARow := 0
	for _, c := range capitals {
		inARow++
		if strings.ContainsRune("AEIOUY", c) {
			inARow = 0
		} else if inARow == 4 {
			return false
		}
	}
	return true
}

// Core returns the part of an identifier that tells it from others and can be
// recognized alone, such as QX7P2M in ticket-QX7P2M.pdf, or else all of it.
func Core(word string) string {
	if _, run := distinctiveRun(word); len(run) >= payload.MinRun && strings.ContainsAny(run, digits) && !names.IsUUID(word) && !strings.Contains(word, "@") {
		return run
	}
	return word
}

// distinctiveRun finds the run to change: the longest, those with a digit first, and no extension or domain.
func distinctiveRun(word string) (start int, run string) {
	if at := strings.IndexByte(word, '@'); at > 0 {
		word = word[:at]
	} else if dot := strings.LastIndexByte(word, '.'); dot > 0 && dot+1 < len(word) && len(word)-dot <= 5 && word[dot+1] > '9' {
		word = word[:dot]
	}
	best := 0
	for at, candidate := range payload.Runs(word) {
		score := len(candidate)
		if strings.ContainsAny(candidate, digits) {
			score += len(word)
		}
		if score >= best {
			best, start, run = score, at, candidate
		}
	}
	return start, run
}

// A Maker makes look-alikes. Any of them may by chance equal its model.
type Maker struct {
	Rand *rand.Rand
	// Gentle changes as little as it can, for values under a pattern or bounds.
	Gentle bool
}

// Identifier keeps a word's prefix, separators, domain and extension, and the
// class of each character. It is longer by extra digits, for when all of that shape are taken.
func (m Maker) Identifier(word string, extra int) string {
	out := []byte(word)
	if names.IsUUID(word) {
		const versionAt, variantAt = 14, 19
		upper := strings.ContainsAny(word, "ABCDEF")
		for i, c := range out {
			if c != '-' && i != versionAt && i != variantAt {
				out[i] = m.pick(digits+"abcdef", upper)
			}
		}
		return string(out)
	}
	start, run := distinctiveRun(word)
	switch {
	case run == "":
		return word
	case !strings.ContainsAny(run, digits) && run[1:] == strings.ToLower(run[1:]):
		m.respell(out[start : start+len(run)])
	default:
		m.randomizeCode(out[start : start+len(run)])
	}
	end := start + len(run)
	tail := make([]byte, extra)
	for i := range tail {
		tail[i] = m.pick(digits, false)
	}
	return string(out[:end]) + string(tail) + word[end:]
}

func (m Maker) randomizeCode(run []byte) {
	text, letters, from := string(run), codeLetters, 0
	if strings.HasPrefix(text, "0x") && len(text) > 2 {
		from = 2
	}
	if consistsOf(text[from:], digits+"abcdef") || consistsOf(text[from:], digits+"ABCDEF") {
		letters = "abcdef"
	}
	first := strings.IndexAny(text, digits)
	serial := first >= 0 && consistsOf(text[first:], digits)
	if serial { // BK000123 keeps its letters and its padding
		from = max(first, min(len(text)-len(strings.TrimLeft(text[first:], "0")), len(text)-2))
	}
	if m.Gentle && first >= 0 {
		from = max(from, strings.LastIndexAny(text, digits)-2)
	}
	for i := from; i < len(run); i++ {
		switch c := run[i]; {
		case c <= '9' && c != '0' && (i == 0 || serial && i == from):
			run[i] = m.pick(digits[1:], false) // a number must not begin with 0
		case c <= '9':
			run[i] = m.pick(digits, false)
		case !m.Gentle || first < 0:
			run[i] = m.pick(letters, c < 'a')
		}
	}
}

// respell keeps a name pronounceable.
func (m Maker) respell(run []byte) {
	for i, c := range run {
		if strings.IndexByte(vowels, c|0x20) >= 0 {
			run[i] = m.pick(vowels, c < 'a')
		} else if i == 0 || m.Rand.IntN(3) == 0 {
			run[i] = m.pick(consonants, c < 'a')
		}
	}
}

func (m Maker) pick(alphabet string, upper bool) byte {
	c := alphabet[m.Rand.IntN(len(alphabet))]
	if upper && c >= 'a' {
		return c - 'a' + 'A'
	}
	return c
}
