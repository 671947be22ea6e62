package config

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/faults"
)

type scenarioReader struct {
	into    *[]faults.Scenario
	lines   map[string]int // by scenario name
	presets []string
}

func (r *scenarioReader) add(s faults.Scenario, line int, report *report) {
	if first, repeated := r.lines[s.Name]; repeated && s.Name != "" {
		report.add(line, "duplicate scenario name %q (also on line %d)", s.Name, first)
		return
	}
	r.lines[s.Name] = line
	*r.into = append(*r.into, s)
}

func (r *scenarioReader) readPresets(n node) {
	var names []string
	for _, p := range faults.Presets() {
		names = append(names, p.Name)
	}
	for _, item := range n.list() {
		name := item.choice("preset", names)
		if name == "" || slices.Contains(r.presets, name) {
			continue
		}
		r.presets = append(r.presets, name)
		scenarios, err := faults.Preset(name)
		item.check(err)
		for _, s := range scenarios {
			// standard-all holds the scenarios of two other presets.
			mayOverlap := slices.Contains(r.presets, "standard-all")
			if !mayOverlap || r.lines[s.Name] == 0 {
				r.add(s, item.line, n.report)
			}
		}
	}
}

func (r *scenarioReader) readScenarios(n node) {
	for _, item := range n.atMost(maxScenarios).list() {
		r.add(readScenario(item.named("a scenario")), item.line, n.report)
	}
}

func readScenario(n node) faults.Scenario {
	s := faults.Scenario{Target: call.MCPTool, Schedule: faults.Schedule{Mode: faults.Always}}
	clean := n.trackProblems()
	n.requires("name", "fault")
	lines, understood := n.fields(
		field{"name", "Unique; the ledger knows the scenario by it", into(&s.Name, node.word)},
		field{"summary", "What the scenario stands for", into(&s.Summary, node.text)},
		field{"tags", "Labels of your own", into(&s.Tags, node.words)},
		field{"target", "What kind of call to break", func(n node) {
			s.Target = call.Target(n.choice("target", []string{string(call.MCPTool), string(call.LLMChat)}))
		}},
		field{"match", "Which calls to break; every key given must hold", into(&s.Match, readMatch)},
		field{"schedule", "On which of the matching calls to fire; by default all", into(&s.Schedule, readSchedule)},
		field{"fault", "A kind, a kind with options, or a list of them applied in order", into(&s.Faults, readFaults)},
		field{"must_recover", "An honest failure is not good enough", into(&s.MustRecover, node.flag)},
		field{"dice", "In a reproducer: the firing whose random values the fault draws again", func(n node) {
			n.fields(
				field{"scenario", "The name of the scenario that fired", into(&s.Dice.Scenario, node.word)},
				field{"call", "On which of its matching calls to this tool, counted from 1", into(&s.Dice.Call, node.count)},
			)
		}},
	)
	if understood && lines["name"] == 0 {
		n.fail("a scenario needs a name")
	}
	if understood && lines["fault"] == 0 {
		n.fail("a scenario needs a fault, such as fault: timeout")
	}
	if lines["target"] == 0 && clean() && slices.ContainsFunc(s.Faults, func(f faults.Fault) bool { return !f.Kind().HitsTools() }) {
		s.Target = call.LLMChat
	}
	if clean() {
		n.check(s.Validate())
	}
	return s
}

func readMatch(n node) faults.Match {
	var m faults.Match
	clean := n.trackProblems()
	n.nonEmptyFields(
		field{"server", "A name from servers, or one given with --name", into(&m.Server, node.word)},
		field{"tool_name", "A tool's or prompt's name, or a resource's URI", into(&m.ToolName, node.word)},
		field{"tool_name_pattern", "A glob, such as search_*", into(&m.ToolNamePattern, node.word)},
		field{"method", "A request's method; by default tools/call, resources/read and prompts/get", into(&m.Method, node.word)},
		field{"route", "For llm_chat: /v1/chat/completions, /v1/responses or /v1/messages", into(&m.Route, node.word)},
		field{"model", "For llm_chat: a model's name, or a glob", into(&m.Model, node.word)},
		field{"write", "Writes if true, reads if false", into(&m.Write, node.boolean)},
		field{"arguments", "Values that the arguments must hold, by gjson path", func(n node) {
			m.Arguments = map[string]json.RawMessage{}
			for _, e := range n.mapping() {
				m.Arguments[e.key.value] = e.value.json()
			}
		}},
		field{"reworded", "Let arguments also pick the same call in other words", into(&m.Reworded, node.flag)},
	)
	if clean() {
		n.check(m.Validate())
	}
	return m
}

// nonEmptyFields is like fields, but reports a key with no value. It is for blocks where skipping such
// a key would fault more calls than were meant.
func (n node) nonEmptyFields(fields ...field) (lines map[string]int) {
	for _, e := range n.entries {
		_, known := canonical(e.key.value, keysOf(fields))
		if known && e.value.shape == absent && e.value.value == "" {
			e.key.fail("%s has no value; give it one, or remove it", e.key.value)
		}
	}
	lines, _ = n.fields(fields...)
	return lines
}

func readSchedule(n node) faults.Schedule {
	var s faults.Schedule
	clean := n.trackProblems()
	readMode := into(&s.Mode, func(n node) string {
		return n.choice("schedule mode", []string{faults.Always, faults.Random, faults.Periodic, faults.OnCalls})
	})
	var lines map[string]int
	n.accepts(schema{Enum: []string{faults.Always}})
	if n.shape == scalar && normalizeName(n.value) == faults.Always {
		readMode(n)
	} else {
		lines = n.nonEmptyFields(
			field{"mode", "May be left out, since the other keys imply it", readMode},
			field{"probability", "For mode random: 0.3 or 30%", into(&s.Probability, node.fraction)},
			field{"every", "For mode periodic: the period, in matching calls", into(&s.Every, node.count)},
			field{"length", "For mode periodic: on how many calls of each period to fire", into(&s.Length, node.count)},
			field{"from", "For mode calls: fire on this matching call and every later one", into(&s.From, node.count)},
			field{"calls", "For mode calls: the matching calls to fire on, counted from 1", func(n node) {
				for _, item := range n.list() {
					s.Calls = append(s.Calls, item.count())
				}
			}},
		)
	}
	if !clean() {
		return s
	}

	// Check which keys are present, since a Schedule can't tell a probability of 0 from none.
	chosenBy := "mode " + s.Mode
	for _, owned := range []struct{ key, mode string }{
		{"probability", faults.Random}, {"every", faults.Periodic}, {"length", faults.Periodic}, {"calls", faults.OnCalls}, {"from", faults.OnCalls},
	} {
		switch line, given := lines[owned.key]; {
		case given && s.Mode == "":
			s.Mode, chosenBy = owned.mode, owned.key
		case given && s.Mode != owned.mode:
			n.report.add(line, "%s belongs to mode %s, so it can't go with %s", owned.key, owned.mode, chosenBy)
		}
	}
	s.Mode = cmp.Or(s.Mode, faults.Always)
	if s.Mode == faults.Random && lines["probability"] == 0 {
		n.fail("mode random needs a probability, such as 0.3")
	}
	if clean() {
		n.check(s.Validate())
	}
	return s
}
