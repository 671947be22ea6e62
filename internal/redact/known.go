package redact

import (
	"strings"
	"unicode"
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

// Redact replaces each word of text that is a known secret.
func (k Known) Redact(text string) string {
	if len(k) == 0 {
		return text
	}
	var pairs []string
	for field := range strings.FieldsSeq(text) {
		quoted := strings.TrimRight(strings.TrimLeft(field, "\"'`*([“‘"), "\"'`*)]”’.,;:")
		bare := strings.TrimFunc(field, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		for _, word := range []string{field, quoted, bare} {
			if placeholder, found := k[digest(word)]; found {
				pairs = append(pairs, word, placeholder)
				break
			}
		}
	}
	return strings.NewReplacer(pairs...).Replace(text)
}
