package intent

import (
	"strconv"
	"strings"

	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/sqltext"
)

// parametersIn returns the values that come with a statement, by name or by position from "1".
func parametersIn(arguments []byte) map[string]string {
	values := map[string]string{}
	rawjson.Members(arguments, func(argument string, list []byte) {
		if !names.Among(names.Fold(argument), "params parameters values args bindings variables") {
			return
		}
		if inner := []byte(rawjson.Text(list)); rawjson.Valid(inner) {
			list = inner
		}
		rawjson.Members(list, func(name string, value []byte) {
			if name = strings.ToLower(strings.TrimLeft(name, ":@$")); name == "" {
				name = strconv.Itoa(len(values) + 1)
			}
			values[name] = string(value)
			if value[0] == '"' {
				values[name] = rawjson.Text(value)
			}
		})
	})
	return values
}

// bind puts values in the place of ?, %s, $1, :name and @name, so that a retry
// which spells them out is the same statement.
func bind(tokens sqltext.Tokens, values map[string]string) (bound sqltext.Tokens) {
	if len(values) == 0 {
		return tokens
	}
	position := 0
	for i := 0; i < len(tokens); i++ {
		t, name, extra := tokens[i], "", 0
		hasWord := i+1 < len(tokens) && !tokens[i+1].Literal
		switch {
		case t.Is("?"):
			position++
			name = strconv.Itoa(position)
		case t.Is("%") && hasWord && tokens[i+1].Is("s"):
			position++
			name, extra = strconv.Itoa(position), 1
		case t.Is(": @") && hasWord && (i == 0 || !tokens[i-1].Is(":")): // but not a cast, as in a::date
			name, extra = tokens[i+1].Text, 1
		case !t.Literal && strings.HasPrefix(t.Text, "$"):
			name = t.Text[1:]
		}
		if value, found := values[name]; found {
			t, i = sqltext.Token{Text: value, Literal: true}, i+extra
		}
		bound = append(bound, t)
	}
	return bound
}
