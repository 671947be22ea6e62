package propose

import (
	"fmt"
	"strings"

	"go.starlark.net/syntax"

	"github.com/toolfault/toolfault/internal/score/propose/stated"
)

// The checks in this file make a fixed number of passes over a run, and skip records whose fields are
// missing or of the wrong type. Names appear in them only as quoted strings.

func quote(text string) string { return syntax.Quote(text, false) }

// A condition is what a field must meet for its record to count.
type condition string

const (
	present condition = "%s != None"
	numeric condition = `type(%s) in ("int", "float")`
	textual condition = `type(%s) == "string"`
	listed  condition = `type(%s) == "list"`
)

// A selection is the loop and the conditions of a comprehension.
type selection struct {
	loop, record string
	// clauses follow the loop, and each starts with "if" or "for".
	clauses []string
}

// effectsOf selects a tool's effects. It compares with str(), so that a run with only a similarly
// named tool is not reported as a typo.
func effectsOf(t *tool) *selection { return selectTool(t, "e", "effects") }

// successesOf selects a tool's successful calls, whose arguments are as the agent sent them, before
// any fault.
func successesOf(t *tool, calls string) *selection {
	s := selectTool(t, "c", calls)
	s.clauses[0] += ` and c.effect == "committed"`
	if t.byPart {
		s.clauses[0] += " and c.write"
	}
	return s
}

func selectTool(t *tool, record, list string) *selection {
	isTool := fmt.Sprintf("if str(%s.tool) == %s", record, quote(t.name))
	if t.byPart {
		isTool = fmt.Sprintf("if %s in %s.tool.lower()", quote(t.name), record)
	}
	if t.shared {
		isTool += fmt.Sprintf(" and %s.server == %s", record, quote(t.server))
	}
	return &selection{fmt.Sprintf("for %s in %s", record, list), record, []string{isTool}}
}

// field narrows the selection to the records that have a field, and returns its expression.
func (s *selection) field(must condition, part string, path ...string) string {
	value, guards := s.record+"."+part, []string{}
	narrow := func(must condition) {
		s.clauses, guards = append(s.clauses, "if "+strings.Join(append(guards, fmt.Sprintf(string(must), value)), " and ")), nil
	}
	for depth, key := range path {
		if key == stated.Each && depth > 0 {
			narrow(listed)
			item := fmt.Sprint("item", depth)
			s.clauses, value = append(s.clauses, "for "+item+" in "+value), item
			continue
		}
		if guard := fmt.Sprintf(`type(%s) == "dict"`, value); !strings.Contains(strings.Join(s.clauses, " "), guard) {
			guards = append(guards, guard)
		}
		value += ".get(" + quote(key) + ")"
	}
	narrow(must)
	return value
}

func (s *selection) key(name string) string {
	return "str(" + s.field(present, "arguments", name) + ")"
}

func (s *selection) lines(indent string) string {
	return strings.Join(append([]string{s.loop}, s.clauses...), "\n"+indent)
}

// argumentCheck takes tests whose first %s stands for the argument.
func argumentCheck(t *tool, path []string, must condition, tests ...string) string {
	calls := successesOf(t, "calls")
	value := calls.field(must, "arguments", path...)
	filled := make([]string, len(tests))
	for i, test := range tests {
		filled[i] = strings.Replace(test, "%s", value, 1)
	}
	return fmt.Sprintf("all([\n  %s\n  %s\n])", strings.Join(filled, " and "), calls.lines("  "))
}

// namesCheck applies a check to each call, with the arguments that it names as variables.
func namesCheck(t *tool, arguments []string, check string) string {
	calls := successesOf(t, "calls")
	var loops []string
	for _, name := range arguments {
		loops = append(loops, fmt.Sprintf("for %s in [%s]", name, calls.field(present, "arguments", name)))
	}
	calls.clauses = append(calls.clauses, loops...)
	return fmt.Sprintf("all([\n  (%s)\n  %s\n])", check, calls.lines("  "))
}

func onceCheck(t *tool, arguments []string) string {
	writes := effectsOf(t)
	var keys []string
	if t.byPart {
		// Only a tool that adds a row is bound by what is unique, and two tools may add to two tables.
		writes.clauses = append(writes.clauses, fmt.Sprintf(`if e.tool.lower().startswith((%s, "create", "add", "insert"))`, quote(t.name)))
		keys = []string{"e.tool"}
	}
	for _, name := range arguments {
		keys = append(keys, writes.key(name))
	}
	key := strings.Join(keys, ", ")
	if len(keys) > 1 {
		key = "(" + key + ")"
	}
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
