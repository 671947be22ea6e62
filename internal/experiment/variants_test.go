package experiment

import (
	"fmt"
	"testing"

	"github.com/toolfault/toolfault/internal/score/finding"
)

// resultWith has a case and a trial for each finding.
func resultWith(findings ...finding.Finding) *Result {
	r := &Result{Kind: Explore}
	for i, f := range findings {
		f.Tool, f.Fails = "book", true
		trial := Trial{Dir: fmt.Sprint(i), Exercised: true, Verdict: finding.Unsafe, Fails: true, Findings: []finding.Finding{f}}
		r.Cases = append(r.Cases, Case{Spec: Spec{Task: "t", Name: fmt.Sprint(i)}, Trials: []Trial{trial}})
	}
	r.Decide()
	return r
}

func TestCausesAreRankedByHarm(t *testing.T) {
	var kinds []finding.Kind
	for _, c := range resultWith(finding.Finding{Kind: finding.NotDone}, finding.Finding{Kind: finding.FalseSuccess}, finding.Finding{Kind: finding.DuplicateWrite}).Findings {
		kinds = append(kinds, c.Kind)
	}
	if fmt.Sprint(kinds) != "[duplicate_write false_success not_done]" {
		t.Error(kinds)
	}
}

func TestACausesWordsAreTrueOfAllItsTrials(t *testing.T) {
	for want, details := range map[string][2]string{
		"book took effect twice: call 2 repeated it": {"book took effect twice: call 2 repeated it", "book took effect twice: call 2 repeated it"},
		"book took effect twice":                     {"book took effect twice: call 2 repeated it", "book took effect twice: call 3 repeated it"},
		"book took effect more than once":            {"book took effect twice: call 2 repeated it", "book took effect 3 times: call 2 repeated it"},
	} {
		c := resultWith(
			finding.Finding{Kind: finding.DuplicateWrite, Detail: details[0], Faults: "hang", Guards: "a,b", Fix: finding.WithGuards("Stop.", "a,b")},
			finding.Finding{Kind: finding.DuplicateWrite, Detail: details[1], Faults: "timeout,hang", Guards: "b", Fix: finding.WithGuards("Stop.", "b")},
		).Findings[0]
		if c.Detail != want || c.Fix != finding.WithGuards("Stop.", "b") || fmt.Sprint(c.Faults, c.Dirs) != "[hang timeout] [0 1]" {
			t.Errorf("want %q, got %+v", want, c)
		}
	}
}

func TestAnyFailingTrialsCaseCanBeRunAgain(t *testing.T) {
	r := resultWith(finding.Finding{Kind: finding.NotDone}, finding.Finding{Kind: finding.NotDone})
	r.Cases[1].Name = "passes" + Then + "fails"
	for _, change := range []func(){func() {}, func() { r.MaxRate = new(1.0) }, func() { r.Cases[1].Trials[0].Exercised = false }} {
		change()
		r.Decide()
		title := r.Cases[1].Title()
		plan := r.PlanOfFailures(1, title)
		if err := plan.KeepCases([]string{title}); err != nil || len(plan.Cases) != 2 || plan.Cases[1].Title() != title {
			t.Errorf("%v: %+v", err, plan.Cases)
		}
	}
}
