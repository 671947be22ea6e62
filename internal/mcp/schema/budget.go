package schema

import (
	"maps"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

const (
	// MaxBytes bounds a schema, since the library compiles in quadratic time.
	MaxBytes = 256 << 10
	// baseSteps, and one more for each byte of the value, bound one use of a schema.
	// A few references can ask for a number of steps that doubles with each.
	baseSteps = 300_000
	// A made-up text takes a step for every so many bytes.
	bytesPerStep = 16
)

// A budget counts the work that one use of a schema has left.
type budget struct {
	left int
	// weight grows with the value's depth, since the library copies the path into each error.
	weight int
}

// renew starts a use of the schema on a value of this many bytes.
func (b *budget) renew(size int, value any) { b.left, b.weight = baseSteps+size, 1+depth(value)/16 }

// spend reports whether the steps were within the budget.
func (b *budget) spend(steps int) bool {
	b.left -= steps * b.weight
	return b.left >= 0
}

func depth(value any) (deepest int) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			deepest = max(deepest, depth(item))
		}
	case map[string]any:
		for _, member := range value {
			deepest = max(deepest, depth(member))
		}
	}
	return deepest + 1
}

// meter makes each schema under s count against the budget when it is used. The library has no hook for that
// but the check of a format, and no way to stop but a panic, which validate recovers.
func (b *budget) meter(s *jsonschema.Schema, metered map[*jsonschema.Schema]bool) {
	if metered[s] {
		return
	}
	metered[s] = true
	format, steps := s.Format, 1+len(s.AllOf)+len(s.AnyOf)+len(s.OneOf)
	s.Format = &jsonschema.Format{Validate: func(value any) error {
		if !b.spend(steps) {
			panic("the schema takes too many steps")
		}
		if format == nil {
			return nil
		}
		return format.Validate(value)
	}}
	if format != nil {
		s.Format.Name = format.Name
	}
	for _, part := range subschemas(s) {
		b.meter(part, metered)
	}
}

// subschemas returns every schema that s holds or refers to.
func subschemas(s *jsonschema.Schema) rules {
	all := schemasIn(s.Ref, s.RecursiveRef, s.Not, s.If, s.Then, s.Else, s.PropertyNames, s.AdditionalProperties, s.UnevaluatedProperties,
		s.Contains, s.Items, s.AdditionalItems, s.Items2020, s.UnevaluatedItems, s.ContentSchema)
	if s.DynamicRef != nil {
		all = append(all, s.DynamicRef.Ref)
	}
	return slices.Concat(all, s.AllOf, s.AnyOf, s.OneOf, tuple(s), slices.Collect(maps.Values(s.Properties)), slices.Collect(maps.Values(s.PatternProperties)),
		slices.Collect(maps.Values(s.DependentSchemas)), schemasIn(slices.Collect(maps.Values(s.Dependencies))...))
}
