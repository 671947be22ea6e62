package edit

import (
	"slices"
	"strings"
)

// AppendObject adds an object of strings, given as pairs of a key and a text, to the list under a
// top-level key. It creates the list if that is missing or null. If appending would change the content
// of a YAML block scalar, the object is inserted first instead.
func (d *Document) AppendObject(key string, keysAndTexts ...string) error {
	item, literals := &Node{Kind: Object}, []string{}
	for pair := range slices.Chunk(keysAndTexts, 2) {
		item.addMember(pair[0], &Node{Kind: String, Text: pair[1]}, nil)
		literals = append(literals, pair[0], Quote(pair[1]))
	}
	path, inline, block := []string{key}, d.Map(literals...), d.blockItem(item)
	want := &Node{Kind: Array, Items: []*Node{item}}
	switch list := d.root.Get(key); {
	case list == nil:
		return d.addList(key, want, inline, block)
	case d.format == YAML && isNull(list) && d.root.multiline:
		if _, err := d.find(path); err != nil {
			return err
		}
		indent := indentStep(indentation(d.text, list.start))
		text := insertBelow(d.text, list.end, indent, block)
		return d.commit(path, want, splice(text, skipSpacesBack(text, list.start), list.end, ""))
	case isNull(list):
		return d.SetValue(path, d.List(inline))
	}

	list, err := d.findArray(path)
	if err != nil {
		return err
	}
	if len(list.Items) == 0 {
		return d.Prepend(path, inline)
	}
	last := list.body.spans[len(list.body.spans)-1]
	want.Items = append(slices.Clone(list.Items), item)
	if list.body.bracketed {
		return d.commit(path, want, d.insertAfter(last, inline))
	}
	indent := indentation(d.text, last.start)
	if d.commit(path, want, insertBelow(d.text, d.endOfComments(last.end, indent), indent, block)) == nil {
		return nil
	}
	want.Items = append([]*Node{item}, list.Items...)
	return d.commit(path, want, d.insertFirst(list.body, block))
}

func (d *Document) addList(key string, list *Node, inline string, block []string) error {
	root, last, indent := d.root, "", ""
	if len(root.Keys) > 0 {
		last = root.Keys[len(root.Keys)-1]
	}
	isBlank := isNull(root) && root.Literal == ""
	isBlockMapping := root.Kind == Object && root.multiline
	if d.format != YAML || !isBlank && !isBlockMapping {
		return d.InsertAfter(nil, last, key, d.List(inline))
	}
	want := &Node{Kind: Object, Keys: slices.Clone(root.Keys), Items: slices.Clone(root.Items)}
	want.addMember(key, list, nil)
	if last != "" {
		indent = indentation(d.text, root.body.spans[0].start)
	}
	lines := []string{strings.TrimSpace(d.member(key, ""))}
	for _, line := range block {
		lines = append(lines, "  "+line)
	}

	end := newline(d.text, len(d.text))
	text := d.text
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += end
	}
	err := d.commit(nil, want, text+indent+strings.Join(lines, end+indent)+end)
	if err != nil && last != "" {
		return d.commit(nil, want, d.insertFirst(root.body, lines))
	}
	return err
}

// endOfComments skips the comment lines below i that are indented past indent, and so belong to the
// item above.
func (d *Document) endOfComments(i int, indent string) int {
	for {
		next := nextLineStart(d.text, i)
		if start := skipSpaces(d.text, next); start-next <= len(indent) || byteAt(d.text, start) != '#' {
			return i
		}
		i = lineEnd(d.text, next)
	}
}

// blockItem returns the lines of an object of strings as an item of a YAML block list.
func (d *Document) blockItem(item *Node) (lines []string) {
	lead := "- "
	for i, key := range item.Keys {
		literal, below := d.blockString(item.Items[i].Text)
		lines = append(lines, lead+d.member(key, literal))
		for _, line := range below {
			lines = append(lines, "    "+line)
		}
		lead = "  "
	}
	return lines
}

// blockString picks the plainest YAML style that reads back as text.
func (d *Document) blockString(text string) (literal string, below []string) {
	literal = text
	if strings.Contains(text, "\n") {
		literal, below = "|-", strings.Split(text, "\n")
	}
	root, err := YAML.read(strings.Join(append([]string{"key: " + literal}, below...), "\n  "))
	if value := root.Get("key"); err != nil || value == nil || value.Kind != String || value.Text != text {
		return Quote(text), nil
	}
	return literal, below
}

func isNull(n *Node) bool {
	return n.Kind == Other && slices.Contains([]string{"", "~", "null"}, strings.ToLower(n.Text))
}
