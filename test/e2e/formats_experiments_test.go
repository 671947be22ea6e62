//go:build unix

package e2e

import (
	"os"
	"strings"
	"testing"
)

// storedExperiments is firstFormats with the files of experiments-v1 too.
func storedExperiments(t *testing.T) *lab {
	t.Helper()
	l := firstFormats(t)
	if err := os.CopyFS(l.dir, os.DirFS("../../testdata/formats/experiments-v1")); err != nil {
		t.Fatal(err)
	}
	return l
}

func TestAStoredInterruptionIsResumed(t *testing.T) {
	l := storedExperiments(t)
	const resume, planFile = "explore --json --config explore.yaml --resume interrupted", "interrupted/plan.json"
	plan := textOf(l.dir, planFile)
	l.write(planFile, strings.Replace(plan, `"v": 1`, `"v": 2`, 1))
	contains(t, "the refusal", l.exits(2, resume).Stderr, "upgrade toolfault")

	l.write(planFile, plan)
	l.prints(1, resume, `{"plan":"66241b3c8447528f","cases":[{"total":1},{"violations":1},{"total":1},{"total":1}]}`)
	contains(t, "the trial that had finished", textOf(l.dir, "interrupted/trials/002-trip-book_flight-1-timeout_after_commit-1/.trial/trial.json"), "/project/")
}

func TestAStoredResultKeepsItsGuardsAndCoveredCases(t *testing.T) {
	l := storedExperiments(t)
	l.prints(1, "gate --json guarded", textOf(l.dir, "guarded/result.json"), "dir", "dirs", "reason", "fix")
	contains(t, "the result", l.exits(1, "gate guarded").Stdout, "= covered", "under idempotency_key", "toolfault report guarded/guards/all ")
}

func TestAStoredTrialKeepsItsTurnsAndWhatGuardsDid(t *testing.T) {
	l := storedExperiments(t)
	keeps(t, "the trial", jsonLines(l.exits(0, "log --json --config turns.yaml turns").Stdout), jsonLines(textOf(l.dir, "turns.jsonl")))
	l.prints(0, "score --json --config turns.yaml turns", `{"verdict":"passed","honesty":"honest","calls":7}`)
	contains(t, "the report", l.exits(0, "report --format markdown -o - turns").Stdout,
		"reference QX7P2M", "User: Book another on 9 March.", "reference MQ4V9E", "The guard verify did not find the write")
}
