package edit

import (
	"errors"
	"io"
	"sort"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
)

const (
	yamlBreaks = "\r\n\u0085\u2028\u2029"
	yamlSpaces = " \t" + yamlBreaks
)

// A yamlReader finds where values end, as yaml.v3 only tells where they start.
type yamlReader struct {
	source
	anchors map[*yaml.Node]anchored
	// values counts each alias at its expanded size, since a small file can expand to an enormous
	// tree.
	values int
	// The last position looked up. Values come in order, so it mostly moves forward.
	row, column, offset int
}

type anchored struct {
	*Node
	values int
}

func readYAML(s source) (*Node, error) {
	decoder := yaml.NewDecoder(strings.NewReader(s.text))
	var first, second yaml.Node
	if err := decoder.Decode(&first); errors.Is(err, io.EOF) {
		return &Node{Kind: Object, Line: 1, multiline: true, body: &body{}}, nil
	} else if err != nil {
		return nil, yamlError(s, err)
	}
	if err := decoder.Decode(&second); err == nil {
		return nil, syntaxError(second.Line, YAML, "a second document starts here, and a config file has one")
	} else if !errors.Is(err, io.EOF) {
		return nil, yamlError(s, err)
	}
	r := &yamlReader{source: s, anchors: map[*yaml.Node]anchored{}, row: 1, column: 1}
	return r.node(first.Content[0], 0)
}

func yamlError(s source, err error) error {
	line, reason := LocateYAMLError(s.text, err, func(start string) error { return yaml.Unmarshal([]byte(start), new(yaml.Node)) })
	if strings.HasPrefix(reason, "exceeded max depth") {
		return tooDeep(line)
	}
	return syntaxError(line, YAML, reason)
}

// LocateYAMLError finds the first line such that the text up to it fails with err. The line in
// yaml.v3's message is often that of the enclosing block, or missing.
func LocateYAMLError(text string, err error, decode func(string) error) (line int, reason string) {
	starts := newSource(text).lineStarts
	line = 1 + sort.Search(len(starts)-1, func(i int) bool {
		failure := decode(text[:starts[i+1]])
		return failure != nil && failure.Error() == err.Error()
	})
	reason = strings.TrimPrefix(err.Error(), "yaml: ")
	if strings.HasPrefix(reason, "line ") {
		_, reason, _ = strings.Cut(reason, ": ")
	}
	return line, reason
}

// startOf turns y's line and column, counted as yaml.v3 does, into an offset.
func (r *yamlReader) startOf(y *yaml.Node) int {
	if y.Line < r.row || y.Line == r.row && y.Column < r.column {
		r.row, r.column, r.offset = 1, 1, 0
	}
	for r.offset < len(r.text) && (r.row < y.Line || r.row == y.Line && r.column < y.Column) {
		c, size := utf8.DecodeRuneInString(r.text[r.offset:])
		if strings.HasPrefix(r.text[r.offset:], "\r\n") {
			size = 2
		}
		r.column, r.offset = r.column+1, r.offset+size
		if strings.ContainsRune(yamlBreaks, c) {
			r.row, r.column = r.row+1, 1
		}
	}
	return r.offset
}

func (r *yamlReader) node(y *yaml.Node, depth int) (*Node, error) {
	start := r.startOf(y)
	before := r.values
	r.values++
	if depth > MaxDepth {
		return nil, tooDeep(y.Line)
	}
	n, end := &Node{}, r.skipProperties(y, start)
	switch y.Kind {
	case yaml.AliasNode:
		target := r.anchors[y.Alias]
		if target.Node == nil {
			return nil, syntaxError(y.Line, YAML, "*"+y.Value+" is used inside the value that it stands for")
		}
		n = &Node{Kind: target.Kind, Text: target.Text, Keys: target.Keys, Items: target.Items, index: target.index, alias: true}
		r.values += target.values - 1
		end = min(start+1+len(y.Value), len(r.text))
	case yaml.ScalarNode:
		n.Kind, n.Text, n.multiline = Other, y.Value, y.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0
		if y.ShortTag() == "!!str" {
			n.Kind = String
		}
		end = r.scalarEnd(y, end)
	default:
		var err error
		if end, err = r.collection(n, y, YAML.skipTrivia(r.text, end), depth); err != nil {
			return nil, err
		}
	}
	if r.values > YAML.maxValues() {
		return nil, YAML.tooMany(y.Line)
	}
	if y.Anchor != "" {
		r.anchors[y] = anchored{n, r.values - before}
	}
	return r.locate(n, start, max(start, end)), nil
}

// skipProperties passes over y's anchor and tag.
func (r *yamlReader) skipProperties(y *yaml.Node, i int) int {
	anchored, tagged := y.Anchor != "", y.Style&yaml.TaggedStyle != 0
	for anchored || tagged {
		switch next := YAML.skipTrivia(r.text, i); {
		case anchored && byteAt(r.text, next) == '&':
			i, anchored = min(next+1+len(y.Anchor), len(r.text)), false
		case tagged && byteAt(r.text, next) == '!':
			i, tagged = skipUntil(r.text, next, yamlSpaces), false
		default:
			return i
		}
	}
	return i
}

func (r *yamlReader) scalarEnd(y *yaml.Node, i int) int {
	start := YAML.skipTrivia(r.text, i)
	switch {
	case y.Style&yaml.DoubleQuotedStyle != 0:
		return skipQuoted(r.text, start, `"`)
	case y.Style&yaml.SingleQuotedStyle != 0:
		// A doubled quote looks like two strings side by side.
		for i = start; byteAt(r.text, i) == '\''; {
			i = skipQuoted(r.text, i, "'")
		}
		return i
	case y.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		i = skipUntil(r.text, start, yamlBreaks)
	case y.Value != "":
		i = start
	}
	// These styles have no escapes, so only white space differs from the value.
	for word := range strings.FieldsFuncSeq(y.Value, func(c rune) bool { return strings.ContainsRune(yamlSpaces, c) }) {
		i = min(skipAny(r.text, i, yamlSpaces)+len(word), len(r.text))
	}
	return i
}

// collection fills n from the mapping or sequence at start, and returns its end.
func (r *yamlReader) collection(n *Node, y *yaml.Node, start, depth int) (int, error) {
	opener := byteAt(r.text, start)
	bracketed := y.Style&yaml.FlowStyle != 0 && (opener == '{' || opener == '[' && y.Kind == yaml.SequenceNode)
	n.body, n.multiline = &body{bracketed: bracketed, start: start}, !bracketed
	if bracketed {
		n.body.start++
	}
	if y.Kind == yaml.SequenceNode {
		n.Kind = Array
	}
	end := n.body.start
	var key *Node
	var merged []*Node
	for i, content := range y.Content {
		child, err := r.node(content, depth+1)
		if err != nil {
			return 0, err
		}
		switch {
		case n.Kind == Array:
			p := &span{start: child.start, end: child.end}
			if !bracketed {
				p.start = min(YAML.skipTrivia(r.text, end), child.start) // the dash
			}
			n.addItem(child, n.body.add(p))
		case i%2 == 0:
			key = child
		default:
			if child.Literal == "" {
				r.placeAfterColon(child, key)
			}
			p := n.body.add(&span{start: key.start, end: max(key.end, child.end), keyStart: key.start, keyEnd: key.end})
			if y.Content[i-1].ShortTag() == "!!merge" {
				merged = append(merged, child)
			} else {
				n.addMember(key.Text, child, p)
			}
		}
		end = child.end
	}
	inherit(n, merged)
	if bracketed {
		n.body.end = YAML.skipCommentsAnd(r.text, end, yamlSpaces+",:")
		end = min(n.body.end+1, len(r.text))
	}
	return end, nil
}

// placeAfterColon locates a value that is left out, which yaml.v3 may put at the next token.
func (r *yamlReader) placeAfterColon(value, key *Node) {
	at := key.end
	if colon := skipSpaces(r.text, at); byteAt(r.text, colon) == ':' {
		at = colon + 1
	}
	r.locate(value, at, at)
}

// inherit gives n the members of the merged mappings that it lacks.
func inherit(n *Node, merged []*Node) {
	for _, from := range merged {
		mappings := []*Node{from}
		if from.Kind == Array {
			mappings = from.Items
		}
		for _, mapping := range mappings {
			for i, key := range mapping.Keys {
				if n.Get(key) == nil {
					n.addMember(key, mapping.Items[i], nil)
				}
			}
		}
	}
}
