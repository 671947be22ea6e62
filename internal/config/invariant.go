package config

import (
	"fmt"

	"github.com/toolfault/toolfault/internal/score/invariant"
)

func (c *Config) readInvariants(n node) {
	ids := map[string]int{}
	for _, item := range n.list() {
		var found []invariant.Invariant
		item = item.named("an invariant")
		if isARCs(item) {
			item = c.fromARC(item)
		}
		if !item.shorthand(func(n node) { found = c.readInvariantFile(n) }) {
			found = []invariant.Invariant{c.readInvariant(item)}
		}
		for _, inv := range found {
			if first, repeated := ids[inv.ID]; repeated && inv.ID != "" {
				item.fail("duplicate invariant id %q (also on line %d)", inv.ID, first)
			}
			ids[inv.ID], c.Invariants = item.line, append(c.Invariants, inv)
		}
	}
}

func (c *Config) readInvariant(n node) invariant.Invariant {
	inv, check, isInForce := readInvariantFields(n)
	// An inactive invariant may be incomplete, so it is not compiled.
	if isInForce {
		c.compile(check, fmt.Sprintf("invariant %q", inv.ID), inv.Check)
	}
	return inv
}

func readInvariantFields(n node) (inv invariant.Invariant, check node, isInForce bool) {
	n.requires("id")
	lines, understood := n.fields(
		field{"id", "Unique; findings know the invariant by it", into(&inv.ID, node.word)},
		field{"statement", "What must be true, in words", into(&inv.Statement, node.text)},
		field{"check", "A Starlark expression over calls, effects, answer, before and state", func(n node) { check, inv.Check = n, n.expression() }},
		field{"severity", "A violation fails the gate if critical, the default", func(n node) {
			inv.Warning = n.choice("severity", []string{"critical", "warning"}) == "warning"
		}},
		field{"category", "A label of your own", into(&inv.Category, node.text)},
		field{"status", "Only an invariant that is accepted, active or approved, or has no status, is checked", func(n node) {
			inv.Status = n.choice("status", invariant.Statuses())
		}},
	)
	inv.Place = fmt.Sprintf("%s:%d: ", n.report.file, max(n.line, check.line))
	if understood && lines["id"] == 0 {
		n.fail("an invariant needs an id")
	}
	isInForce = inv.Active() && (inv.Status != "" || lines["status"] == 0)
	if isInForce && understood && lines["check"] == 0 {
		n.fail("an invariant needs a check, such as len(effects) <= 1")
	}
	return inv, check, isInForce
}

func (n node) expression() string {
	if n.shape == list || n.shape == mapping {
		n.fail(`%s must be an expression; put one that starts with "[" or "{", or holds ": ", in quotes`, n.name)
		return ""
	}
	return n.word()
}

func (c *Config) compile(at node, what, expr string) {
	if expr == "" {
		return
	}
	if err := invariant.CompileWith(expr, c.ProbeNames()); err != nil {
		at.fail("%s: %v", what, err)
	}
}
