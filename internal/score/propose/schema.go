package propose

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/toolfault/toolfault/internal/mcp/payload"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/score/propose/stated"
)

func declaredArguments(input []byte) map[string]argument {
	arguments := map[string]argument{}
	eachField(rawjson.Field(input, "properties"), func(name string, schema []byte) {
		types := string(rawjson.Field(resolve(input, schema), "type"))
		arguments[name] = argument{text: strings.Contains(types, "string"), number: strings.Contains(types, "number") || strings.Contains(types, "integer")}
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

// schemaRules draws on a tool's own schema. fromFiles is what files state of its arguments.
func schemaRules(t *tool, fromFiles []stated.Field) (rules []Candidate) {
	const maxChoices = 30
	declared := stated.Arguments(t.schema)
	for _, name := range t.argumentNames() {
		isOther := func(f stated.Field) bool { return len(f.Path) > 1 || f.Path[0] != name }
		own := slices.DeleteFunc(slices.Clone(declared), isOther)
		for _, f := range own {
			if len(f.Choices) > maxChoices {
				f.Choices = nil
			}
			// The lengths in a tool's schema would crowd out the rest.
			f.Limits, f.Distinct = slices.DeleteFunc(slices.Clone(f.Limits), func(l stated.Limit) bool { return l.Of != stated.Value }), false
			rules = append(rules, boundRules(t, f, "the input schema of "+t.label())...)
		}
		isAmount := t.arguments[name].number && unitOf(name) != "" && !isEntityID(name)
		if isAmount && !slices.ContainsFunc(slices.DeleteFunc(slices.Concat(own, fromFiles), isOther), settlesSign) {
			rules = append(rules, newCandidate(Positive, t, []string{name}, fmt.Sprintf("The %s of %s is above zero", name, t.label()),
				argumentCheck(t, []string{name}, numeric, "%s > 0"), evidenceOf(name+" is named like an amount", t.usesWith(name))))
		}
	}
	return rules
}

// settlesSign reports whether a field rules out zero, or invites negative values.
func settlesSign(f stated.Field) bool {
	return f.Choices != nil || slices.ContainsFunc(f.Limits, func(l stated.Limit) bool {
		bound, _ := strconv.ParseFloat(l.Number, 64)
		return l.Of == stated.Value && (l.Operator == ">" || l.Operator == ">=" && bound != 0)
	})
}

// boundRules proposes that an argument keeps to what is stated of it. origin sets the ids apart from
// those of the same argument that come from elsewhere.
func boundRules(t *tool, f stated.Field, reason string, origin ...string) (rules []Candidate) {
	name := strings.ReplaceAll(strings.Join(f.Path, "."), "."+stated.Each, stated.Each)
	add := func(aspect []string, words string, must condition, tests ...string) {
		rules = append(rules, newCandidate(Bounds, t, slices.Concat(f.Path, aspect, origin), fmt.Sprintf("The %s of %s %s", name, t.label(), words),
			argumentCheck(t, f.Path, must, tests...), evidenceOf(reason, t.usesWith(f.Path[0]))))
	}
	if len(f.Choices) > 0 {
		// SQL keeps True as 1, and a server may take "1" for it, so a list of numbers says nothing of those.
		literals, must := []string{}, numeric
		for _, choice := range f.Choices {
			if !choice.IsNumber {
				choice.Text, must = quote(choice.Text), present
			}
			literals = append(literals, choice.Text)
		}
		list := strings.Join(literals, ", ")
		add([]string{"enum"}, "is one of "+list, must, "%s in ["+list+"]")
		return rules
	}
	if words, tests := limitsOn(f, stated.Value, "%s"); tests != nil {
		add(nil, "is "+words, numeric, tests...)
	}
	if words, tests := limitsOn(f, stated.Length, "len(list(%s.codepoints()))"); tests != nil {
		add([]string{"length"}, "has a length of "+words, textual, tests...)
	}
	if words, tests := limitsOn(f, stated.Items, "len(%s)"); tests != nil {
		add([]string{"items"}, "has a number of items that is "+words, listed, tests...)
	}
	if f.Distinct {
		add([]string{"distinct"}, "has no item twice", listed, "all([len(items) == len(set(items)) for items in [[repr(item) for item in %s]]])")
	}
	return rules
}

func limitsOn(f stated.Field, of stated.Measure, measure string) (_ string, tests []string) {
	var words []string
	for _, l := range f.Limits {
		if l.Of == of {
			words = append(words, map[string]string{">=": "at least ", ">": "above ", "<=": "at most ", "<": "below "}[l.Operator]+l.Number)
			tests = append(tests, measure+" "+l.Operator+" "+l.Number)
		}
	}
	return strings.Join(words, " and "), tests
}
