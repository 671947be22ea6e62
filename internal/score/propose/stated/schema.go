package stated

import (
	"slices"

	"gopkg.in/yaml.v3"

	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// Arguments returns the top-level properties of a tool's input schema.
func Arguments(schema []byte) []Field {
	if !rawjson.Valid(schema) {
		return nil
	}
	root, _ := parse("", string(schema)) // valid JSON always parses
	r := schemaReader{references: newReferences(root), maxDepth: 1}
	r.read(root, nil)
	return r.fields
}

// A schemaReader collects the fields of JSON Schemas, in any draft.
type schemaReader struct {
	*references
	maxDepth int
	// onlyRef is set where the keys beside a $ref don't count, as before OpenAPI 3.1.
	onlyRef bool

	fields []Field
	// within holds the schemas that are being read, since they may refer to themselves.
	within []*yaml.Node
	visits int
}

// maxVisits bounds the work on one operation, whose references may fan out without end.
const maxVisits = 5000

func (r *schemaReader) read(schema value, path []string) {
	if !schema.is(yaml.MappingNode) || slices.Contains(r.within, schema.node) || r.visits == maxVisits {
		return
	}
	r.visits, r.within = r.visits+1, append(r.within, schema.node)
	defer func() { r.within = r.within[:len(r.within)-1] }()
	if schema.get("$ref").text() != "" {
		r.read(r.target(schema), path)
		if r.onlyRef {
			return
		}
	}
	if len(path) > 0 {
		r.fields = withField(r.fields, Field{Path: path, Limits: r.limitsOf(schema), Choices: choicesOf(schema), Distinct: schema.get("uniqueItems").isTrue()})
	}
	for _, part := range schema.get("allOf").items() {
		r.read(part, path)
	}
	r.readAlternatives(schema.get("anyOf"), path)
	r.readAlternatives(schema.get("oneOf"), path)
	if len(path) == r.maxDepth {
		return
	}
	for name, property := range schema.get("properties").members() {
		if !property.get("readOnly").isTrue() && !r.resolve(property).get("readOnly").isTrue() {
			r.read(property, append(slices.Clip(path), name))
		}
	}
	if len(path) > 0 && schema.get("prefixItems").node == nil {
		r.read(schema.get("items"), append(slices.Clip(path), Each))
	}
}

// readAlternatives takes "this or null" as this, and alternatives that are all enumerations as one. Of
// others nothing is sure.
func (r *schemaReader) readAlternatives(list value, path []string) {
	alternatives := slices.DeleteFunc(list.items(), func(v value) bool { return r.resolve(v).get("type").text() == "null" })
	if len(alternatives) == 1 {
		r.read(alternatives[0], path)
		return
	}
	var union []Choice
	for _, alternative := range alternatives {
		choices := choicesOf(r.resolve(alternative))
		if choices == nil {
			return
		}
		union = append(union, choices...)
	}
	if union != nil && len(path) > 0 {
		r.fields = withField(r.fields, Field{Path: path, Choices: union})
	}
}

func (r *schemaReader) limitsOf(schema value) (limits []Limit) {
	for _, bound := range []struct {
		keyword  string
		of       Measure
		operator string
		// exclusive is the flag by which OpenAPI 3.0 and Swagger leave out the bound itself.
		exclusive string
	}{
		{"minimum", Value, ">=", "exclusiveMinimum"}, {"exclusiveMinimum", Value, ">", ""},
		{"maximum", Value, "<=", "exclusiveMaximum"}, {"exclusiveMaximum", Value, "<", ""},
		{"minLength", Length, ">=", ""}, {"maxLength", Length, "<=", ""},
		{"minItems", Items, ">=", ""}, {"maxItems", Items, "<=", ""},
	} {
		text := schema.get(bound.keyword).text()
		if n, isNumber := number(text); isNumber {
			if bound.exclusive != "" && schema.get(bound.exclusive).isTrue() {
				bound.operator = bound.operator[:1]
			}
			limits = withLimit(limits, Limit{bound.of, bound.operator, n})
		} else if note := bound.keyword + ": " + text; text != "" && !names.AmongFold(text, "true false null") && !slices.Contains(r.unread, note) {
			r.unread = append(r.unread, note)
		}
	}
	return limits
}

// choicesOf returns nil unless the schema has an enum or a const of texts and numbers.
func choicesOf(schema value) (choices []Choice) {
	values, isText := schema.get("enum").items(), schema.get("type").text() == "string"
	if only := schema.get("const"); only.node != nil {
		values = []value{only}
	}
	for _, v := range values {
		n, isNumber := number(v.text())
		switch tag := v.node.ShortTag(); {
		case tag == "!!null":
		case !v.is(yaml.ScalarNode), tag == "!!bool" && !isText:
			return nil
		case isNumber && tag != "!!str" && !isText:
			choices = append(choices, Choice{n, true})
		default:
			choices = append(choices, Choice{Text: v.text()})
		}
	}
	return choices
}
