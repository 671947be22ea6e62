package config

import (
	"slices"
	"strconv"
	"strings"

	"github.com/toolfault/toolfault/internal/names"
)

type shape int

const (
	absent shape = iota // null, or left empty
	scalar
	list
	mapping
	rejected // already reported, so readers skip it without another message
)

// A node is a value in the file. Its methods read it as a given type. A method that can't do so
// reports the problem and returns the zero value, so that reading goes on and finds the other problems
// too.
type node struct {
	shape   shape
	value   string // a scalar, as written
	bare    bool   // a scalar without quotes, which may be a number or a boolean
	merged  bool   // a key that came through "<<"
	items   []node
	entries []entry

	name     string // what messages call it
	line     int
	report   *report
	recorder *schemaRecorder // set only while Schema runs the readers
}

type entry struct{ key, value node }

func (n node) fail(format string, args ...any) { n.report.add(n.line, format, args...) }

// warn adds a warning to a lenient report, and a problem to any other.
func (n node) warn(format string, args ...any) {
	n.report.ignorable(func() { n.fail(format, args...) })
}

func (n node) check(err error) {
	if err != nil {
		n.fail("%v", err)
	}
}

// trackProblems returns a function that reports whether n has been read without a problem so far. A
// block is validated as a whole only if so, so that one mistake gives one message.
func (n node) trackProblems() (clean func() bool) {
	before, valid := len(n.report.problems), !n.containsRejected()
	return func() bool { return valid && len(n.report.problems) == before }
}

func (n node) containsRejected() bool {
	return n.shape == rejected || slices.ContainsFunc(n.items, node.containsRejected) ||
		slices.ContainsFunc(n.entries, func(e entry) bool { return e.value.containsRejected() })
}

// mapValues returns a copy of n with change applied to it, and then to each value inside it.
func (n node) mapValues(change func(node) node) node {
	n = change(n)
	n.items, n.entries = slices.Clone(n.items), slices.Clone(n.entries)
	for i, item := range n.items {
		n.items[i] = item.mapValues(change)
	}
	for i, e := range n.entries {
		n.entries[i].value = e.value.mapValues(change)
	}
	return n
}

func (n node) named(name string) node {
	n.name = name
	return n
}

// is reports whether n has the wanted shape, and complains if it has another.
func (n node) is(want shape, description string) bool {
	if want == scalar {
		n.accepts(textSchema())
	}
	if n.shape != want && n.shape != absent && n.shape != rejected {
		found := map[shape]string{scalar: "a single value", list: "a list", mapping: "keys and values"}[n.shape]
		switch {
		case want == scalar && n.shape == mapping:
			found += `; put text that holds ": " or starts with "{" in quotes`
		case want == mapping && strings.Contains(n.value, ":"):
			found += `; is a space missing after ":"?`
		}
		n.fail("%s must be %s, not %s", n.name, description, found)
	}
	return n.shape == want
}

// atMost reports a list or mapping with more than limit entries, and returns an empty node for it.
func (n node) atMost(limit int) node {
	if count := len(n.items) + len(n.entries); count > limit {
		n.fail("there are %d %s, and the limit is %d", count, n.name, limit)
		return node{line: n.line, report: n.report}
	}
	return n
}

// shorthand reads n if it is a single value written in place of a mapping, and reports whether it was.
func (n node) shorthand(read func(node)) bool {
	if n.shape == scalar || n.recorder != nil {
		read(n)
	}
	return n.shape == scalar
}

// list returns the items of a list. A single value counts as a list of one.
func (n node) list() []node {
	if n.recorder != nil {
		return []node{n.recordItem()}
	}
	switch n.shape {
	case absent:
		return nil
	case list:
		items := make([]node, len(n.items))
		for i, item := range n.items {
			items[i] = item.named("an item of " + n.name)
		}
		return items
	default:
		return []node{n}
	}
}

// mapping reads entries whose keys are the user's own.
func (n node) mapping() []entry {
	if n.recorder != nil {
		return []entry{n.recordEntry()}
	}
	if !n.is(mapping, "keys and values") {
		return nil
	}
	var entries []entry
	for _, e := range n.entries {
		if e.key.shape != rejected {
			entries = append(entries, entry{e.key, e.value.named(e.key.value)})
		}
	}
	return entries
}

// A field is a key that a mapping may have, and what reads its value.
type field struct {
	key  string
	help string // what an editor shows for it
	read func(node)
}

func keysOf(fields []field) []string {
	keys := make([]string, len(fields))
	for i, f := range fields {
		keys[i] = f.key
	}
	return keys
}

// into returns a field reader that stores the result of read in target.
func into[T any](target *T, read func(node) T) func(node) {
	return func(n node) { *target = read(n) }
}

// fields reads a mapping with fixed keys, in the order of fields, and skips
// keys left empty. It returns the line of each key that it read, and whether
// it understood them all: if not, a key that seems missing may be misspelt.
func (n node) fields(fields ...field) (lines map[string]int, understood bool) {
	if n.recorder != nil {
		n.recordFields(fields)
		return nil, false
	}
	keys, entries := keysOf(fields), n.mapping()
	understood = n.shape == absent || n.shape == mapping && len(entries) == len(n.entries)
	found := map[string]entry{}
	for _, e := range entries {
		key, known := canonical(e.key.value, keys)
		first, repeated := found[key]
		switch {
		case !known:
			understood = n.report.ignorable(func() { unknownKey(e.key, n.name, keys) }) && understood
		case !repeated:
			found[key] = e
		case !e.key.merged:
			e.key.fail("duplicate key %q (first on line %d)", key, first.key.line)
		}
	}
	lines = map[string]int{}
	for _, f := range fields {
		if e := found[f.key]; e.value.shape != absent {
			lines[f.key] = e.key.line
			f.read(e.value.named(f.key))
		}
	}
	return lines, understood
}

func unknownKey(key node, where string, valid []string) {
	if name, _, joined := strings.Cut(key.value, ":"); joined {
		key.fail("a space is missing after %q", name+":")
		return
	}
	if _, err := strconv.Atoi(strings.TrimSuffix(key.value, "%")); err == nil {
		key.fail("stray %s in %s; a comma ends a value, so use a decimal point and put lists in [ ]", key.value, where)
		return
	}
	key.fail("unknown key %q in %s%s", key.value, where, names.DidYouMean(key.value, valid))
}

// canonical finds the valid name that differs from typed only in case, spaces,
// hyphens and underscores.
func canonical(typed string, valid []string) (string, bool) {
	folded := normalizeName(typed)
	i := slices.IndexFunc(valid, func(name string) bool { return normalizeName(name) == folded })
	if i < 0 {
		return "", false
	}
	return valid[i], true
}

func normalizeName(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || isBlank(r) {
			return -1
		}
		return r
	}, strings.ToLower(name))
}
