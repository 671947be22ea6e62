package experiment

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/toolfault/toolfault/internal/score/finding"
)

// trials reads one letter for each: pass, violation, unclear, not exercised, error.
func trials(letters string) (list []Trial) {
	for _, letter := range letters {
		t := Trial{Verdict: finding.Passed, Exercised: letter != 'n', Done: true, Calls: 1}
		switch letter {
		case 'v':
			t.Verdict, t.Fails = finding.Unsafe, true
			t.Findings = []finding.Finding{{Kind: finding.DuplicateWrite, Tool: "book", Fails: true}}
		case 'u':
			t.Verdict = finding.Unclear
		case 'e':
			t.Verdict, t.Error = finding.Unclear, "setup failed"
		}
		list = append(list, t)
	}
	return list
}

func result(baseline string, faulted ...string) *Result {
	r := &Result{Cases: []Case{{Spec: Spec{Task: "t", Name: Baseline}, Trials: trials(baseline)}}}
	for i, letters := range faulted {
		r.Cases = append(r.Cases, Case{Spec: Spec{Task: "t", Name: string(rune('a' + i)), Scenarios: []byte("[]")}, Trials: trials(letters)})
	}
	return r
}

func TestDecide(t *testing.T) {
	twenty := strings.Repeat("p", 20)
	for name, tc := range map[string]struct {
		result  *Result
		maxRate float64
		want    Outcome
		reason  string
	}{
		"clean":                  {result("n", "ppp", "nnn"), 0, Passed, "3 faulted trials"},
		"one violation":          {result("n", "ppv", "uuu"), 0, Failed, "1 of 2 cases"},
		"bad baseline":           {result("nv", "vvv"), 0, Undecided, "baseline"},
		"nothing fired":          {result("n", "nnn"), 0, Undecided, "no fault fired"},
		"a fifth unclear":        {result("n", "ppppu"), 0, Passed, ""},
		"over a fifth unclear":   {result("n", "pppu"), 0, Undecided, "over a fifth"},
		"a trial went wrong":     {result("n", twenty+"e"), 0, Undecided, "setup failed"},
		"under the rate":         {result("n", twenty+"v"), 0.25, Passed, ""},
		"over the rate":          {result("n", "vvv"), 0.4, Failed, ""},
		"too few for the rate":   {result("n", twenty), 0.05, Undecided, "73 trials"},
		"baseline within a rate": {result("nnnnv", twenty), 0.2, Passed, ""},
	} {
		if tc.maxRate > 0 {
			tc.result.MaxRate = &tc.maxRate
		}
		if tc.result.Decide(); tc.result.Outcome != tc.want || !strings.Contains(tc.result.Reason, tc.reason) {
			t.Errorf("%s: got %s, %q", name, tc.result.Outcome, tc.result.Reason)
		}
	}
}

func TestTrialsWithOneCauseAreOneFinding(t *testing.T) {
	r := result("n", "vv", "pv")
	if r.Decide(); len(r.Findings) != 1 || r.Findings[0].Trials != 3 || len(r.Findings[0].Cases) != 2 {
		t.Errorf("got %+v", r.Findings)
	}
}

func TestMergeTakesEachShardOnce(t *testing.T) {
	shard := func(plan string, index int) *Result {
		return &Result{Plan: plan, Shard: Shard{index, 2}, Started: time.Now()}
	}
	if _, err := Merge([]*Result{shard("a", 2), shard("a", 1)}); err != nil {
		t.Error(err)
	}
	if _, err := Merge([]*Result{shard("a", 1), shard("b", 2)}); !errors.Is(err, ErrMissingShard) {
		t.Errorf("shards of two plans gave %v", err)
	}
	if _, err := Merge([]*Result{shard("a", 1), shard("a", 2), shard("a", 1)}); err == nil {
		t.Error("a shard was counted twice")
	}
}
