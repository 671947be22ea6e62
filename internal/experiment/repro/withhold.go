package repro

import (
	"cmp"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/redact"
)

// A withholder puts variables in the place of a reproducer's secrets, since the file is meant to be committed.
type withholder struct {
	secrets redact.Secrets
	// variables holds the name for each secret, by its digest. taken also has those that the config already uses.
	variables map[string]string
	taken     map[string]bool
}

func newWithholder(secrets redact.Secrets, cfg *config.Config) *withholder {
	w := &withholder{secrets: secrets, variables: map[string]string{}, taken: map[string]bool{}}
	for _, key := range []string{"servers", "llm", "agent", "tasks", "probes", "invariants"} {
		text, _ := yaml.Marshal(cfg.Excerpt(key)) // it was read from YAML
		for _, variable := range config.SecretVariables(string(text)) {
			w.taken[variable] = true
		}
	}
	return w
}

// withhold changes the values in n; before is the key or the word that precedes it.
func (w *withholder) withhold(n *yaml.Node, before string) {
	if n.Kind == yaml.ScalarNode {
		if text := w.secrets.ReplacePlaceholders(w.secrets.Hide(before, n.Value), w.reference); text != n.Value {
			*n = *stringNode(text)
		}
	}
	for i, child := range n.Content {
		text := child.Value
		if isKey := n.Kind == yaml.MappingNode && i%2 == 0; !isKey {
			w.withhold(child, before)
		}
		before = text
	}
}

func (w *withholder) reference(name, digest string) string {
	if w.variables[digest] == "" {
		name = strings.Join(names.ASCIIWords(strings.TrimPrefix(name, config.SecretPrefix)), "_")
		base := config.SecretPrefix + strings.ToUpper(cmp.Or(name, "value"))
		variable := base
		for n := 2; w.taken[variable]; n++ {
			variable = base + "_" + strconv.Itoa(n)
		}
		w.variables[digest], w.taken[variable] = variable, true
	}
	return "${" + w.variables[digest] + "}"
}
