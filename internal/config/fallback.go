package config

import (
	"maps"
	"slices"

	"github.com/toolfault/toolfault/fallback"
	"github.com/toolfault/toolfault/internal/names"
)

// Fallback names a server's secondary, and says when and how to fail over to it.
type Fallback struct {
	Server string
	Rules  fallback.Rules
	line   int
}

// Offered names the servers that the agent sees, which are all except those that serve only as
// another's secondary.
func (c *Config) Offered() (names []string) {
	secondary := map[string]bool{}
	for _, s := range c.Servers {
		if s.Fallback != nil {
			secondary[s.Fallback.Server] = true
		}
	}
	for _, s := range c.Servers {
		if s.Fallback != nil || !secondary[s.Name] {
			names = append(names, s.Name)
		}
	}
	return names
}

func readFallback(n node) *Fallback {
	f := &Fallback{line: n.line}
	readServer := func(n node) { f.Server, f.line = n.word(), n.line }
	if n.shorthand(readServer) {
		return f
	}
	n.requires("server")
	lines, understood := n.fields(
		field{"server", "The secondary: another entry under servers", readServer},
		field{"tools", "By the primary's tool: how the secondary offers it", into(&f.Rules.Tools, readMappings)},
		field{"on_tool_error", "Fail over on a tool's own error too", into(&f.Rules.OnToolError, node.flag)},
		field{"writes", "With always, a write fails over even if it may have landed", func(n node) {
			f.Rules.AlwaysWrites = n.choice("value of writes", []string{"safe", "always"}) == "always"
		}},
		field{"timeout", "How long to wait for the primary, such as 30s", into(&f.Rules.Timeout, node.duration)},
	)
	if lines["server"] == 0 && understood {
		n.fail("fallback needs a server: the name of another entry under servers")
	}
	return f
}

func readMappings(n node) map[string]fallback.Mapping {
	mappings := map[string]fallback.Mapping{}
	for _, e := range n.mapping() {
		var m fallback.Mapping
		name := e.key.named("a tool's name").word()
		if tool := e.value.named("tool " + name); !tool.shorthand(into(&m.Name, node.word)) {
			tool.fields(
				field{"name", "The secondary's name for the tool", into(&m.Name, node.word)},
				field{"arguments", "By the secondary's argument: a gjson path into the primary's", into(&m.Arguments, readPaths)},
			)
		}
		mappings[name] = m
	}
	return mappings
}

func readPaths(n node) map[string]string {
	paths := map[string]string{}
	for _, e := range n.mapping() {
		name := e.key.named("an argument's name").word()
		paths[name] = e.value.named("the path for " + name).word()
	}
	return paths
}

func (c *Config) checkFallbacks(r *report) {
	for _, s := range c.Servers {
		f := s.Fallback
		switch {
		case f == nil || f.Server == "":
		case f.Server == s.Name:
			r.add(f.line, "server %q can't be its own fallback", s.Name)
		case c.serverLines[f.Server] == nil:
			r.add(f.line, "unknown server %q%s", f.Server, names.DidYouMean(f.Server, slices.Sorted(maps.Keys(c.serverLines))))
		}
	}
}
