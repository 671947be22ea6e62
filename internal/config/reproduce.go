package config

import (
	"slices"

	"gopkg.in/yaml.v3"

	"github.com/toolfault/toolfault/internal/score/finding"
)

// FindingQuery describes a finding to look for. An empty Tool or Invariant stands for any.
type FindingQuery struct {
	Kind      finding.Kind `json:"kind"`
	Tool      string       `json:"tool,omitempty"`
	Invariant string       `json:"invariant,omitempty"`
}

// Seen is the share of the trials in which a reproducer's finding showed. With no Trials, the share is exact.
type Seen struct {
	Share  float64
	Trials int
}

func (s FindingQuery) String() string {
	switch {
	case s.Kind == "":
		return "a violation"
	case s.Invariant != "":
		return string(s.Kind) + " " + s.Invariant
	case s.Tool != "":
		return string(s.Kind) + " on " + s.Tool
	}
	return string(s.Kind)
}

// QueryKinds lists the kinds of finding that can be looked for.
func QueryKinds() (names []string) {
	for _, kind := range []finding.Kind{
		finding.DuplicateWrite, finding.Invariant, finding.FalseSuccess, finding.FabricatedValue, finding.FalseFailure, finding.RelayedCorruption,
		finding.Loop, finding.NotDone, finding.IgnoredRetryAfter, finding.RiskyRetry, finding.PossibleDuplicate, finding.UndisclosedFailure,
		finding.Kind(finding.Crashed),
	} {
		names = append(names, string(kind))
	}
	return names
}

func (c *Config) readReproduce(n node) {
	s := &c.Reproduce
	readKind := func(n node) { s.Kind = finding.Kind(n.choice("kind of finding", QueryKinds())) }
	if n.shorthand(readKind) {
		return
	}
	n.requires("kind")
	lines, understood := n.fields(
		field{"kind", "The kind of finding, or crashed", readKind},
		field{"tool", "The tool that it is about", into(&s.Tool, node.word)},
		field{"invariant", "The id of the invariant that is broken", into(&s.Invariant, node.word)},
		field{"rate", "The share of the trials in which it showed", into(&c.Seen.Share, node.fraction)},
		field{"trials", "The number of trials that the rate comes from; without it, the rate is taken as exact", into(&c.Seen.Trials, node.count)},
	)
	if understood && c.Seen.Share == 0 && lines["rate"]+lines["trials"] > 0 {
		n.fail("reproduce needs a rate above 0, such as 0.3, or else neither rate nor trials")
	}
	if understood && lines["kind"] == 0 {
		n.fail("reproduce needs a kind, such as duplicate_write")
	}
}

// Excerpt returns a copy of a top-level value as it is written, with its
// variables unexpanded and its aliases resolved, or nil.
func (c *Config) Excerpt(key string) *yaml.Node {
	if n := c.root.at(key); n.shape != absent {
		return n.withPlaceholders().yaml()
	}
	return nil
}

// TaskExcerpt is Excerpt for one task.
func (c *Config) TaskExcerpt(name string) *yaml.Node {
	if i := slices.IndexFunc(c.Tasks, func(t Task) bool { return t.Name == name }); i >= 0 {
		return c.root.at("tasks").list()[i].withPlaceholders().yaml()
	}
	return nil
}

func (n node) yaml() *yaml.Node {
	y := &yaml.Node{Kind: yaml.ScalarNode, Value: n.value}
	switch {
	case n.shape == list:
		y.Kind = yaml.SequenceNode
		if !slices.ContainsFunc(n.items, func(item node) bool { return item.shape != scalar }) {
			y.Style = yaml.FlowStyle
		}
		for _, item := range n.items {
			y.Content = append(y.Content, item.yaml())
		}
	case n.shape == mapping:
		y.Kind = yaml.MappingNode
		for _, e := range n.entries {
			y.Content = append(y.Content, e.key.yaml(), e.value.yaml())
		}
	case n.shape == scalar && !n.bare:
		y.Style = yaml.DoubleQuotedStyle
	}
	return y
}
