package config

// A schemaRecorder records which keys and forms the readers accept for a value. Schema runs the
// readers over nodes that carry one, so every key that is read appears in the schema. Such nodes count
// as rejected, which makes the readers skip their checks.
type schemaRecorder struct {
	help            string
	accepted        *schema
	item            *schemaRecorder            // of a list
	keys            map[string]*schemaRecorder // of a mapping with fixed keys
	anyKey          *schemaRecorder            // of a mapping with the user's keys
	required, oneOf []string
}

// accepts records a form that n may have, and reports whether the schema is being recorded, in which
// case the reader may stop. The first call wins, since it comes from the most specific reader.
func (n node) accepts(form schema) bool {
	if n.recorder != nil && n.recorder.accepted == nil {
		n.recorder.accepted = new(form)
	}
	return n.recorder != nil
}

// requires records in the schema that all of the keys must be given. The reader must still check them.
func (n node) requires(keys ...string) {
	if n.recorder != nil {
		n.recorder.required = keys
	}
}

// requiresOne records in the schema that exactly one of the keys must be given.
func (n node) requiresOne(keys ...string) {
	if n.recorder != nil {
		n.recorder.oneOf = keys
	}
}

func (s *schemaRecorder) node() node { return node{shape: rejected, report: &report{}, recorder: s} }

func (n node) recordItem() node {
	n.recorder.item = &schemaRecorder{}
	return n.recorder.item.node()
}

func (n node) recordEntry() entry {
	n.recorder.anyKey = &schemaRecorder{}
	return entry{node{shape: scalar, value: "name", report: n.report}, n.recorder.anyKey.node()}
}

func (n node) recordFields(fields []field) {
	n.recorder.keys = map[string]*schemaRecorder{}
	for _, f := range fields {
		n.recorder.keys[f.key] = &schemaRecorder{help: f.help}
		f.read(n.recorder.keys[f.key].node())
	}
}

func (s *schemaRecorder) schema() *schema {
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
		// A single mapping is also accepted in place of a list, but editors complete better when the
		// schema has one form.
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

func (s *schemaRecorder) object() *schema {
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
