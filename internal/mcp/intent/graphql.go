package intent

import (
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// mutations describes each field of a GraphQL mutation as if it were a tool of that name.
func mutations(statement sqlTokens) (changes []Change) {
	_, rest := statement.cut("{")
	for depth := 0; len(rest) > 0; rest = rest[1:] {
		switch t := rest[0]; {
		case t.is("{"):
			depth++
		case t.is("}"):
			depth--
		case depth == 0 && t.asWritten != "" && len(rest) > 1 && !rest[1].is(":"): // a word before a colon is an alias
			c, words := Change{Operation: t.text}, names.LetterWords(t.asWritten)
			if rest[1].is("(") {
				end := min(1+rest[1:].find(")"), len(rest)-1)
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
func (c *Change) addArguments(tokens sqlTokens) {
	name := ""
	for i, t := range tokens {
		switch {
		case i+1 < len(tokens) && tokens[i+1].is(":"):
			name = t.asWritten
		case t.literal && t.text != "" && t.text[0] == '{' && rawjson.Valid([]byte(t.text)): // a variable that holds an object
			c.addJSON("", []byte(t.text), nil)
		case t.literal || t.asWritten != "":
			c.add(name, t.text)
		}
	}
}
