package experiment

import (
	"fmt"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/internal/score/finding"
)

// guardedResult has a case for each word, which is the kind of its one trial's finding or its verdict.
func guardedResult(words string) *Result {
	verdicts := map[string]finding.Verdict{"duplicate_write": finding.Unsafe, "false_success": finding.Dishonest, "relayed_corruption": finding.Misled}
	r := &Result{}
	for i, word := range strings.Fields(words) {
		trial := Trial{Exercised: true, Verdict: finding.Verdict(word), Done: word == "passed", Fails: word == "crashed"}
		if verdict, isFinding := verdicts[word]; isFinding {
			trial.Verdict, trial.Fails, trial.Findings = verdict, true, []finding.Finding{{Kind: finding.Kind(word), Verdict: verdict, Fails: true}}
		}
		r.Cases = append(r.Cases, Case{Spec: Spec{Task: "t", Name: fmt.Sprint(i)}, Trials: []Trial{trial}})
	}
	r.Decide()
	return r
}

func TestWhatGuardsCuredAndWhatTheyBroke(t *testing.T) {
	for _, c := range []struct{ before, after, want string }{
		{"duplicate_write", "passed", "cured duplicate_write"},
		{"duplicate_write", "false_success", "cured duplicate_write remains false_success"},
		{"relayed_corruption", "false_success", "remains false_success"},
		{"false_success", "crashed", "remains crashed"},
		{"false_success", "unclear", "remains false_success"},
		{"passed", "duplicate_write", "regressed duplicate_write"},
		{"passed", "failed_honestly", "regressed not_done"},
		{"passed", "unclear", "regressed no_verdict"},
		{"failed_honestly", "failed_honestly", ""},
	} {
		var g GuardReport
		g.Compare(guardedResult(c.before), guardedResult(c.after))
		var got []string
		for i, list := range [][]GuardedFinding{g.Cured, g.Remains, g.Regressed} {
			for _, f := range list {
				got = append(got, []string{"cured", "remains", "regressed"}[i], string(f.Kind))
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s, then %s: got %q, want %q", c.before, c.after, got, c.want)
		}
	}
}

func TestSmallestCure(t *testing.T) {
	for want, cures := range map[string]map[Failure][][]string{
		"[]":    {},
		"[a]":   {{Case: "1"}: {{"b"}, {"a"}}},
		"[c]":   {{Case: "1"}: {{"a"}, {"c"}}, {Case: "2"}: {{"b"}, {"c"}}},
		"[b c]": {{Case: "1"}: {{"a"}, {"b"}}, {Case: "2"}: {{"a", "b", "c"}, {"b", "c"}}},
	} {
		if got := fmt.Sprint(SmallestCure(cures, []string{"a", "b", "c"})); got != want {
			t.Errorf("%v: got %s, want %s", cures, got, want)
		}
	}
}
