package config

import (
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/toolfault/toolfault/internal/guard"
	"github.com/toolfault/toolfault/internal/names"
)

func readGuards(n node) (chosen []string) {
	for _, item := range n.list() {
		if name := item.choice("guard", guard.Names()); name != "" {
			chosen = append(chosen, name)
		}
	}
	return names.Union(chosen)
}

// GuardLines returns the YAML that adds guards to each server that an agent gets.
func (c *Config) GuardLines(more []string) string {
	line := func(own []string) string {
		return "guards: [" + strings.Join(names.Union(own, c.Guards, more), ", ") + "]\n"
	}
	if len(c.Servers) == 0 {
		return line(nil)
	}
	text := "servers:\n"
	for _, s := range c.Servers {
		if slices.Contains(c.Offered(), s.Name) {
			name, _ := yaml.Marshal(s.Name) // a string always encodes
			text += fmt.Sprintf("  %s:\n    %s", strings.TrimSpace(string(name)), line(s.Guards))
		}
	}
	return text
}
