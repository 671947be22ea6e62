package config

import (
	"encoding/json"
	"os"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/fileio"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/score/invariant"
)

// readInvariantFile reports the file's problems at the line that names it.
func (c *Config) readInvariantFile(n node) []invariant.Invariant {
	if n.accepts(textSchema()) {
		return nil
	}
	path := c.resolvePath(n.word(), os.LookupEnv)
	c.invariantFiles = append(c.invariantFiles, path)
	data, err := readFile(path)
	if err != nil {
		n.fail("%v; an invariant has an id and a check, or is the name of a file of them", err)
		return nil
	}
	r := &report{file: n.word()}
	var invariants []invariant.Invariant
	for _, item := range invariantsIn(data, r) {
		invariants = append(invariants, c.readInvariant(c.fromARC(item)))
	}
	for _, problem := range r.problems {
		n.fail("%s", problem)
	}
	return invariants
}

// OfferedInvariants reads a file of invariants as candidates, so it compiles none. It leaves out those
// that were rejected or retired.
func (c *Config) OfferedInvariants(path string, data []byte) (offered []invariant.Invariant, _ error) {
	r := &report{file: path}
	for _, item := range invariantsIn(data, r) {
		if inv, _, _ := readInvariantFields(c.fromARC(item)); !names.Among(inv.Status, "rejected disabled") {
			offered = append(offered, inv)
		}
	}
	return offered, r.err()
}

// invariantsIn takes a list, one invariant, or a list under "invariants" or "candidates".
func invariantsIn(data []byte, r *report) []node {
	if text, _ := fileio.DecodeText(data); json.Valid([]byte(text)) {
		data = jsonAsYAML([]byte(text))
	}
	root := parseDocument(data, r)
	if root.shape == absent {
		r.add(1, "the file is empty; for no invariants, write []")
	}
	for _, e := range root.entries {
		if names.Among(normalizeName(e.key.value), "invariants candidates") {
			root = e.value
		}
	}
	items := root.list()
	for i := range items {
		items[i] = items[i].named("an invariant")
	}
	return items
}

// arcKeys are those that ARC keeps for itself. Its own evaluator reads none of them.
const arcKeys = "source metadata approved_by applies_when evaluator downgrade_history track_record " +
	"citation citation_unverified sources support counter_examples created_at"

// isARCs reports whether an invariant has a key that only ARC's have. Any other that stands in the
// config itself is left as it is written.
func isARCs(n node) bool {
	return slices.ContainsFunc(n.entries, func(e entry) bool { return names.Among(e.key.value, arcKeys+" candidate_id check_expr") })
}

// fromARC rewrites an invariant of ARC's as one of ours, and leaves one of ours as it means.
func (c *Config) fromARC(n node) node {
	n.entries = slices.DeleteFunc(slices.Clone(n.entries), func(e entry) bool { return names.Among(e.key.value, arcKeys) })
	isQuarantined := false
	for i := range n.entries {
		key, value := &n.entries[i].key.value, &n.entries[i].value.value
		switch word := strings.ToLower(trim(*value)); normalizeName(*key) {
		case "candidateid":
			*key = "id"
		case "check", "checkexpr":
			*key, *value = "check", invariant.FromARC(*value, c.ProbeNames())
		case "severity":
			if names.Among(word, "high medium low") { // in ARC each of them fails the build
				*value = "critical"
			}
		case "status":
			isQuarantined = word == "quarantined"
			if ours := map[string]string{"pending": "proposed", "deprecated": "disabled", "quarantined": "active"}[word]; ours != "" {
				*value = ours
			}
		}
	}
	if isQuarantined { // it is still checked, and fails nothing
		text := func(value string) node { return node{shape: scalar, value: value, line: n.line, report: n.report} }
		n.entries = slices.DeleteFunc(n.entries, func(e entry) bool { return normalizeName(e.key.value) == "severity" })
		n.entries = append(n.entries, entry{text("severity"), text("warning")})
	}
	return n
}
