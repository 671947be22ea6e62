package payload

import (
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// A node is a JSON value, or a word of prose, at a place in its text.
type node struct {
	raw string
	// key is the decoded name of an object's member.
	key string
	// keyStart is where the member's key starts, and start where the value does.
	keyStart, start int
	index           int32
	parent          *node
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
func (n *node) wrapsJSON() bool   { return n.isString() && n.children != nil }

// inner returns the JSON that a string wraps, or else the node itself.
func (n *node) inner() *node {
	if n.wrapsJSON() {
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
func (n *node) text() string { return scalarText(n.raw) }

func scalarText(raw string) string {
	if raw[0] == '"' {
		return rawjson.Unquote(raw)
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
