package payload

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

const (
	// maxSJSONEdits is how many edits of one JSON value sjson writes. It copies the value for each.
	// Past this count, a fault takes about twice as long as by splicing, or more: see BenchmarkSJSONAgainstSplice.
	maxSJSONEdits = 4
	// maxSJSONDepth bounds the length of a path, since sjson reads the value again at each step.
	maxSJSONDepth = 32
)

// A rewriter returns root with the splices' edits made, or false to have the splices applied as they are.
type rewriter func(root *node, splices []splice) (string, bool)

func rewriteFewWithSJSON(root *node, splices []splice) (string, bool) {
	if len(splices) > maxSJSONEdits {
		return "", false
	}
	return rewriteWithSJSON(root, splices)
}

// rewriteWithSJSON declines if sjson can't reach one of the edits, or would change other bytes too.
func rewriteWithSJSON(root *node, splices []splice) (string, bool) {
	paths := make([]string, len(splices))
	for i, s := range splices {
		path, ok := sjsonPath(root, s)
		if !ok {
			return "", false
		}
		paths[i] = path
	}
	json := root.raw
	var err error
	for i, s := range splices {
		switch {
		case s.added != nil:
			json, err = sjson.SetRaw(json, paths[i], s.added.raw)
		case !s.removes():
			json, err = sjson.SetRaw(json, paths[i], s.text)
		}
		if err != nil {
			return "", false
		}
	}
	// Removals come last, and from the end, so that the indexes in the paths stay right.
	for i, s := range slices.Backward(splices) {
		if !s.removes() {
			continue
		}
		if json, err = sjson.Delete(json, paths[i]); err != nil {
			return "", false
		}
	}
	return json, true
}

// sjsonPath returns the path from root at which sjson makes the same change as the splice.
func sjsonPath(root *node, s splice) (string, bool) {
	if s.target == nil || s.removes() && !sjsonRemovesAlike(s) || s.added != nil && !sjsonAddsAlike(s) {
		return "", false
	}
	// A colon makes sjson take a step as a key, even one that is a number or begins with a colon.
	const asKey, appendElement = ":", "-1"
	var steps []string
	if s.added != nil && s.target.isObject() {
		steps = append(steps, asKey+gjson.Escape(s.added.key))
	} else if s.added != nil {
		steps = append(steps, appendElement)
	}
	for n := s.target; n != root; n = n.parent {
		switch {
		case len(steps) == maxSJSONDepth:
			return "", false
		case !n.parent.isObject():
			steps = append(steps, strconv.Itoa(int(n.index)))
		case isUnambiguous(n.key, n.parent.children[:n.index]):
			steps = append(steps, asKey+gjson.Escape(n.key))
		default:
			return "", false
		}
	}
	slices.Reverse(steps)
	return strings.Join(steps, "."), len(steps) > 0
}

// isUnambiguous reports whether sjson would pass over the earlier members in its search for key.
// It takes the first of two equal keys, and decodes broken characters in its own way.
func isUnambiguous(key string, earlier []*node) bool {
	return !strings.ContainsRune(key, utf8.RuneError) && !slices.ContainsFunc(earlier, func(n *node) bool { return n.key == key })
}

// sjsonRemovesAlike is false where there is white space beside the comma that goes
// with a member, because sjson would keep other white space than the splice does.
func sjsonRemovesAlike(s splice) bool {
	member, container := s.target, s.target.parent
	if s.start < member.keyStart {
		return container.raw[s.start-container.start] == ','
	}
	// The splice of a first member ends after the comma that follows it, if there is one.
	return (member.index > 0 || member.keyStart == container.start+1) && s.end <= member.end()+1
}

// sjsonAddsAlike is false if white space stands before the closing bracket, or if sjson
// would escape the key in its own way or take it for that of another member.
func sjsonAddsAlike(s splice) bool {
	container, key := s.target, s.added.key
	if s.start != container.end()-1 {
		return false
	}
	return !container.isObject() || !strings.ContainsAny(key, "<>&") && isUnambiguous(key, container.children)
}
