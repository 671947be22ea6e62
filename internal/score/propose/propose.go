// Package propose proposes invariants from tools' schemas and clean runs, and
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
	"github.com/toolfault/toolfault/internal/score/invariant"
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
)

// A Candidate is an invariant that nobody has decided on.
type Candidate struct {
	// ID depends only on the kind and on the tools and fields that it is about.
	ID        string   `json:"id"`
	Kind      Kind     `json:"kind"`
	Statement string   `json:"statement"`
	Check     string   `json:"check"`
	Evidence  Evidence `json:"evidence"`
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

// Suggest returns the candidates that hold on every run, best first. Of two
// listings of one tool, the first counts.
func Suggest(listed []evidence.Tool, runs []Run) (kept []Candidate, dropped []Dropped) {
	worlds := make([]*invariant.World, len(runs))
	for i, run := range runs {
		worlds[i] = invariant.NewWorld(run.History, "")
	}
	refute := func(c Candidate) string {
		if err := invariant.Compile(c.Check); err != nil {
			return err.Error()
		}
		for i, world := range worlds {
			if holds, err := world.Holds(c.Check); err != nil {
				return fmt.Sprintf("%v, in %s", err, runs[i].Name)
			} else if !holds {
				return "broken in " + runs[i].Name
			}
		}
		return ""
	}
	tools := collectTools(listed, runs)
	for _, t := range tools {
		if !t.write {
			continue
		}
		for _, c := range slices.Concat(onceRules(t), linkedRules(t, tools), boundRules(t)) {
			if reason := refute(c); reason != "" {
				dropped = append(dropped, Dropped{c.ID, c.Statement, reason})
			} else {
				kept = append(kept, c)
			}
		}
	}
	slices.SortStableFunc(kept, byPriority)
	return kept, dropped
}

// byPriority puts the candidates that runs have tested first, and then those that guard against the
// most harm.
func byPriority(a, b Candidate) int {
	kinds := []Kind{Once, Cap, After, Positive, Bounds}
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
	return Candidate{fmt.Sprintf("%s-%s-%x", kind, slug, digest[:3]), kind, statement, check, evidence}
}

func evidenceOf(reason string, uses []use) Evidence {
	runs := map[int]bool{}
	for _, u := range uses {
		runs[u.run] = true
	}
	return Evidence{reason, len(runs), len(uses)}
}
