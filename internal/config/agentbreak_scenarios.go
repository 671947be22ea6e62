package config

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/faults"
	"github.com/toolfault/toolfault/internal/llm/api"
)

// readAgentBreakScenarios translates each scenario into toolfault's syntax, keeping the meaning that
// it has in AgentBreak.
func (c *Config) readAgentBreakScenarios(n node) {
	r := scenarioReader{into: &c.Scenarios, lines: map[string]int{}}
	n.fields(
		field{key: "version", read: func(n node) { n.integer() }},
		field{key: "preset", read: r.readPresets},
		field{key: "presets", read: r.readPresets},
		field{key: "scenarios", read: func(n node) {
			repeats := map[string]int{}
			for _, item := range n.atMost(maxScenarios).list() {
				r.addAgentBreak(item.named("a scenario"), repeats)
			}
		}},
	)
	for i := range c.Scenarios {
		c.Scenarios[i].SkipsFaulted = true
	}
	if c.LLM == nil { // scenarios for a model would otherwise turn the mock model on
		c.Scenarios = slices.DeleteFunc(c.Scenarios, func(s faults.Scenario) bool { return s.Target == call.LLMChat })
	}
}

// addAgentBreak adds a scenario. If its name is taken it gets a number, and repeats counts how often
// each name was.
func (r *scenarioReader) addAgentBreak(n node, repeats map[string]int) {
	target := normalizeName(n.at("target").value)
	forModel := target == normalizeName(string(call.LLMChat))
	knownTarget := forModel || target == "" || target == normalizeName(string(call.MCPTool)) // readScenario reports any other
	if key := impossibleMatch(n.at("match"), forModel); key != "" && knownTarget {
		n.at("match", key).warn("scenario %q is left out, since no call to its target has this %s", n.at("name").value, key)
		return
	}
	n = n.rewrite("match", func(match node) node { return agentBreakMatch(match, forModel) })
	s := readScenario(n.rewrite("schedule", agentBreakSchedule).rewrite("fault", agentBreakFault))
	written := s.Name
	for r.lines[s.Name] != 0 && written != "" {
		repeats[written]++
		s.Name = fmt.Sprintf("%s-%d", written, 1+repeats[written])
	}
	if s.Name != written {
		n.warn("the name %q is taken, so the ledger knows this scenario as %q", written, s.Name)
	}
	r.add(s, n.line, n.report)
}

// impossibleMatch names a key that AgentBreak accepts, although it keeps the scenario from ever firing.
func impossibleMatch(match node, forModel bool) string {
	route, method := match.at("route").value, match.at("method").value
	_, isModelRoute := api.At(route)
	impossible := map[string]bool{
		"route":             forModel && !isModelRoute || !forModel && route != "/mcp",
		"method":            forModel != (method == http.MethodPost),
		"model":             !forModel,
		"tool_name":         forModel,
		"tool_name_pattern": forModel && match.at("tool_name_pattern").value != "*",
	}
	for _, e := range match.entries {
		if e.value.shape == scalar && impossible[e.key.value] {
			return e.key.value
		}
	}
	return ""
}

func agentBreakMatch(n node, forModel bool) node {
	alwaysHolds := "route"
	if forModel {
		alwaysHolds = "tool_name_pattern"
	}
	n = n.without(func(e entry) bool { return e.value.shape == absent || e.key.value == alwaysHolds })
	return n.rewrite("tool_name_pattern", func(pattern node) node {
		pattern.value = strings.ReplaceAll(pattern.value, "[!", "[^")
		return pattern
	})
}

// agentBreakSchedule drops the keys that do not belong to the mode. In AgentBreak, unlike in
// toolfault, they do not imply a mode.
func agentBreakSchedule(n node) node {
	mode := faults.Always
	if written := n.at("mode"); written.shape != absent {
		mode = normalizeName(written.value)
	}
	owners := map[string]string{"probability": faults.Random, "every": faults.Periodic, "length": faults.Periodic}
	n = n.without(func(e entry) bool {
		owner := cmp.Or(owners[e.key.value], mode)
		if owner != mode && e.value.shape != absent {
			e.key.warn("%s is ignored without mode: %s", e.key.value, owner)
		}
		return owner != mode || e.value.shape == absent
	})
	if mode == faults.Random {
		return n.withDefault("probability", "1")
	}
	return n
}

func agentBreakFault(n node) node {
	switch {
	case n.shape == list:
		n.items = slices.Clone(n.items)
		for i, item := range n.items {
			n.items[i] = agentBreakFault(item)
		}
	case n.shape == scalar && normalizeName(n.value) == "timeout":
		n.shape = mapping
		return agentBreakFault(n.withDefault("kind", "timeout"))
	case normalizeName(n.at("kind").value) == "timeout":
		return n.withDefault("as", "http")
	}
	return n
}

func (n node) without(drop func(entry) bool) node {
	n.entries = slices.DeleteFunc(slices.Clone(n.entries), drop)
	return n
}

func (n node) rewrite(key string, change func(node) node) node {
	n.entries = slices.Clone(n.entries)
	for i, e := range n.entries {
		if normalizeName(e.key.value) == normalizeName(key) {
			n.entries[i].value = change(e.value)
		}
	}
	return n
}

func (n node) withDefault(key, value string) node {
	if n.at(key).shape == absent {
		word := func(text string) node {
			return node{shape: scalar, value: text, bare: true, line: n.line, report: n.report}
		}
		n.entries = append(slices.Clone(n.entries), entry{word(key), word(value)})
	}
	return n
}
