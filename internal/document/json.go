package document

import (
	"errors"
	"fmt"

	"github.com/tailscale/hujson"
)

func readJSON(s source) (*Node, error) {
	if err := checkDepth(s, JSON); err != nil {
		return nil, err
	}
	// The line end closes a comment on the last line.
	value, err := hujson.Parse([]byte(s.text + "\n"))
	if err != nil {
		var line int
		if _, unlocated := fmt.Sscanf(err.Error(), "hujson: line %d", &line); unlocated != nil {
			return nil, err
		}
		return nil, syntaxError(min(line, len(s.lineStarts)), JSON, errors.Unwrap(err).Error())
	}
	return jsonNode(s, value), nil
}

func jsonNode(s source, v hujson.Value) *Node {
	n := s.locate(&Node{}, v.StartOffset, v.EndOffset)
	switch value := v.Value.(type) {
	case *hujson.Object:
		n.Kind, n.body = Object, &body{bracketed: true, start: n.start + 1, end: n.end - 1}
		for _, m := range value.Members {
			p := &place{start: m.Name.StartOffset, end: m.Value.EndOffset, keyStart: m.Name.StartOffset, keyEnd: m.Name.EndOffset}
			n.addMember(jsonNode(s, m.Name).Text, jsonNode(s, m.Value), n.body.add(p))
		}
	case *hujson.Array:
		n.Kind, n.body = Array, &body{bracketed: true, start: n.start + 1, end: n.end - 1}
		for _, item := range value.Elements {
			n.addItem(jsonNode(s, item), n.body.add(&place{start: item.StartOffset, end: item.EndOffset}))
		}
	case hujson.Literal:
		n.Kind, n.Text = Other, n.Literal
		if value.Kind() == '"' {
			n.Kind, n.Text = String, value.String()
		}
	}
	return n
}

// checkDepth refuses JSON or TOML that would overflow a parser's stack.
func checkDepth(s source, f Format) error {
	depth, dots := 0, 0
	for i := f.skipTrivia(s.text, 0); i < len(s.text); {
		next := i + 1
		switch s.text[i] {
		case '"', '\'':
			next = skipQuoted(s.text, i, s.text[i:next])
			if f == TOML {
				next = skipTOMLString(s.text, i)
			}
		case '[', '{':
			depth++
		case ']', '}':
			depth, dots = depth-1, 0
		case '.': // each part of a TOML key is a level too
			dots++
		case ',', '=':
			dots = 0
		}
		if depth+dots > maxDepth {
			return tooDeep(s.line(i))
		}
		i = f.skipTrivia(s.text, next)
	}
	return nil
}
