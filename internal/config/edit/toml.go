package edit

import (
	"errors"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// A tomlReader finds where values are written, which go-toml doesn't tell for
// arrays. It only sees text that go-toml has accepted.
type tomlReader struct {
	source
	at int
}

type tomlKey struct {
	name       string
	start, end int
}

func readTOML(s source) (*Node, error) {
	if err := checkSize(s, TOML); err != nil {
		return nil, err
	}
	if err := toml.Unmarshal([]byte(s.text), new(map[string]any)); err != nil {
		line := 1
		if located, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ = located.Position()
		}
		return nil, syntaxError(line, TOML, strings.TrimPrefix(err.Error(), "toml: "))
	}
	r := &tomlReader{source: s}
	root := &Node{Kind: Object, Line: 1, multiline: true, body: &body{}}
	for table := root; r.peek() != 0; {
		if r.peek() == '[' {
			table = r.header(root)
		} else {
			r.member(table)
		}
	}
	return root, nil
}

// peek moves to the next token and returns its first byte.
func (r *tomlReader) peek() byte {
	r.at = TOML.skipTrivia(r.text, r.at)
	return byteAt(r.text, r.at)
}

// header reads [a.b] or [[a.b]], and returns the table that it opens.
func (r *tomlReader) header(root *Node) *Node {
	start := r.at
	r.at = skipAny(r.text, start, "[")
	brackets := r.at - start
	parent, key := r.key(root)
	r.at += brackets
	// A header is a line to itself, in a body of its own.
	p := new(body).add(&span{start: start, end: r.at, keyStart: key.start, keyEnd: key.end})
	table := r.table(parent, key)
	if table.Kind == Object {
		parent.spans[parent.find(key.name)] = p
	}
	if brackets == 2 {
		array := table
		array.Kind, table = Array, &Node{Kind: Object, multiline: true}
		array.addItem(table, p)
	}
	table.Line, table.body = r.line(start), &body{start: r.at}
	return table
}

// table returns parent's table of that name, and creates it if it is missing.
func (r *tomlReader) table(parent *Node, key tomlKey) *Node {
	table := parent.Get(key.name)
	if table == nil {
		table = &Node{Kind: Object, Line: r.line(key.start), multiline: true}
		parent.addMember(key.name, table, &span{keyStart: key.start, keyEnd: key.end})
	}
	return table
}

// key reads a dotted key, and returns its last part and the table that holds it.
func (r *tomlReader) key(table *Node) (*Node, tomlKey) {
	for {
		var key tomlKey
		if c := r.peek(); c == '"' || c == '\'' {
			key.start, key.end = r.at, skipTOMLString(r.text, r.at)
			key.name = tomlString(r.text[key.start:key.end])
		} else {
			key.start, key.end = r.at, skipUntil(r.text, r.at, " \t.=]")
			key.name = r.text[key.start:key.end]
		}
		r.at = key.end
		if r.peek() != '.' {
			return table, key
		}
		r.at++
		table = r.table(table, key)
		if table.Kind == Array {
			table = table.Items[len(table.Items)-1]
		}
	}
}

func (r *tomlReader) member(table *Node) {
	start := r.at
	parent, key := r.key(table)
	r.at++ // the equals sign
	value := r.value()
	parent.addMember(key.name, value, table.body.add(&span{start: start, end: value.end, keyStart: key.start, keyEnd: key.end}))
}

func (r *tomlReader) value() *Node {
	first := r.peek()
	n, start := &Node{}, r.at
	switch first {
	case '[', '{':
		if first == '[' {
			n.Kind = Array
		}
		r.at++
		r.contents(n)
	case '"', '\'':
		r.at = skipTOMLString(r.text, start)
		n.Kind, n.Text = String, tomlString(r.text[start:r.at])
	default:
		r.at = skipSpacesBack(r.text, skipUntil(r.text, start, ",]}#\r\n"))
		n.Kind, n.Text = Other, r.text[start:r.at]
	}
	return r.locate(n, start, r.at)
}

// contents reads an array or an inline table, up to and with its closing bracket.
func (r *tomlReader) contents(n *Node) {
	n.body = &body{bracketed: true, start: r.at}
	for c := r.peek(); c != ']' && c != '}'; c = r.peek() {
		switch {
		case c == ',':
			r.at++
		case n.Kind == Object:
			r.member(n)
		default:
			item := r.value()
			n.addItem(item, n.body.add(&span{start: item.start, end: item.end}))
		}
	}
	n.body.end = r.at
	r.at++
}

func skipTOMLString(text string, i int) int {
	quote := text[i : i+1]
	if triple := quote + quote + quote; strings.HasPrefix(text[i:], triple) {
		// The content may itself end in quotes.
		return skipAny(text, skipQuoted(text, i, triple), quote)
	}
	return skipQuoted(text, i, quote)
}

func tomlString(literal string) string {
	var holder struct{ V string }
	_ = toml.Unmarshal([]byte("V = "+literal), &holder) // accepted already, as part of the file
	return holder.V
}
