package intent

import (
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/sqltext"
)

// mutations describes each field of a GraphQL mutation as if it were a tool of that name.
func mutations(statement sqltext.Tokens) (changes []Change) {
	_, rest := statement.Cut("{")
	for depth := 0; len(rest) > 0; rest = rest[1:] {
		switch t := rest[0]; {
		case t.Is("{"):
			depth++
		case t.Is("}"):
			depth--
		case depth == 0 && t.AsWritten != "" && len(rest) > 1 && !rest[1].Is(":"): // a word before a colon is an alias
			c, words := Change{Operation: t.Text}, names.LetterWords(t.AsWritten)
			if rest[1].Is("(") {
				end := min(1+rest[1:].Find(")"), len(rest)-1)
				c.addArguments(rest[min(2, end):end])
				rest = rest[end:]
			}
			c.Verb, _ = verbOf(words)
			c.Harmless = c.harmlessByName(words, false)
			changes = append(changes, c)
		}
	}
	return changes
}

// addArguments adds each value under the nearest name before it.
func (c *Change) addArguments(tokens sqltext.Tokens) {
	name := ""
	for i, t := range tokens {
		switch {
		case i+1 < len(tokens) && tokens[i+1].Is(":"):
			name = t.AsWritten
		case t.Literal && t.Text != "" && t.Text[0] == '{' && rawjson.Valid([]byte(t.Text)): // a variable that holds an object
			c.addJSON("", []byte(t.Text), nil)
		case t.Literal || t.AsWritten != "":
			c.add(name, t.Text)
		}
	}
}
