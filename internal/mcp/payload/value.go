package payload

import "slices"

// A Value is one piece of data, with all its copies.
type Value struct{ nodes []*node }

// An edit with no text removes its node.
type edit struct{ raw string }

func (e *edit) removes() bool { return e != nil && e.raw == "" }

// Raw returns the value as JSON.
func (v Value) Raw() []byte { return []byte(v.nodes[0].raw) }

// Text returns the content of a string, and false for any other value.
func (v Value) Text() (string, bool) {
	if n := v.nodes[0]; n.isString() {
		return n.text(), true
	}
	return "", false
}

// Number returns a number as it is spelled, and false for any other value.
func (v Value) Number() (string, bool) { return v.nodes[0].raw, v.nodes[0].isNumber() }

// InProse reports whether the value is a word of prose, which has no key.
func (v Value) InProse() bool { return v.nodes[0].parent == nil && !v.IsContainer() }

// IsContainer reports whether the value is an object or a list.
func (v Value) IsContainer() bool { return v.nodes[0].isContainer() }

// IsIdentifier reports whether a key of the value calls it an identifier.
func (v Value) IsIdentifier() bool {
	return slices.ContainsFunc(v.nodes, func(n *node) bool { return NamesIdentifier(n.name()) })
}

// Steps returns the keys and indexes that lead to the value, with "@fromstr" for each string around it.
func (v Value) Steps() (steps []string) {
	for n := v.nodes[0]; n.parent != nil; n = n.parent {
		if n.parent.isObject() {
			steps = append(steps, n.key)
		} else {
			steps = append(steps, n.step())
		}
	}
	slices.Reverse(steps)
	return steps
}

// Is reports whether two values of one payload stand in the same place.
func (v Value) Is(other Value) bool { return v.nodes[0] == other.nodes[0] }

// Nullify puts null in place of every copy, even of a string that holds JSON.
func (v Value) Nullify() {
	v.Replace([]byte("null"))
	for _, n := range v.nodes {
		if n.parent != nil && n.parent.wrapsJSON() {
			n.parent.edit = n.edit
		}
	}
}

// Replace puts a valid JSON value in place of every copy. Prose gets it without quotes.
func (v Value) Replace(raw []byte) {
	if v.nodes[0].isContainer() {
		v.Remove() // another copy may hold the parts outside this container
	}
	e := &edit{string(raw)}
	for _, n := range v.nodes {
		n.edit = e
	}
}

// Remove takes out every copy, with its key. A copy that is a whole text is emptied.
func (v Value) Remove() {
	removal := &edit{}
	seen := func(n *node) bool { return n.edit.removes() && n.origin == nil }
	for _, n := range v.nodes {
		// The parts go too, as a copy of another shape may hold them outside this container.
		n.walk(func(part *node) bool {
			if seen(part) {
				return false
			}
			part.source().edit = removal
			return true
		})
	}
}

// Values returns the strings, numbers, booleans and nulls at or under the
// paths, in order. With no paths it returns all, and an identifier that stands
// in several fields is one value.
func (p *Payload) Values(paths []string) []Value {
	var values []Value
	seen, alike := map[*node]bool{}, map[uint64]int{}
	add := func(n *node) {
		if len(paths) == 0 && (p.inProse || isDistinctive(n)) {
			if i, ok := alike[n.hash]; ok {
				values[i].nodes = append(values[i].nodes, n)
				return
			}
			alike[n.hash] = len(values)
		}
		values = append(values, Value{[]*node{n}})
	}
	for _, target := range p.targets(paths) {
		target.walk(func(n *node) bool {
			switch {
			case n.isContainer():
			case len(paths) == 0 && n.origin == nil:
				add(n)
			case len(paths) > 0 && !seen[n.source()]:
				seen[n.source()] = true
				add(n.source())
			}
			return true
		})
	}
	return values
}

// Fields returns what the paths name, containers too. With no paths it returns
// the members that have no members of their own, since a wrapper's loss would
// take all the rest along.
func (p *Payload) Fields(paths []string) []Value {
	if p.inProse {
		return p.Values(paths)
	}
	var fields []Value
	seen := map[*node]bool{}
	add := func(n *node) {
		n = n.inner().source()
		if !seen[n] {
			seen[n] = true
			fields = append(fields, Value{[]*node{n}})
		}
	}
	var innermost func(n *node) (hasMembers bool)
	innermost = func(n *node) (hasMembers bool) {
		n = n.inner()
		for _, child := range n.children {
			deeper := child.protocol || innermost(child)
			if !deeper && n.isObject() {
				add(child)
			}
			hasMembers = hasMembers || deeper || n.isObject()
		}
		return hasMembers
	}
	for _, target := range p.targets(paths) {
		if len(paths) > 0 {
			add(target)
		} else if target.origin == nil {
			innermost(target)
		}
	}
	return fields
}

// Lists returns the outermost lists that have elements, at or under the paths.
func (p *Payload) Lists(paths []string) (lists []Value) {
	seen := map[*node]bool{}
	for _, target := range p.targets(paths) {
		target.walk(func(n *node) bool {
			isList := n.raw[0] == '[' && len(n.children) > 0
			if isList && !seen[n.source()] && (len(paths) > 0 || n.origin == nil) {
				seen[n.source()] = true
				lists = append(lists, Value{[]*node{n.source()}})
			}
			return !isList
		})
	}
	return lists
}

// targets returns the nodes that the paths name in any copy, or with no paths the roots.
func (p *Payload) targets(paths []string) []*node {
	if len(paths) == 0 {
		return p.roots
	}
	if p.inProse {
		return nil
	}
	var targets []*node
	for _, path := range paths {
		targets = append(targets, follow(slices.Clone(p.roots), path)...)
	}
	return targets
}
