package payload

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/match"
)

// maxSteps bounds a path, since Set builds what is missing of one a level at a time.
const maxSteps = 100

// CheckPath refuses the gjson paths that compute a value, and so name no place to change.
func CheckPath(path string) error {
	steps, balanced := splitPath(path)
	if !balanced {
		return fmt.Errorf("path %q has an unclosed query or quote", path)
	}
	if len(steps) > maxSteps {
		return fmt.Errorf("path %.40q has more than %d steps", path, maxSteps)
	}
	for _, step := range steps {
		if step != "" && strings.IndexByte("@[{!", step[0]) >= 0 && !isNoOpModifier(step) {
			return fmt.Errorf("path %q computes a value at %q, and names no field; if that is a key, put \\ before it", path, step)
		}
	}
	if len(steps) > 1 && steps[0] == "$" {
		return fmt.Errorf("path %q is JSONPath; write a gjson path, such as items.0.id or items.#.id", path)
	}
	return nil
}

// isNoOpModifier is true of the modifiers that change nothing here, because JSON inside strings is already parsed.
func isNoOpModifier(step string) bool { return step == "@this" || step == "@fromstr" }

func splitPath(path string) (steps []string, balanced bool) {
	start, depth, quoted := 0, 0, false
	for i := 0; i < len(path); i++ {
		switch c := path[i]; {
		case c == '\\':
			i++
		case c == '"' && depth > 0:
			quoted = !quoted
		case quoted:
		case c == '(' && path[start] == '#':
			depth++
		case c == ')' && depth > 0:
			depth--
		case (c == '.' || c == '|') && depth == 0:
			steps, start = append(steps, path[start:i]), i+1
		}
	}
	return append(steps, path[start:]), depth == 0
}

// follow walks a gjson path a step at a time, since gjson itself loses track
// of offsets in nested lists and inside strings.
func follow(nodes []*node, path string) []*node {
	steps, _ := splitPath(path)
	for _, step := range steps {
		if isNoOpModifier(step) {
			continue
		}
		var next []*node
		for _, n := range nodes {
			next = append(next, matchingChildren(n.inner(), step)...)
		}
		nodes = slices.DeleteFunc(next, func(n *node) bool { return n.protocol })
	}
	return nodes
}

func matchingChildren(n *node, step string) []*node {
	var chosen []*node
	for _, child := range n.children {
		switch {
		case n.isObject():
			if match.Match(child.key, step) {
				chosen = append(chosen, child)
			}
		case step == "#" || step == "*" || step == strconv.Itoa(int(child.index)):
			chosen = append(chosen, child)
		case strings.HasPrefix(step, "#("):
			query, all := strings.CutSuffix(step, "#")
			if gjson.Get("["+child.raw+"]", query).Exists() {
				chosen = append(chosen, child)
				if !all {
					return chosen
				}
			}
		}
	}
	return chosen
}

// step returns the part of a gjson path that leads from a node's parent to it.
func (n *node) step() string {
	switch {
	case n.parent.wrapsJSON():
		return "@fromstr"
	case n.parent.isObject():
		return gjson.Escape(n.key)
	}
	return strconv.Itoa(int(n.index))
}

func blockPath(list string, index int, route []string) string {
	return list + "." + strconv.Itoa(index) + "." + strings.Join(route, ".")
}
