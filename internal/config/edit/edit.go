package edit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

const (
	notALiteral   = "the new text is not one value that can stand there"
	notRestorable = "it is written in a way that could not be put back"
)

// SetValue replaces the value at path with a literal.
func (d *Document) SetValue(path []string, literal string) error {
	parent, i, err := d.findMember(path)
	if err != nil {
		return err
	}
	old := parent.Items[i]
	value, ok := d.format.readValue(literal)
	switch {
	case !ok:
		return d.editError(path, notALiteral)
	case old.alias:
		return d.editError(path, "it is an alias of another value")
	case old.multiline:
		return d.editError(path, "it is written as a block; put it on one line")
	}
	if _, ok := d.format.readValue(old.Literal); !ok {
		return d.editError(path, notRestorable)
	}
	// YAML's null can be written as nothing, with no space after the colon.
	start := old.start
	if old.Literal == "" && literal != "" {
		literal = " " + literal
	} else if literal == "" {
		start = skipSpacesBack(d.text, start)
	}
	return d.commit(path, value, splice(d.text, start, old.end, literal))
}

// KeyLiteral returns the last key of path as it is written, or "" if it isn't.
func (d *Document) KeyLiteral(path []string) string {
	parent, i, err := d.findMember(path)
	if err != nil {
		return ""
	}
	return d.text[parent.spans[i].keyStart:parent.spans[i].keyEnd]
}

// RenameKey writes keyLiteral in place of the last key of path.
func (d *Document) RenameKey(path []string, keyLiteral string) error {
	parent, i, err := d.findMember(path)
	if err != nil {
		return err
	}
	key, _, ok := d.format.readPair(keyLiteral, "0")
	if !ok {
		return d.editError(path, keyLiteral+" is not a key")
	}
	if key != parent.Keys[i] && parent.Get(key) != nil {
		return d.editError(path, keyLiteral+" is there already")
	}
	want, p := parent.cloneValue(), parent.spans[i]
	if old, _, ok := d.format.readPair(d.text[p.keyStart:p.keyEnd], "0"); !ok || old != parent.Keys[i] {
		return d.editError(path, notRestorable)
	}
	want.Keys[i] = key
	return d.commit(path[:len(path)-1], want, splice(d.text, p.keyStart, p.keyEnd, keyLiteral))
}

// Prepend puts items at the start of the array at path, in the array's style.
func (d *Document) Prepend(path []string, literals ...string) error {
	array, err := d.findArray(path)
	if err != nil || len(literals) == 0 {
		return err
	}
	items, entries := make([]*Node, len(literals)), slices.Clone(literals)
	for i, literal := range literals {
		item, ok := d.format.readValue(literal)
		if !ok || literal == "" {
			return d.editError(path, notALiteral)
		}
		items[i] = item
		if !array.body.bracketed {
			entries[i] = "- " + literal
		}
	}
	want := &Node{Kind: Array, Items: append(items, array.Items...)}
	return d.commit(path, want, d.insertFirst(array.body, entries))
}

// DropFirst removes the first n items of the array at path. It undoes Prepend exactly.
func (d *Document) DropFirst(path []string, n int) error {
	array, err := d.findArray(path)
	if err != nil || n == 0 {
		return err
	}
	if n < 0 || n > len(array.Items) {
		return d.editError(path, fmt.Sprintf("it has %d items, not %d", len(array.Items), n))
	}
	want := array.cloneValue()
	want.Items = want.Items[n:]
	return d.commit(path, want, d.without(path, array, array.spans[:n]))
}

// InsertAfter adds a member to an object, in the object's style: after the
// member afterKey, or first if that is "". It quotes key where needed. If
// afterKey is written elsewhere (a TOML sub-table, a YAML merge), the new
// member goes first.
func (d *Document) InsertAfter(object []string, afterKey, key, literal string) error {
	parent, err := d.find(object)
	if err != nil {
		return err
	}
	value, ok := d.format.readValue(literal)
	switch {
	case parent.Kind != Object:
		return d.editError(object, "it is not an object")
	case !ok || literal == "":
		return d.editError(object, notALiteral)
	case parent.Get(key) != nil:
		return d.editError(object, Quote(key)+" is there already")
	case afterKey != "" && parent.Get(afterKey) == nil:
		return d.editError(object, "it has no "+Quote(afterKey))
	}
	colon, _ := d.separators(parent.body)
	want, entry := parent.cloneValue(), d.format.writeKey(key)+colon+literal
	want.addMember(key, value, nil)

	var first *span
	for i, p := range parent.spans {
		if p == nil || d.format == TOML && parent.Items[i].multiline {
			continue
		}
		if afterKey != "" && parent.Keys[i] == afterKey {
			return d.commit(object, want, d.insertAfter(p, d.keyPrefix(p)+entry))
		}
		first = cmp.Or(first, p)
	}
	switch {
	case parent.body != nil:
		return d.commit(object, want, d.insertFirst(parent.body, []string{entry}))
	case first != nil:
		return d.commit(object, want, d.insertBefore(first, d.keyPrefix(first)+entry))
	}
	return d.editError(object, "the table has no header or keys of its own")
}

// keyPrefix returns the leading parts of a dotted TOML key.
func (d *Document) keyPrefix(p *span) string { return d.text[p.start:p.keyStart] }

// Remove deletes the member at path, and keeps the comments around it. It
// undoes InsertAfter exactly.
func (d *Document) Remove(path []string) error {
	parent, i, err := d.findMember(path)
	if err != nil {
		return err
	}
	want, object := parent.cloneValue(), path[:len(path)-1]
	want.Keys, want.Items = slices.Delete(want.Keys, i, i+1), slices.Delete(want.Items, i, i+1)
	places := d.spansOf(parent, i)
	slices.SortFunc(places, func(a, b *span) int { return a.start - b.start })
	return d.commit(object, want, d.without(object, parent, places))
}

// spansOf returns all the text of a member, which for a TOML table is scattered.
func (d *Document) spansOf(parent *Node, i int) []*span {
	var places []*span
	if p := parent.spans[i]; p.body != nil {
		places = append(places, p)
	}
	if value := parent.Items[i]; d.format == TOML && value.multiline {
		for j := range value.Items {
			places = append(places, d.spansOf(value, j)...)
		}
	}
	return places
}

// without returns the text with the given spans, which are in order, removed from the node n at path.
func (d *Document) without(path []string, n *Node, places []*span) string {
	text := d.text
	for _, p := range slices.Backward(places) {
		text = d.cut(text, p)
	}
	if d.format != YAML || !n.multiline || len(places) < len(n.body.spans) {
		return text
	}
	// A YAML block with nothing left in it would read as null.
	parent, i, err := d.findMember(path)
	if err != nil {
		return text
	}
	empty := d.Map()
	if n.Kind == Array {
		empty = d.List()
	}
	at := min(skipUntil(text, parent.spans[i].keyEnd, ":")+1, len(text))
	return splice(text, at, at, " "+empty)
}

// commit accepts text as the new content if it parses to the old document with want at path.
func (d *Document) commit(path []string, want *Node, text string) error {
	root, err := d.format.read(text)
	if err != nil || !equalValues(d.root.with(path, want), root) {
		return d.editError(path, "as it is written, the edit would change more than was meant")
	}
	d.text, d.root = text, root
	return nil
}

// find returns the collection or scalar at path, if it is written there and only once.
func (d *Document) find(path []string) (*Node, error) {
	if len(path) == 0 {
		return d.root, nil
	}
	parent, i, err := d.findMember(path)
	if err != nil {
		return nil, err
	}
	if parent.Items[i].alias {
		return nil, d.editError(path, "it is an alias of another value")
	}
	return parent.Items[i], nil
}

func (d *Document) findMember(path []string) (parent *Node, i int, err error) {
	if len(path) == 0 {
		return nil, 0, d.editError(path, "it has no key")
	}
	key := path[len(path)-1]
	if parent, err = d.find(path[:len(path)-1]); err != nil {
		return nil, 0, err
	}
	i = slices.Index(parent.Keys, key)
	switch {
	case i < 0:
		return nil, 0, d.editError(path, "there is no such key")
	case slices.Contains(parent.Keys[i+1:], key):
		return nil, 0, d.editError(path, "the key is there twice; remove one")
	case parent.spans[i] == nil:
		return nil, 0, d.editError(path, "it is merged in from another mapping")
	}
	return parent, i, nil
}

func (d *Document) findArray(path []string) (*Node, error) {
	n, err := d.find(path)
	if err == nil && (n.Kind != Array || n.body == nil) {
		return nil, d.editError(path, "it is not a list of values")
	}
	return n, err
}

// editError returns an error with the line of the deepest part of path that exists.
func (d *Document) editError(path []string, reason string) error {
	n := d.root
	for _, key := range path {
		if n.Get(key) == nil {
			break
		}
		n = n.Get(key)
	}
	return fmt.Errorf("%s:%d: can't edit %s: %s", d.name, n.Line, cmp.Or(strings.Join(path, "."), "the top level"), reason)
}
