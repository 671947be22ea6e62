// Package sqltext reads SQL by its tokens. A parser knows one dialect, and a tool or a schema may be in any.
package sqltext

import (
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/names"
)

// A Token is a word, a sign or a quoted text.
type Token struct {
	// Text is a keyword or name in lower case, a sign, or a literal's content.
	Text string
	// AsWritten is a keyword, name or number in its own case, or "".
	AsWritten string
	Literal   bool
	// QuotedName is set for a literal in the quotes that names take.
	QuotedName bool
}

// Names reports whether the token is the name of this column.
func (t Token) Names(column string) bool {
	return (!t.Literal || t.QuotedName) && strings.EqualFold(t.Text, column)
}

// Is reports whether the token is one of some keywords or signs, which have spaces between them.
func (t Token) Is(words string) bool { return !t.Literal && names.Among(t.Text, words) }

// Tokens are a statement, or a part of one.
type Tokens []Token

// Find returns the index of the first of some words outside brackets, or the number of tokens.
func (tokens Tokens) Find(words string) int {
	depth := 0
	for i, t := range tokens {
		if t.Is(")") {
			depth--
		}
		if depth <= 0 && t.Is(words) {
			return i
		}
		if t.Is("(") {
			depth++
		}
	}
	return len(tokens)
}

// Cut splits around the first of some words outside brackets.
func (tokens Tokens) Cut(words string) (before, after Tokens) {
	at := tokens.Find(words)
	return tokens[:at], tokens[min(at+1, len(tokens)):]
}

// Split cuts at each of some words outside brackets, and leaves out empty parts.
func (tokens Tokens) Split(words string) (parts []Tokens) {
	for len(tokens) > 0 {
		var part Tokens
		if part, tokens = tokens.Cut(words); len(part) > 0 {
			parts = append(parts, part)
		}
	}
	return parts
}

// List returns the items inside the first pair of brackets.
func (tokens Tokens) List() []Tokens {
	open := tokens.Find("(")
	if open == len(tokens) {
		return nil
	}
	return tokens[open+1 : open+tokens[open:].Find(")")].Split(",")
}

// Has reports whether one of some words is there, at any depth.
func (tokens Tokens) Has(words string) bool {
	return slices.ContainsFunc(tokens, func(t Token) bool { return t.Is(words) })
}

// Name returns the last part of a name such as public."Orders".
func (tokens Tokens) Name() string {
	last := ""
	for i, t := range tokens {
		if i > 0 && !t.Is(". [ ]") && !tokens[i-1].Is(". [") {
			break
		}
		if !t.Is(". [ ]") {
			last = strings.ToLower(t.Text)
		}
	}
	return last
}
