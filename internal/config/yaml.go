package config

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/toolfault/toolfault/internal/config/edit"
)

// maxWeight bounds a document once its aliases are expanded. A value weighs its
// length plus nodeWeight.
const (
	maxValues  = 250_000
	nodeWeight = 64
	maxWeight  = maxValues * nodeWeight
)

func tooDeep() string { return fmt.Sprintf("values are nested more than %d deep", edit.MaxDepth) }

// parseYAML returns the file's one document, with aliases and merge keys resolved.
func parseYAML(text string, r *report) node {
	documents, err := decodeDocuments(text)
	if err != nil {
		line, message := ExplainSyntax(text, err)
		r.add(line, "%s", message)
		return node{shape: rejected, line: line, report: r}
	}
	if len(documents) == 0 {
		return node{line: 1, report: r}
	}
	if len(documents) > 1 {
		r.add(documents[1].Line-1, `a second YAML document starts here; remove the "---" line`)
	}
	c := converter{report: r, open: map[*yaml.Node]bool{}}
	root := c.convert(documents[0].Content[0])
	if c.weight > maxWeight {
		r.add(root.line, "the file is too large: with any aliases (*name) expanded, the limit is about %d values", maxValues)
		root = node{shape: rejected, line: root.line, report: r}
	}
	return root
}

// decodeDocuments leaves out empty documents. It adds a line at the top, since
// the parser words its errors differently for the first line.
func decodeDocuments(text string) ([]*yaml.Node, error) {
	var documents []*yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader("\n" + text))
	for {
		next := new(yaml.Node)
		if err := decoder.Decode(next); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		if len(next.Content) == 1 && (next.Content[0].Kind != yaml.ScalarNode || next.Content[0].Tag != "!!null") {
			documents = append(documents, next)
		}
	}
}

type converter struct {
	report *report
	open   map[*yaml.Node]bool // the nodes being converted, to catch an alias inside its own anchor
	weight int
}

func (c *converter) convert(y *yaml.Node) node {
	n := node{shape: rejected, line: max(1, y.Line-1), report: c.report}
	c.weight += nodeWeight + len(y.Value)
	if c.weight > maxWeight {
		return n
	}
	if y.Kind == yaml.AliasNode {
		if c.open[y.Alias] {
			n.fail("the alias *%s is inside its own anchor", y.Value)
			return n
		}
		return c.convert(y.Alias)
	}
	standardTags := []string{"!!str", "!!int", "!!float", "!!bool", "!!null", "!!map", "!!seq", "!!merge"}
	if y.Style&yaml.TaggedStyle != 0 && !slices.Contains(standardTags, y.Tag) {
		n.fail(`YAML tags are not supported; put a value that starts with "!" in quotes`)
		return n
	}
	if len(c.open) > edit.MaxDepth {
		n.fail("%s", tooDeep())
		return n
	}
	c.open[y] = true
	defer delete(c.open, y)
	switch y.Kind {
	case yaml.SequenceNode:
		n.shape = list
		for _, item := range y.Content {
			n.items = append(n.items, c.convert(item))
		}
	case yaml.MappingNode:
		n.shape, n.entries = mapping, c.entries(y)
	default:
		return scalarNode(y, n)
	}
	return n
}

func scalarNode(y *yaml.Node, n node) node {
	n.value = y.Value
	if y.Style&^yaml.TaggedStyle == 0 {
		if cause := explainLookalike(y.Value); cause != "" {
			n.fail("%s", cause)
			return n
		}
		n.value = trim(y.Value)
		n.bare = y.Style == 0 || y.Tag != "!!str"
	}
	n.shape = scalar
	if y.Tag == "!!null" {
		n.shape = absent
	}
	return n
}

// entries gives a mapping's own entries, then those that it merges and doesn't override.
func (c *converter) entries(y *yaml.Node) []entry {
	var entries, merged []entry
	lines := map[string]int{}
	for pair := range slices.Chunk(y.Content, 2) {
		key, value := c.convert(pair[0]), c.convert(pair[1])
		first, repeated := lines[key.value]
		switch {
		case key.shape == rejected:
			entries = append(entries, entry{key, key})
		case key.shape == list || key.shape == mapping:
			key.fail(`a key must be text; put a value that starts with "{" or "[" in quotes`)
		case pair[0].Tag == "!!merge":
			merged = append(merged, mergedEntries(value)...)
		case repeated:
			key.fail("duplicate key %q (first on line %d)", key.value, first)
		default:
			lines[key.value] = key.line
			entries = append(entries, entry{key, value})
		}
	}
	for _, e := range merged {
		if _, overridden := lines[e.key.value]; !overridden {
			lines[e.key.value] = e.key.line
			e.key.merged = true
			entries = append(entries, e)
		}
	}
	return entries
}

func mergedEntries(sources node) []entry {
	var entries []entry
	for _, source := range sources.named("<<").list() {
		entries = append(entries, source.mapping()...)
	}
	return entries
}
