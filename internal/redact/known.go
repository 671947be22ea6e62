package redact

import (
	"strings"
	"unicode/utf8"
)

// Known holds placeholders by their digests. With it a secret is found again in
// a text where nothing marks it as one, as when an answer repeats a password
// that a result held under a secret-sounding key.
type Known map[string]string

// Learn takes in the placeholders of a redacted text.
func (k Known) Learn(text string) {
	for start, end := nextPlaceholder(text, 0); start < len(text); start, end = nextPlaceholder(text, end) {
		k[digestIn(text[start:end])] = text[start:end]
	}
}

// Redact replaces each known secret in text that is not part of a longer word.
func (k Known) Redact(text string) string {
	if len(k) == 0 {
		return text
	}
	var out strings.Builder
	done := 0
	for i := 0; i < len(text); {
		if n := placeholderLength(text[i:]); n > 0 {
			i += n
		} else if placeholder, end := k.secretAt(text, i); placeholder != "" {
			out.WriteString(text[done:i] + placeholder)
			done, i = end, end
		} else {
			i = max(i+1, span(text, i, alnum))
		}
	}
	return out.String() + text[done:]
}

// secretAt returns the placeholder and the end of the longest known secret that starts at start.
// Only a digest is known, so it tries the next few places where a word ends.
func (k Known) secretAt(text string, start int) (placeholder string, end int) {
	const maxTries = 16
	if is(text[start], space) || !utf8.RuneStart(text[start]) {
		return "", 0
	}
	for i, tries := start, 0; i < len(text) && tries < maxTries; tries++ {
		_, size := utf8.DecodeRuneInString(text[i:])
		i = max(i+size, span(text, i, alnum))
		// A short secret, such as a card's code, is not looked for inside 1,234.50 or PR-123.
		isPart := is(at(text, start-2), alnum) && !is(at(text, start-1), space) || is(at(text, i+1), alnum) && !is(at(text, i), space)
		if is(text[i-1], space) || is(at(text, i), alnum) || isPart && i-start < minLiteralLength {
			continue
		}
		if found, isKnown := k[digest(text[start:i])]; isKnown {
			placeholder, end = found, i
		}
	}
	return placeholder, end
}

// Key returns what is the same in all placeholders of one secret, whichever rule found it.
func Key(placeholder string) string {
	return placeholderPrefix + placeholder[strings.LastIndexByte(placeholder, ':')+1:]
}
