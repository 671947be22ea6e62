package schema

import (
	"maps"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// rules are the schemas that one value must fit, all at once.
type rules []*jsonschema.Schema

// expand adds what the schemas refer to, and the chosen branch of each anyOf and oneOf.
func (r rules) expand(choose func(branches []*jsonschema.Schema) *jsonschema.Schema) (all rules) {
	var add func(s *jsonschema.Schema)
	add = func(s *jsonschema.Schema) {
		if s == nil || slices.Contains(all, s) {
			return
		}
		all = append(all, s)
		add(s.Ref)
		add(s.RecursiveRef)
		if s.DynamicRef != nil {
			add(s.DynamicRef.Ref)
		}
		for _, part := range s.AllOf {
			add(part)
		}
		for _, branches := range [][]*jsonschema.Schema{s.AnyOf, s.OneOf} {
			if len(branches) > 0 {
				add(choose(branches))
			}
		}
		if s.Then != nil && choose(schemasIn(s.If, s.Else)) == s.If {
			add(s.If)
			add(s.Then)
		} else {
			add(s.Else)
		}
	}
	for _, s := range r {
		add(s)
	}
	return all
}

// schemasIn keeps those of the library's untyped fields that hold a schema.
func schemasIn(fields ...any) (schemas rules) {
	for _, field := range fields {
		if s, ok := field.(*jsonschema.Schema); ok && s != nil {
			schemas = append(schemas, s)
		}
	}
	return schemas
}

func (r rules) allow(value any) bool {
	return !slices.ContainsFunc(r, func(s *jsonschema.Schema) bool { return validate(s, value) != nil })
}

func (r rules) required() (names []string) {
	for _, s := range r {
		names = append(names, s.Required...)
	}
	return names
}

// names lists the members that the schemas mention, the required ones first.
func (r rules) names() []string {
	mentioned := r.required()
	for _, s := range r {
		mentioned = append(mentioned, slices.Sorted(maps.Keys(s.Properties))...)
	}
	return distinct(mentioned)
}

func distinct(all []string) (names []string) {
	seen := map[string]bool{}
	for _, name := range all {
		if !seen[name] {
			seen[name], names = true, append(names, name)
		}
	}
	return names
}

func (r rules) member(name string) (found rules) {
	for _, s := range r {
		own := schemasIn(s.Properties[name])
		for pattern, schema := range s.PatternProperties {
			if pattern.MatchString(name) {
				own = append(own, schema)
			}
		}
		if own == nil {
			own = schemasIn(s.AdditionalProperties)
		}
		slices.SortFunc(own, func(a, b *jsonschema.Schema) int { return strings.Compare(a.Location, b.Location) })
		found = append(found, own...)
	}
	return found
}

func (r rules) element(index int) (found rules) {
	for _, s := range r {
		if prefix := tuple(s); index < len(prefix) {
			found = append(found, prefix[index])
		} else {
			found = append(found, schemasIn(s.Items, s.Items2020, s.AdditionalItems)...)
		}
		if s.Contains != nil && (index == 0 || s.MinContains != nil && index < *s.MinContains) {
			found = append(found, s.Contains)
		}
	}
	return found
}

func tuple(s *jsonschema.Schema) []*jsonschema.Schema {
	if items, ok := s.Items.([]*jsonschema.Schema); ok {
		return items
	}
	return s.PrefixItems
}

// bounds returns the tightest of the limits that pick finds in the schemas.
func (r rules) bounds(pick func(*jsonschema.Schema) (least, most *int)) (least, most int) {
	most = maxSize
	for _, s := range r {
		low, high := pick(s)
		if low != nil {
			least = max(least, *low)
		}
		if high != nil {
			most = min(most, *high)
		}
	}
	return min(least, most), most
}

// typeName returns a type that all the schemas allow, null last, or "" if they don't say.
func (r rules) typeName() string {
	types, typed := []string{"object", "array", "string", "number", "integer", "boolean", "null"}, false
	implied := ""
	for _, s := range r {
		switch {
		case s.Types != nil:
			allowed := s.Types.ToStrings()
			typed, types = true, slices.DeleteFunc(types, func(t string) bool {
				return !slices.Contains(allowed, t) && (t != "integer" || !slices.Contains(allowed, "number"))
			})
		case s.Properties != nil || s.Required != nil:
			implied = "object"
		case s.Items != nil || s.Items2020 != nil || s.PrefixItems != nil:
			implied = "array"
		case s.Minimum != nil || s.Maximum != nil:
			implied = "number"
		}
	}
	if typed && len(types) > 0 {
		return types[0]
	}
	return implied
}
