package propose

import (
	"fmt"
	"strings"

	"go.starlark.net/syntax"
)

// The checks in this file make a fixed number of passes over a run, and skip records whose fields are
// missing or of the wrong type. Names appear in them only as quoted strings.

func quote(text string) string { return syntax.Quote(text, false) }

// A condition is what a field must meet for its record to count.
type condition string

const (
	present condition = "%s != None"
	numeric condition = `type(%s) in ("int", "float")`
)

// A selection is the loop and the conditions of a comprehension.
type selection struct {
	loop, record string
	conditions   []string
}

// effectsOf selects a tool's effects. It compares with str(), so that a run with only a similarly
// named tool is not reported as a typo.
func effectsOf(t *tool) *selection { return selectTool(t, "e", "effects") }

// successesOf selects a tool's successful calls, whose arguments are as the agent sent them, before
// any fault.
func successesOf(t *tool, calls string) *selection {
	s := selectTool(t, "c", calls)
	s.conditions[0] += ` and c.effect == "committed"`
	return s
}

func selectTool(t *tool, record, list string) *selection {
	isTool := fmt.Sprintf("str(%s.tool) == %s", record, quote(t.name))
	if t.shared {
		isTool += fmt.Sprintf(" and %s.server == %s", record, quote(t.server))
	}
	return &selection{fmt.Sprintf("for %s in %s", record, list), record, []string{isTool}}
}

// field narrows the selection to the records that have a field, and returns its expression.
func (s *selection) field(must condition, part string, path ...string) string {
	value, guards := s.record+"."+part, []string{}
	for _, key := range path {
		if guard := fmt.Sprintf(`type(%s) == "dict"`, value); !strings.Contains(strings.Join(s.conditions, " "), guard) {
			guards = append(guards, guard)
		}
		value += ".get(" + quote(key) + ")"
	}
	s.conditions = append(s.conditions, strings.Join(append(guards, fmt.Sprintf(string(must), value)), " and "))
	return value
}

func (s *selection) key(name string) string {
	return "str(" + s.field(present, "arguments", name) + ")"
}

func (s *selection) lines(indent string) string {
	return strings.Join(append([]string{s.loop}, s.conditions...), "\n"+indent+"if ")
}

func argumentCheck(t *tool, name string, must condition, tests ...string) string {
	writes := successesOf(t, "calls")
	value := writes.field(must, "arguments", name)
	return fmt.Sprintf("all([\n  %s %s\n  %s\n])", value, strings.Join(tests, " and "+value+" "), writes.lines("  "))
}

func onceCheck(t *tool, name string) string {
	writes := effectsOf(t)
	key := writes.key(name)
	return fmt.Sprintf(`all([
  len(keys) == len(set(keys))
  for keys in [[
    %s
    %s
  ]]
])`, key, writes.lines("    "))
}

func afterCheck(l link) string {
	reads, writes := successesOf(l.read, "reversed(calls)"), successesOf(l.write, "calls")
	readKey, writeKey := reads.key(l.readKey), writes.key(l.writeKey)
	return fmt.Sprintf(`all([
  first_read.get(%s, c.seq) < c.seq
  for first_read in [{
    %s: c.seq
    %s
  }]
  %s
])`, writeKey, readKey, reads.lines("    "), writes.lines("  "))
}

// capCheck allows for the rounding of a sum, and clamps a whole number that no float can hold.
func capCheck(l link, name string, path []string) string {
	reads, writes := successesOf(l.read, "calls"), effectsOf(l.write)
	readKey, writeKey := reads.key(l.readKey), writes.key(l.writeKey)
	ceiling, amount := reads.field(numeric, "result", path...), writes.field(numeric+" and %[1]s > 0", "arguments", name)
	return fmt.Sprintf(`all([
  sum([min(amount, 1e300) for _, amount in written[key]]) - 1e-6 <= max(limits)
  for written, read in [({}, {})]
  for _ in [[
    written.setdefault(%s, []).append((e.seq, %s))
    %s
  ] + [
    read.setdefault(%s, []).append((c.seq, %s))
    %s
  ]]
  for key in written
  for limits in [[limit for seq, limit in read.get(key, []) if seq < written[key][-1][0]]]
  if limits
])`, writeKey, amount, writes.lines("    "), readKey, ceiling, reads.lines("    "))
}
