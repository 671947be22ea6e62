// Package schema checks values against a JSON Schema, and makes up values that
// fit one. It never loads anything from the network or the disk.
package schema

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/internal/rawjson"
)

// A Schema is a compiled JSON Schema. It is not safe for concurrent use.
// Where a use would take too many steps, nothing fits it.
type Schema struct {
	root   *jsonschema.Schema
	budget *budget
}

// Compile reads a schema. Formats are asserted, as the TypeScript client asserts them.
func Compile(raw []byte) (*Schema, error) {
	const location = "mem:///schema.json"
	if len(raw) > MaxBytes {
		return nil, fmt.Errorf("the schema is larger than %d KiB", MaxBytes>>10)
	}
	document, err := decode(raw)
	if err != nil {
		return nil, err
	}
	if object, ok := document.(map[string]any); ok {
		if dialect, _ := object["$schema"].(string); !strings.Contains(dialect, "//json-schema.org/draft") {
			delete(object, "$schema") // it could not be loaded
		}
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(noLoader{})
	compiler.UseRegexpEngine(compilePattern)
	compiler.AssertFormat()
	if err := compiler.AddResource(location, document); err != nil {
		return nil, err
	}
	root, err := compiler.Compile(location)
	if err != nil {
		return nil, err
	}
	s := &Schema{root, new(budget)}
	s.budget.meter(root, map[*jsonschema.Schema]bool{})
	return s, nil
}

type noLoader struct{}

func (noLoader) Load(url string) (any, error) {
	return nil, fmt.Errorf("%s is outside the schema", url)
}

func decode(raw []byte) (any, error) {
	if !rawjson.Valid(raw) {
		return nil, errors.New("not valid JSON")
	}
	return jsonschema.UnmarshalJSON(bytes.NewReader(raw))
}

// A Violation is a place where a value breaks the schema.
type Violation struct {
	// Path is a gjson path, and empty for the value itself.
	Path string
	// Allowed holds the members of the enum, if it is one that the value is not in.
	Allowed [][]byte
}

// Check returns where a JSON value breaks the schema. Where no branch of an
// anyOf or a oneOf fits, that is the violations of them all.
func (s *Schema) Check(raw []byte) (violations []Violation) {
	value, err := decode(raw)
	s.budget.renew(len(raw), value)
	if err == nil {
		err = validate(s.root, value)
	}
	if err == nil {
		return nil
	}
	var collect func(e *jsonschema.ValidationError)
	collect = func(e *jsonschema.ValidationError) {
		if s.budget.left < 0 {
			return
		}
		for _, cause := range e.Causes {
			collect(cause)
		}
		if len(e.Causes) > 0 {
			return
		}
		steps := make([]string, len(e.InstanceLocation))
		for i, step := range e.InstanceLocation {
			steps[i] = gjson.Escape(step)
		}
		v := Violation{Path: strings.Join(steps, ".")}
		if enum, ok := e.ErrorKind.(*kind.Enum); ok {
			for _, member := range enum.Want {
				v.Allowed = append(v.Allowed, encode(member))
			}
		}
		violations = append(violations, v)
		s.budget.left -= (len(v.Path) + len(v.Allowed)) / bytesPerStep
	}
	if invalid, ok := errors.AsType[*jsonschema.ValidationError](err); ok {
		collect(invalid)
	}
	if violations == nil || s.budget.left < 0 {
		return []Violation{{}}
	}
	return violations
}

// validate survives the validator's panic on a number such as 1e9999999, and the budget's.
func validate(s *jsonschema.Schema, value any) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("cannot validate: %v", cause)
		}
	}()
	return s.Validate(value)
}

func encode(value any) []byte {
	raw, _ := rawjson.Marshal(value) // it came from JSON
	return raw
}

// Required returns the gjson paths of the members of a JSON value that the
// schema requires and won't take null for. Of a list it looks at the first element.
func (s *Schema) Required(raw []byte) []string {
	value, err := decode(raw)
	if err != nil {
		return nil
	}
	s.budget.renew(len(raw), value)
	fitting := func(branches []*jsonschema.Schema, value any) *jsonschema.Schema {
		return branches[max(0, slices.IndexFunc(branches, func(b *jsonschema.Schema) bool { return validate(b, value) == nil }))]
	}
	var paths []string
	var visit func(r rules, value any, prefix string)
	visit = func(r rules, value any, prefix string) {
		if !s.budget.spend(len(r) + len(prefix)/bytesPerStep) {
			return
		}
		r = r.expand(func(branches []*jsonschema.Schema) *jsonschema.Schema { return fitting(branches, value) })
		switch value := value.(type) {
		case []any:
			if len(value) > 0 {
				visit(r.element(0), value[0], prefix+"0.")
			}
		case map[string]any:
			required := r.required()
			for _, name := range slices.Sorted(maps.Keys(value)) {
				member := r.member(name)
				if slices.Contains(required, name) && (len(member) == 0 || !member.allow(nil)) {
					paths = append(paths, prefix+gjson.Escape(name))
				}
				if len(member) > 0 && s.budget.left >= 0 {
					visit(member, value[name], prefix+gjson.Escape(name)+".")
				}
			}
		}
	}
	visit(rules{s.root}, value, "")
	return paths
}
