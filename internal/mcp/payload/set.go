package payload

import (
	"slices"
	"strconv"
	"strings"

	"github.com/toolfault/toolfault/internal/rawjson"
)

// An addition is a new last member of a container.
type addition struct{ key, raw string }

// A place is how far a path leads into a payload: to node, with the steps of missing left over.
type place struct {
	node    *node
	missing []string
}

// Set puts a valid JSON value at a gjson path, in every copy. What is missing
// of the path is added, if that is plain keys, or the index just past a list's
// end.
func (p *Payload) Set(path string, raw []byte) {
	steps, _ := splitPath(path)
	p.set(slices.DeleteFunc(steps, isNoOpModifier), raw)
}

func (p *Payload) set(steps []string, raw []byte) {
	seen := map[*node]bool{}
	for _, at := range p.places(steps) {
		n := at.node.source()
		if seen[n] {
			continue
		}
		seen[n] = true
		switch {
		case len(at.missing) == 0:
			if n.edit != nil || !Equal([]byte(n.raw), raw) {
				Value{[]*node{n}}.Replace(raw)
			}
		case n.edit != nil:
			n.edit = &edit{setWithin(n.edit.raw, at.missing, raw)}
		default:
			p.add(n, at.missing, raw)
		}
	}
}

// places returns where the steps lead in those roots that have the most of them.
func (p *Payload) places(steps []string) (best []place) {
	roots := p.roots
	if p.inProse {
		roots = nil
		if p.structure != nil {
			roots = []*node{p.structure}
		}
	}
	fewest, wrapper := len(steps), 0
	for _, root := range roots {
		places := appendPlaces(nil, root, steps)
		if len(places) == 0 {
			continue
		}
		missing := len(slices.MinFunc(places, func(a, b place) int { return len(a.missing) - len(b.missing) }).missing)
		switch {
		case missing > fewest:
			continue
		case missing < fewest:
			best, wrapper = nil, 0
		case missing == len(steps) && root.origin != nil && root.origin.parent != nil:
			best, wrapper = best[wrapper:], 0 // a new field belongs to the data, not to the structure that wraps it
		}
		best, fewest = append(best, places...), missing
		if root == p.structure {
			wrapper = len(places)
		}
	}
	return best
}

func appendPlaces(places []place, n *node, steps []string) []place {
	n = n.inner()
	if len(steps) == 0 {
		return append(places, place{node: n})
	}
	if e := n.source().edit; e != nil {
		if !e.removes() {
			places = append(places, place{n, steps})
		}
		return places
	}
	chosen := matchingChildren(n, steps[0])
	for _, child := range chosen {
		if !child.protocol {
			places = appendPlaces(places, child, steps[1:])
		}
	}
	appends := n.isContainer() && (steps[0] == "-1" || steps[0] == strconv.Itoa(len(n.children)))
	if len(chosen) == 0 && (n.isObject() || appends) && !slices.ContainsFunc(steps, isPattern) {
		places = append(places, place{n, steps})
	}
	return places
}

func (p *Payload) add(container *node, steps []string, raw []byte) {
	key := unescapeStep(steps[0])
	if !container.isObject() {
		key = strconv.Itoa(len(container.children))
	}
	if p.added == nil {
		p.added = map[*node][]addition{}
	}
	i := slices.IndexFunc(p.added[container], func(a addition) bool { return a.key == key })
	if i < 0 {
		i, p.added[container] = len(p.added[container]), append(p.added[container], addition{key, "{}"})
		if len(steps) > 1 && steps[1] == "0" {
			p.added[container][i].raw = "[]"
		}
	}
	p.added[container][i].raw = setWithin(p.added[container][i].raw, steps[1:], raw)
}

func setWithin(whole string, steps []string, raw []byte) string {
	if len(steps) == 0 {
		return string(raw)
	}
	inner := Of([]byte(whole))
	inner.set(steps, raw)
	changed, _ := inner.Render()
	return rawjson.View(changed)
}

// isPattern reports whether a step searches, and so can't name something new.
func isPattern(step string) bool {
	for i := 0; i < len(step); i++ {
		switch c := step[i]; {
		case c == '\\':
			i++
		case c == '*' || c == '?' || c == '#' && i == 0:
			return true
		}
	}
	return false
}

func unescapeStep(step string) string {
	var key strings.Builder
	for i := 0; i < len(step); i++ {
		if step[i] == '\\' && i+1 < len(step) {
			i++
		}
		key.WriteByte(step[i])
	}
	return key.String()
}
