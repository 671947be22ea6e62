package config

// A sketch records what the readers ask of a value. Schema runs them over nodes
// that carry one, so a key that is read is a key of the schema. Such nodes
// count as rejected, which makes the readers skip their checks.
type sketch struct {
	help            string
	accepted        *schema
	item            *sketch            // of a list
	keys            map[string]*sketch // of a mapping with fixed keys
	anyKey          *sketch            // of a mapping with the user's keys
	required, oneOf []string
}

// accepts gives the schema a form that n may have, and reports whether that is
// all there is to do. The first call wins, being the most specific reader's.
func (n node) accepts(form schema) bool {
	if n.sketch != nil && n.sketch.accepted == nil {
		n.sketch.accepted = new(form)
	}
	return n.sketch != nil
}

// requires tells the schema of keys that must all be given. The reader still checks them.
func (n node) requires(keys ...string) {
	if n.sketch != nil {
		n.sketch.required = keys
	}
}

// requiresOne tells the schema of keys of which exactly one must be given.
func (n node) requiresOne(keys ...string) {
	if n.sketch != nil {
		n.sketch.oneOf = keys
	}
}

func (s *sketch) node() node { return node{shape: rejected, report: &report{}, sketch: s} }

func (n node) sketchItem() node {
	n.sketch.item = &sketch{}
	return n.sketch.item.node()
}

func (n node) sketchEntry() entry {
	n.sketch.anyKey = &sketch{}
	return entry{node{shape: scalar, value: "name", report: n.report}, n.sketch.anyKey.node()}
}

func (n node) sketchFields(fields []field) {
	n.sketch.keys = map[string]*sketch{}
	for _, f := range fields {
		n.sketch.keys[f.key] = &sketch{help: f.help}
		f.read(n.sketch.keys[f.key].node())
	}
}

func (s *sketch) schema() *schema {
	var forms []*schema
	if s.accepted != nil {
		forms = append(forms, s.accepted)
	}
	if s.anyKey != nil {
		forms = append(forms, &schema{Type: types{"object"}, Others: s.anyKey.schema()})
	}
	if s.keys != nil {
		forms = append(forms, s.object())
	}
	if s.item != nil {
		// One block could stand for a list too, but an editor helps more when it has one form to follow.
		if s.item.keys == nil {
			forms = append(forms, s.item.schema())
		}
		forms = append(forms, &schema{Type: types{"array"}, Items: s.item.schema()})
	}
	whole := schema{AnyOf: forms}
	if len(forms) == 1 {
		whole = *forms[0]
	}
	whole.Description = s.help
	return &whole
}

func (s *sketch) object() *schema {
	object := closedObject()
	object.Required = s.required
	for key, value := range s.keys {
		object.Properties[key] = value.schema()
	}
	for _, key := range s.oneOf {
		object.OneOf = append(object.OneOf, &schema{Required: []string{key}})
	}
	return object
}
