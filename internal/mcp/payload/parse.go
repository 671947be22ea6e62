package payload

import (
	"hash/maphash"

	"github.com/toolfault/toolfault/internal/rawjson"
)

// maxLayers bounds JSON inside strings inside JSON, since each layer is read anew.
const maxLayers = 4

// A parser builds a tree in one pass. gjson would scan each level again for
// every level above it.
type parser struct {
	rawjson.Cursor
	// layer counts the strings around the text.
	layer int
	seed  maphash.Seed
}

func newParser(text string, layer int, seed maphash.Seed) *parser {
	return &parser{Cursor: rawjson.Cursor{Text: text}, layer: layer, seed: seed}
}

// whole parses a text that is one object or array, or returns nil.
func (p *parser) whole() *node {
	if c := p.Peek(); c != '{' && c != '[' {
		return nil
	}
	n := p.value(0)
	if p.Peek() != 0 || p.At < len(p.Text) {
		return nil
	}
	return n
}

// value returns nil for anything but JSON, and leaves the cursor where it went wrong.
func (p *parser) value(depth int) *node {
	first := p.Peek()
	n := &node{start: p.At, keyStart: p.At}
	if first == '{' || first == '[' {
		if depth >= rawjson.MaxDepth || !p.members(n, depth) {
			return nil
		}
		n.raw = p.Text[n.start:p.At]
		n.markProtocol()
		return n
	}
	n.raw = p.Scalar()
	if n.raw == "" {
		return nil
	}
	switch {
	case n.isNumber():
		n.hash = maphash.String(p.seed, canonicalNumber(n.raw))
	case n.isString():
		text := n.text()
		n.hash = ^maphash.String(p.seed, text)
		if p.layer < maxLayers {
			if inner := newParser(text, p.layer+1, p.seed).whole(); inner != nil {
				inner.parent, n.children, n.hash = n, []*node{inner}, inner.hash
			}
		}
	default:
		n.hash = maphash.String(p.seed, n.raw)
	}
	return n
}

func (p *parser) members(n *node, depth int) bool {
	object, closer := p.Peek() == '{', byte(']')
	if object {
		closer = '}'
	}
	p.At++
	n.hash = uint64(closer)
	for !p.Take(closer) {
		if len(n.children) > 0 && !p.Take(',') {
			return false
		}
		first := p.Peek()
		keyStart, key := p.At, ""
		if object {
			key = p.Scalar()
			if key == "" || first != '"' || !p.Take(':') {
				return false
			}
			key = rawjson.Unquote(key)
		}
		child := p.value(depth + 1)
		if child == nil {
			return false
		}
		child.keyStart, child.key, child.parent, child.index = keyStart, key, n, int32(len(n.children))
		n.children = append(n.children, child)
		place := uint64(child.index)
		if object {
			place = maphash.String(p.seed, key)
		}
		n.hash += maphash.Comparable(p.seed, [2]uint64{place, child.hash})
	}
	return true
}

// markProtocol spots MCP's own fields, which some servers copy into structuredContent.
func (n *node) markProtocol() {
	var kind *node
	var media, text bool
	for _, child := range n.children {
		switch child.key {
		case "_meta":
			child.protocol = true
		case "type":
			kind = child
		case "mimeType":
			media = true
		case "text":
			text = true
		}
	}
	if kind == nil {
		return
	}
	if text && kind.raw == `"text"` {
		kind.protocol = true
	}
	if media && (kind.raw == `"image"` || kind.raw == `"audio"` || kind.raw == `"blob"`) {
		for _, child := range n.children {
			child.protocol = child.protocol || child == kind || child.key == "mimeType" || child.key == "data"
		}
	}
}
