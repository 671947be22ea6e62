// Package propose proposes invariants from tools' schemas, clean runs and files that state rules, and
// writes the user's decision on each into the config.
package propose

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/internal/score/propose/stated"
)

// A Kind is a family of rules.
type Kind string

// The kinds.
const (
	Once     Kind = "once"
	Cap      Kind = "cap"
	After    Kind = "after"
	Positive Kind = "positive"
	Bounds   Kind = "bounds"
	// Listed is an invariant that a file holds ready.
	Listed Kind = "listed"
)

// A Candidate is an invariant that nobody has decided on.
type Candidate struct {
	// ID depends only on the kind and on the tools and fields that it is about.
	ID        string   `json:"id"`
	Kind      Kind     `json:"kind"`
	Statement string   `json:"statement"`
	Check     string   `json:"check"`
	Evidence  Evidence `json:"evidence"`

	// tools names all the tools that the check is about, or is nil if that isn't known.
	tools []string
}

// Evidence is what supports a candidate.
type Evidence struct {
	Reason string `json:"reason"`
	// Runs and Calls count the clean runs and the writes that put it to the test.
	Runs  int `json:"runs"`
	Calls int `json:"calls"`
}

// A Dropped candidate is one that a clean run broke, or that couldn't be evaluated.
type Dropped struct {
	ID        string `json:"id"`
	Statement string `json:"statement"`
	Reason    string `json:"reason"`
}

// A Run is one in which no fault fired.
type Run struct {
	Name    string
	History *evidence.History
}

// suggest returns the candidates that hold on every run, best first and with those from files before
// the rest, and the labels of the files' constrained subjects that no tool stands for. Of two listings
// of one tool, the first counts.
func suggest(listed []evidence.Tool, runs []Run, from files, probes []string) (kept []Candidate, dropped []Dropped, unmatched []string) {
	tools := collectTools(listed, runs)
	fromFiles, fields := listedRules(from.invariants, tools), map[*tool][]stated.Field{}
	for _, file := range from.schemas {
		matched := map[string]bool{}
		for _, m := range matchSubjects(file, tools) {
			fromFiles, fields[m.tool], matched[m.subject.Label] = append(fromFiles, m.rules()...), append(fields[m.tool], m.fields()...), true
		}
		for _, s := range file.Subjects {
			if !matched[s.Label] && (s.Unique != nil || slices.ContainsFunc(s.Fields, stated.Field.IsConstrained)) {
				unmatched = append(unmatched, s.Label)
			}
		}
	}
	var fromTools []Candidate
	reads := readsByPlace(tools)
	for _, t := range tools {
		if t.write {
			fromTools = append(fromTools, slices.Concat(onceRules(t), linkedRules(t, reads), schemaRules(t, fields[t]))...)
		}
	}
	slices.SortStableFunc(fromFiles, byPriority)
	slices.SortStableFunc(fromTools, byPriority)
	judge, seen := newJudge(runs, probes), map[string]bool{}
	for _, c := range append(fromFiles, fromTools...) {
		if seen[c.ID] || seen[c.Check] {
			continue
		}
		seen[c.ID], seen[c.Check] = true, true
		if reason := judge.refute(c); reason != "" {
			dropped = append(dropped, Dropped{c.ID, c.Statement, reason})
		} else {
			kept = append(kept, c)
		}
	}
	return kept, dropped, unmatched
}

// byPriority puts the candidates that runs have tested first, and then those that guard against the
// most harm.
func byPriority(a, b Candidate) int {
	kinds := []Kind{Listed, Once, Cap, After, Positive, Bounds}
	return cmp.Or(
		min(b.Evidence.Calls, 1)-min(a.Evidence.Calls, 1),
		slices.Index(kinds, a.Kind)-slices.Index(kinds, b.Kind),
		b.Evidence.Calls-a.Evidence.Calls)
}

func newCandidate(kind Kind, t *tool, about []string, statement, check string, evidence Evidence) Candidate {
	const maxSlugLength = 24
	slug := strings.Map(func(r rune) rune {
		if r == '-' || 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
			return r
		}
		return -1
	}, strings.Join(names.Words(t.name), "-"))
	slug = cmp.Or(strings.Trim(slug[:min(len(slug), maxSlugLength)], "-"), "tool")
	digest := sha256.Sum256(fmt.Appendf(nil, "%q %q", t.label(), about))
	c := Candidate{ID: fmt.Sprintf("%s-%s-%x", kind, slug, digest[:3]), Kind: kind, Statement: statement, Check: check, Evidence: evidence}
	if !t.byPart && kind != Listed {
		c.tools = []string{t.name}
	}
	return c
}

func evidenceOf(reason string, uses []use) Evidence {
	runs := map[int]bool{}
	for _, u := range uses {
		runs[u.run] = true
	}
	return Evidence{reason, len(runs), len(uses)}
}
