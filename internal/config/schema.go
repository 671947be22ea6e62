package config

import (
	"encoding/json"

	"github.com/toolfault/toolfault/faults"
)

// Schema returns the JSON Schema of a config file, for editors. It requires the standard spelling of
// names and numbers, although Load accepts others.
func Schema() []byte {
	var file schemaRecorder
	file.node().fields(new(Config).sections()...)
	root := file.schema()
	root.Dialect, root.Title = "http://json-schema.org/draft-07/schema#", "toolfault.yaml"
	root.Type = types{"object", "null"}
	root.Definitions = map[string]*schema{"fault": faultSchema()}
	text, _ := json.MarshalIndent(root, "", "  ") // a schema always encodes
	return append(text, '\n')
}

// A schema is the part of JSON Schema that the config needs.
type schema struct {
	Dialect     string             `json:"$schema,omitempty"`
	Ref         string             `json:"$ref,omitempty"`
	Title       string             `json:"title,omitempty"`
	Description string             `json:"description,omitempty"`
	Type        types              `json:"type,omitempty"`
	Enum        []string           `json:"enum,omitempty"`
	Default     json.RawMessage    `json:"default,omitempty"`
	Minimum     *float64           `json:"minimum,omitempty"`
	Maximum     *float64           `json:"maximum,omitempty"`
	Pattern     string             `json:"pattern,omitempty"`
	Items       *schema            `json:"items,omitempty"`
	Required    []string           `json:"required,omitempty"`
	Properties  map[string]*schema `json:"properties,omitempty"`
	Others      otherKeys          `json:"additionalProperties,omitempty"`
	AnyOf       []*schema          `json:"anyOf,omitempty"`
	OneOf       []*schema          `json:"oneOf,omitempty"`
	AllOf       []*schema          `json:"allOf,omitempty"`
	If          *schema            `json:"if,omitempty"`
	Then        *schema            `json:"then,omitempty"`
	Definitions map[string]*schema `json:"definitions,omitempty"`
}

// otherKeys is a *schema, or false to forbid other keys.
type otherKeys any

type types []string

func (t types) MarshalJSON() ([]byte, error) {
	if len(t) == 1 {
		return json.Marshal(t[0])
	}
	return json.Marshal([]string(t))
}

func closedObject() *schema {
	return &schema{Type: types{"object"}, Properties: map[string]*schema{}, Others: false}
}

// textSchema allows for text that YAML takes for something else, such as a port.
func textSchema() schema { return schema{Type: types{"string", "number", "boolean"}} }

func fractionSchema() schema {
	return schema{
		Type: types{"number", "string"}, Minimum: new(0.0), Maximum: new(1.0),
		Pattern: `^(0?\.[0-9]+|0|1(\.0+)?|(100(\.0+)?|[0-9]{1,2}(\.[0-9]+)?) ?%)$`,
	}
}

func oneOrMany(item *schema) schema {
	return schema{AnyOf: []*schema{item, {Type: types{"array"}, Items: item}}}
}

func faultSchema() *schema {
	kinds := faults.Kinds()
	name := &schema{Description: "The kind of fault; 'toolfault faults' describes them", Enum: kindNames(kinds)}
	object := &schema{Type: types{"object"}, Required: []string{"kind"}, Properties: map[string]*schema{"kind": name}}
	for _, kind := range kinds {
		options := closedObject()
		options.Properties["kind"] = &schema{Description: "The agent sees " + kind.Summary}
		for _, option := range kind.Options {
			for _, key := range append([]string{option.Name}, option.Aliases...) {
				options.Properties[key] = optionSchema(option)
			}
		}
		chosen := &schema{Required: []string{"kind"}, Properties: map[string]*schema{"kind": {Enum: kindNames([]faults.Kind{kind})}}}
		object.AllOf = append(object.AllOf, &schema{If: chosen, Then: options})
	}
	return &schema{AnyOf: []*schema{name, object}}
}

func optionSchema(o faults.Option) *schema {
	s := schema{Type: types{string(o.Type)}, Minimum: o.Min, Maximum: o.Max}
	switch {
	case isFraction(o):
		s = fractionSchema()
	case o.Choices != nil:
		s.Enum = o.Choices
	case o.Type == faults.String:
		s = textSchema()
	case o.Type == faults.Strings:
		s = oneOrMany(new(textSchema()))
	}
	s.Description, s.Default = o.Summary, o.Default
	return &s
}
