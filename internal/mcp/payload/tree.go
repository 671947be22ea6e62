package payload

import (
	"hash/maphash"
	"strings"

	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// maxLayers bounds JSON inside strings inside JSON, since each layer is read anew.
const maxLayers = 4

// A node is a JSON value, or a word of prose, at a place in its text.
type node struct {
	raw string
	// key is the decoded name of an object's member.
	key string
	// lead is where the member's key starts, and start where the value does.
	lead, start int
	index       int32
	parent      *node
	// children are the members of a container, or the one JSON value that a string wraps.
	children []*node
	// hash is equal for equal values, whatever their spelling and key order.
	hash uint64
	// origin is the node that this one is a copy of.
	origin *node
	edit   *edit
	// protocol nodes are MCP's own, and never payload.
	protocol, claimed bool
}

func (n *node) end() int          { return n.start + len(n.raw) }
func (n *node) isObject() bool    { return n.raw[0] == '{' }
func (n *node) isContainer() bool { return n.raw[0] == '{' || n.raw[0] == '[' }
func (n *node) isString() bool    { return n.raw[0] == '"' }
func (n *node) isNumber() bool    { return n.raw[0] == '-' || names.IsDigit(n.raw[0]) }
func (n *node) wraps() bool       { return n.isString() && n.children != nil }

// inner returns the JSON that a string wraps, or else the node itself.
func (n *node) inner() *node {
	if n.wraps() {
		return n.children[0]
	}
	return n
}

// source returns the node that stands for all copies of this one.
func (n *node) source() *node {
	for n.origin != nil {
		n = n.origin
	}
	return n
}

// name returns a member's key, and for an element that of its list.
func (n *node) name() string {
	for n.parent != nil && !n.parent.isObject() {
		n = n.parent
	}
	return n.key
}

// text returns a scalar as prose would give it.
func (n *node) text() string { return plain(n.raw) }

func plain(raw string) string {
	if raw[0] == '"' {
		return unquote(raw)
	}
	return raw
}

// walk visits the payload at and under n, in order, for as long as visit says to go deeper.
func (n *node) walk(visit func(*node) bool) {
	if n.protocol || !visit(n.inner()) {
		return
	}
	for _, child := range n.inner().children {
		child.walk(visit)
	}
}

// A parser builds a tree in one pass. gjson would scan each level again for
// every level above it.
type parser struct {
	text  string
	at    int
	layer int
	seed  maphash.Seed
}

// whole parses a text that is one object or array, or returns nil.
func (p *parser) whole() *node {
	if p.skipSpace(); p.peek() != '{' && p.peek() != '[' {
		return nil
	}
	n := p.value(0)
	if p.skipSpace(); p.at < len(p.text) {
		return nil
	}
	return n
}

func (p *parser) peek() byte {
	if p.at < len(p.text) {
		return p.text[p.at]
	}
	return 0
}

func (p *parser) skipSpace() {
	for c := p.peek(); c == ' ' || c == '\n' || c == '\t' || c == '\r'; c = p.peek() {
		p.at++
	}
}

func (p *parser) take(c byte) bool {
	if p.skipSpace(); p.peek() != c {
		return false
	}
	p.at++
	return true
}

// value returns nil for anything but JSON, and leaves at where it went wrong.
func (p *parser) value(depth int) *node {
	p.skipSpace()
	n := &node{start: p.at, lead: p.at}
	if c := p.peek(); c == '{' || c == '[' {
		if depth >= rawjson.MaxDepth || !p.members(n, depth) {
			return nil
		}
		n.raw = p.text[n.start:p.at]
		n.markProtocol()
		return n
	}
	if n.raw = p.scalar(); n.raw == "" {
		return nil
	}
	switch {
	case n.isNumber():
		n.hash = maphash.String(p.seed, canonicalNumber(n.raw))
	case n.isString():
		text := n.text()
		n.hash = ^maphash.String(p.seed, text)
		if p.layer < maxLayers {
			if inner := (&parser{text: text, layer: p.layer + 1, seed: p.seed}).whole(); inner != nil {
				inner.parent, n.children, n.hash = n, []*node{inner}, inner.hash
			}
		}
	default:
		n.hash = maphash.String(p.seed, n.raw)
	}
	return n
}

func (p *parser) members(n *node, depth int) bool {
	object, closer := p.peek() == '{', p.peek()+2 // } and ] stand two after their openers
	p.at++
	n.hash = uint64(closer)
	for !p.take(closer) {
		if len(n.children) > 0 && !p.take(',') {
			return false
		}
		p.skipSpace()
		lead, key := p.at, ""
		if object {
			if key = p.scalar(); key == "" || key[0] != '"' || !p.take(':') {
				return false
			}
			key = unquote(key)
		}
		child := p.value(depth + 1)
		if child == nil {
			return false
		}
		child.lead, child.key, child.parent, child.index = lead, key, n, int32(len(n.children))
		n.children = append(n.children, child)
		place := uint64(child.index)
		if object {
			place = maphash.String(p.seed, key)
		}
		n.hash += maphash.Comparable(p.seed, [2]uint64{place, child.hash})
	}
	return true
}

func (p *parser) scalar() string {
	start := p.at
	if p.peek() == '"' {
		for p.at++; p.peek() != '"' && p.peek() >= ' '; p.at++ {
			if p.peek() == '\\' {
				p.at++
			}
		}
		p.at = min(p.at+1, len(p.text))
	} else {
		for c := p.peek(); names.IsDigit(c) || c >= 'a' && c <= 'z' || strings.IndexByte("+-.E", c) >= 0; c = p.peek() {
			p.at++
		}
	}
	if raw := p.text[start:p.at]; validScalar(raw) {
		return raw
	}
	return ""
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
