package edit

import "slices"

// A Kind is a value's type.
type Kind int

// The kinds. Other covers numbers, booleans, dates and null.
const (
	Object Kind = iota
	Array
	String
	Other
)

// A Node is a value. TOML tables of every sort read as objects, and YAML
// aliases and merges read as what they stand for. Callers must not change it.
type Node struct {
	Kind    Kind
	Text    string   // a string's value, or another scalar's literal text
	Literal string   // the value exactly as written; empty for a TOML table that isn't inline
	Line    int      // counted from 1
	Keys    []string // an object's keys, in order
	Items   []*Node  // an array's items, or the values that go with Keys

	start, end int
	index      map[string]int // by key, the last of that name; nil for a small object
	spans      []*span        // where each of Items is written; nil for one that came from a YAML merge
	body       *body          // nil for a scalar, or a TOML table that is only implied
	multiline  bool           // not one literal: a TOML table, or a YAML block of any kind
	alias      bool
}

// Get returns the value of key, or nil if there is none or n is nil. Of two
// equal keys it takes the last, as most programs do.
func (n *Node) Get(key string) *Node {
	if n == nil {
		return nil
	}
	if i := n.find(key); i >= 0 {
		return n.Items[i]
	}
	return nil
}

// Offset is where Literal starts in the text, counted in bytes of UTF-8.
func (n *Node) Offset() int { return n.start }

func (n *Node) find(key string) int {
	if i, found := n.index[key]; found {
		return i
	} else if n.index != nil {
		return -1
	}
	for i, k := range slices.Backward(n.Keys) {
		if k == key {
			return i
		}
	}
	return -1
}

// A body is the text that holds an array's items or an object's members.
type body struct {
	bracketed  bool // separated by commas; otherwise by line ends
	start, end int  // inside the brackets; under a TOML header, start is the header's end
	spans      []*span
}

// A span is the text of one item or member.
type span struct {
	start, end       int // with a YAML item's dash, and all of a dotted TOML key
	keyStart, keyEnd int
	body             *body // nil where a TOML key only leads to other keys
}

func (b *body) add(p *span) *span {
	p.body = b
	b.spans = append(b.spans, p)
	return p
}

func (n *Node) addItem(item *Node, p *span) {
	n.Items = append(n.Items, item)
	n.spans = append(n.spans, p)
}

func (n *Node) addMember(key string, value *Node, p *span) {
	n.Keys = append(n.Keys, key)
	n.addItem(value, p)
	if n.index != nil {
		n.index[key] = len(n.Keys) - 1
	} else if len(n.Keys) > maxUnindexedKeys {
		n.index = map[string]int{}
		for i, k := range n.Keys {
			n.index[k] = i
		}
	}
}

// maxUnindexedKeys is the size up to which an object is searched without an index.
const maxUnindexedKeys = 16

// cloneValue returns a copy of n, with no positions, whose keys and items may be changed.
func (n *Node) cloneValue() *Node {
	return &Node{Kind: n.Kind, Text: n.Text, Keys: slices.Clone(n.Keys), Items: slices.Clone(n.Items)}
}

// with returns a copy of n with the value at path replaced.
func (n *Node) with(path []string, value *Node) *Node {
	if len(path) == 0 {
		return value
	}
	changed, i := n.cloneValue(), slices.Index(n.Keys, path[0])
	changed.Items[i] = n.Items[i].with(path[1:], value)
	return changed
}

// equalValues reports whether a and b mean the same, whatever the order of their keys.
func equalValues(a, b *Node) bool {
	if a.Kind != b.Kind || a.Text != b.Text || len(a.Items) != len(b.Items) {
		return false
	}
	left, right := a.Items, b.Items
	if !slices.Equal(a.Keys, b.Keys) {
		if !slices.Equal(slices.Sorted(slices.Values(a.Keys)), slices.Sorted(slices.Values(b.Keys))) {
			return false
		}
		left, right = a.itemsByKey(), b.itemsByKey()
	}
	return slices.EqualFunc(left, right, equalValues)
}

func (n *Node) itemsByKey() []*Node {
	byKey := map[string][]*Node{}
	for i, key := range n.Keys {
		byKey[key] = append(byKey[key], n.Items[i])
	}
	var items []*Node
	for _, key := range slices.Compact(slices.Sorted(slices.Values(n.Keys))) {
		items = append(items, byKey[key]...)
	}
	return items
}
