package config

import (
	"encoding/json"
	"slices"

	"github.com/toolfault/toolfault/internal/names"
)

// A Probe reads the real state of the system under test. It has either a Server and Tool, or a
// Command.
type Probe struct {
	Name, Server, Tool string
	Arguments          json.RawMessage
	Command            []string
	// Dir is where Command runs.
	Dir string
}

func (c *Config) readProbes(n node) {
	for _, e := range n.atMost(maxNamedEntries).mapping() {
		name := e.key.named("a probe's name").word()
		if slices.Contains(c.ProbeNames(), name) {
			e.key.fail("duplicate probe %q", name)
		}
		c.Probes = append(c.Probes, c.readProbe(name, e.key, e.value.named("probe "+name)))
	}
}

// ProbeNames lists the probes in file order.
func (c *Config) ProbeNames() (names []string) {
	for _, p := range c.Probes {
		names = append(names, p.Name)
	}
	return names
}

func (c *Config) readProbe(name string, key, n node) Probe {
	p := Probe{Name: name}
	n.requiresOne("tool", "command")
	lines, understood := n.fields(
		field{"server", "A name from servers; may be left out when only one is offered", into(&p.Server, node.word)},
		field{"tool", "The tool that reads the state", into(&p.Tool, node.word)},
		field{"arguments", "The tool's arguments", func(n node) { p.Arguments = n.object() }},
		field{"command", "A command that prints the state, as a list or one string", into(&p.Command, readCommand)},
	)
	switch offered := c.Offered(); {
	case lines["command"] > 0:
		p.Dir = c.Dir
		for _, k := range []string{"server", "tool", "arguments"} {
			if lines[k] > 0 {
				n.report.add(lines[k], "%s does not apply to a probe with a command", k)
			}
		}
	case !understood:
	case lines["tool"] == 0:
		key.fail("probe %q needs a tool or a command", name)
	case len(offered) == 0:
		key.fail("probe %q calls a tool, so its server must be under servers", name)
	case lines["server"] == 0 && len(offered) == 1:
		p.Server = offered[0]
	case lines["server"] == 0:
		key.fail("probe %q needs a server%s", name, names.DidYouMean("", offered))
	case p.Server != "" && c.serverLines[p.Server] == nil:
		n.report.add(lines["server"], "unknown server %q%s", p.Server, names.DidYouMean(p.Server, offered))
	}
	return p
}
