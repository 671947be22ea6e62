package propose

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/mcp/payload"
	"github.com/toolfault/toolfault/internal/rawjson"
)

func declaredArguments(input []byte) map[string]argument {
	arguments := map[string]argument{}
	eachField(rawjson.Field(input, "properties"), func(name string, schema []byte) {
		schema = resolve(input, schema)
		types := string(rawjson.Field(schema, "type"))
		arguments[name] = argument{schema, strings.Contains(types, "string"), strings.Contains(types, "number") || strings.Contains(types, "integer")}
	})
	return arguments
}

// resolve unwraps "this or null" and follows a local reference, which is how Python servers write
// optional and enum arguments.
func resolve(root, schema []byte) []byte {
	choices := slices.DeleteFunc(payload.Elements(rawjson.Field(schema, "anyOf")), func(choice []byte) bool {
		return rawjson.Text(rawjson.Field(choice, "type")) == "null"
	})
	if len(choices) == 1 {
		schema = choices[0]
	}
	if path, local := strings.CutPrefix(rawjson.Text(rawjson.Field(schema, "$ref")), "#/"); local {
		return rawjson.Field(root, strings.Split(path, "/")...)
	}
	return schema
}

func boundRules(t *tool) (rules []Candidate) {
	for _, name := range t.argumentNames() {
		a, uses := t.arguments[name], t.usesWith(name)
		subject, declared := fmt.Sprintf("The %s of %s is ", name, t.label()), evidenceOf("the input schema of "+t.label(), uses)
		if literals := choices(a.schema); literals != nil {
			list := strings.Join(literals, ", ")
			rules = append(rules, newCandidate(Bounds, t, []string{name, "enum"}, subject+"one of "+list,
				argumentCheck(t, name, present, "in ["+list+"]"), declared))
			continue
		}
		if words, tests := limits(a.schema); tests != nil {
			rules = append(rules, newCandidate(Bounds, t, []string{name}, subject+strings.Join(words, " and "),
				argumentCheck(t, name, numeric, tests...), declared))
		}
		if a.number && unitOf(name) != "" && !isEntityID(name) && leavesSignOpen(a.schema) {
			rules = append(rules, newCandidate(Positive, t, []string{name}, subject+"above zero",
				argumentCheck(t, name, numeric, "> 0"), evidenceOf(name+" is named like an amount", uses)))
		}
	}
	return rules
}

// choices returns a schema's enum as Starlark literals, if it is a short list of texts and numbers.
func choices(schema []byte) (literals []string) {
	const maxChoices = 30
	for _, choice := range payload.Elements(rawjson.Field(schema, "enum")) {
		switch _, isNumber := number(choice); {
		case len(literals) == maxChoices:
			return nil
		case isNumber:
			literals = append(literals, string(choice))
		case choice[0] == '"':
			literals = append(literals, quote(rawjson.Text(choice)))
		case choice[0] != 'n':
			return nil
		}
	}
	return literals
}

// limit returns a schema's bound. It ignores the huge bounds that libraries give every integer.
func limit(schema []byte, keyword string) (float64, bool) {
	value, isNumber := number(rawjson.Field(schema, keyword))
	return value, isNumber && math.Abs(value) < 1<<53-1
}

func limits(schema []byte) (words, tests []string) {
	for _, bound := range []struct{ keyword, words, operator string }{
		{"minimum", "at least", ">="}, {"exclusiveMinimum", "above", ">"},
		{"maximum", "at most", "<="}, {"exclusiveMaximum", "below", "<"},
	} {
		if _, given := limit(schema, bound.keyword); given {
			value := " " + string(rawjson.Field(schema, bound.keyword))
			words, tests = append(words, bound.words+value), append(tests, bound.operator+value)
		}
	}
	return words, tests
}

// leavesSignOpen reports whether a schema neither rules out zero nor invites negative values.
func leavesSignOpen(schema []byte) bool {
	minimum, given := limit(schema, "minimum")
	_, exclusive := limit(schema, "exclusiveMinimum")
	return !exclusive && (!given || minimum == 0)
}
