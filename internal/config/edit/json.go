package edit

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tailscale/hujson"
)

func readJSON(s source) (*Node, error) {
	if err := checkSize(s, JSON); err != nil {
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
			p := &span{start: m.Name.StartOffset, end: m.Value.EndOffset, keyStart: m.Name.StartOffset, keyEnd: m.Name.EndOffset}
			n.addMember(jsonNode(s, m.Name).Text, jsonNode(s, m.Value), n.body.add(p))
		}
	case *hujson.Array:
		n.Kind, n.body = Array, &body{bracketed: true, start: n.start + 1, end: n.end - 1}
		for _, item := range value.Elements {
			n.addItem(jsonNode(s, item), n.body.add(&span{start: item.StartOffset, end: item.EndOffset}))
		}
	case hujson.Literal:
		n.Kind, n.Text = Other, n.Literal
		if value.Kind() == '"' {
			n.Kind, n.Text = String, n.Literal[1:len(n.Literal)-1]
			if strings.Contains(n.Text, `\`) {
				n.Text = value.String()
			}
		}
	}
	return n
}
