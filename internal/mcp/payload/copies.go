package payload

import (
	"hash/maphash"

	"github.com/toolfault/toolfault/internal/names"
)

// A copyFinder links what the texts repeat to its origin in the structure. It
// pairs the largest equal parts first, so a list still finds itself under a
// wrapper, or spread over one text an item.
type copyFinder struct {
	structure *node
	seed      maphash.Seed
	// earlier holds the texts' own JSON, so that two equal texts change alike.
	earlier map[uint64]*node
	// Both indexes are built on first need: most copies are exact.
	byName  map[namedHash]*queue
	byValue map[uint64]*queue
}

type namedHash struct {
	name string
	hash uint64
}

// A queue hands out equal nodes in order, so that the nth copy is paired with the nth origin.
type queue struct {
	nodes []*node
	next  int
}

func (q *queue) take() *node {
	if q == nil {
		return nil
	}
	for ; q.next < len(q.nodes); q.next++ {
		if n := q.nodes[q.next]; !n.claimed {
			return n
		}
	}
	return nil
}

func enqueue[K comparable](index map[K]*queue, key K, n *node) {
	q := index[key]
	if q == nil {
		q = &queue{}
		index[key] = q
	}
	q.nodes = append(q.nodes, n)
}

func (f *copyFinder) index() {
	if f.byName != nil {
		return
	}
	f.byName, f.byValue = map[namedHash]*queue{}, map[uint64]*queue{}
	var add func(n *node, name string)
	add = func(n *node, name string) {
		n, name = n.inner(), nameOf(n, name)
		enqueue(f.byName, namedHash{name, n.hash}, n)
		enqueue(f.byValue, n.hash, n)
		for _, child := range n.children {
			if !child.protocol {
				add(child, name)
			}
		}
	}
	add(f.structure, "")
}

// nameOf gives bookingId and booking_id one name, and an element that of its list.
func nameOf(n *node, inherited string) string {
	if n.key == "" {
		return inherited
	}
	return names.Fold(n.key)
}

// equalString returns the string of the structure that equals a whole text, or nil.
func (f *copyFinder) equalString(text string) *node {
	if f.structure == nil {
		return nil
	}
	f.index()
	q := f.byValue[^maphash.String(f.seed, text)]
	if q == nil {
		return nil
	}
	if n := q.take(); n != nil {
		n.claimed = true
		return n
	}
	return q.nodes[0]
}

func (f *copyFinder) link(root *node) {
	if f.structure != nil {
		if f.structure.hash == root.hash {
			pair(root, f.structure)
			return
		}
		if only := f.structure.children; len(only) == 1 && only[0].hash == root.hash && !only[0].protocol {
			pair(root, only[0]) // the usual wrapper, which needs no index
			return
		}
		f.index()
		if origin := f.byValue[root.hash].take(); origin != nil {
			pair(root, origin)
			return
		}
	}
	if origin := f.earlier[root.hash]; origin != nil {
		pair(root, origin)
		return
	}
	f.earlier[root.hash] = root
	if f.structure != nil {
		f.linkParts(root, "")
	}
}

func (f *copyFinder) linkParts(container *node, inherited string) {
	for _, child := range container.children {
		n, name := child.inner(), nameOf(child, inherited)
		origin := f.byName[namedHash{name, n.hash}].take()
		if q := f.byValue[n.hash]; origin == nil && q != nil && (name == "" || isDistinctive(n)) {
			origin = q.take()
			if origin == nil {
				origin = q.nodes[0]
			}
		}
		if origin != nil {
			pair(n, origin)
		} else {
			f.linkParts(n, name)
		}
	}
}

// The lengths, in JSON, from which two equal values are no coincidence. That of a string includes its quotes.
const minDistinctiveString, minDistinctiveNumber = 4, 4

// isDistinctive reports whether an equal value elsewhere is the same thing, and
// no coincidence as a second true or 1 would be.
func isDistinctive(n *node) bool {
	switch {
	case n.isString():
		return len(n.raw) >= minDistinctiveString
	case n.isNumber():
		return len(n.raw) >= minDistinctiveNumber
	}
	return len(n.children) > 0
}

// pair links two equal values, member by member.
func pair(duplicate, origin *node) {
	duplicate, origin = duplicate.inner(), origin.inner()
	duplicate.origin, origin.claimed = origin, true
	if len(duplicate.children) != len(origin.children) {
		return
	}
	var byKey map[namedHash]*node
	for i, child := range duplicate.children {
		other := origin.children[i]
		if other.key != child.key || other.hash != child.hash {
			if byKey == nil {
				byKey = make(map[namedHash]*node, len(origin.children))
				for _, member := range origin.children {
					byKey[namedHash{member.key, member.hash}] = member
				}
			}
			other = byKey[namedHash{child.key, child.hash}]
		}
		if other != nil {
			pair(child, other)
		}
	}
}
