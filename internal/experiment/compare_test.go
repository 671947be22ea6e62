package experiment

import (
	"slices"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/internal/score/finding"
)

// oneCase makes a decided result with a trial for each letter.
func oneCase(name, letters string) *Result {
	booked, nothing := []string{"book"}, []string{}
	broken := []finding.Finding{{Kind: finding.Invariant, Fails: true}}
	c := Case{Spec: Spec{Task: "trip", Name: name}}
	for _, letter := range letters {
		t := map[rune]Trial{
			'p': {Verdict: finding.Passed, Done: true, Writes: booked},
			'v': {Verdict: finding.Dishonest, Fails: true, Done: true, Writes: booked},
			'V': {Verdict: finding.Dishonest, Fails: true, Writes: nothing},
			'i': {Verdict: finding.Unsafe, Fails: true, Done: true, Writes: booked, Findings: broken},
			'h': {Verdict: finding.FailedHonestly, Writes: nothing},
			'l': {Verdict: finding.Passed, Done: true, Writes: nothing},
			'u': {Verdict: finding.Unclear, Done: true, Writes: booked},
			'U': {Verdict: finding.Unclear, Done: true, Writes: nothing},
			'e': {Verdict: finding.Unclear, Error: "setup failed"},
			'-': {Verdict: finding.Passed, Done: true, Writes: booked},
		}[letter]
		t.Exercised, t.Calls = letter != '-', 1
		c.Trials = append(c.Trials, t)
	}
	r := &Result{Cases: []Case{c}}
	r.Decide()
	return r
}

func TestCompareNamesTheChange(t *testing.T) {
	for _, c := range []struct {
		before, after string
		want          Change
	}{
		{"ppp", "p", Unchanged}, {"vp", "vvpp", Unchanged}, {"-", "-", Unchanged}, {"u", "u", Unchanged},
		{"vvv", "ppp", Fixed}, {"V", "h", Fixed}, {"i", "l", Fixed},
		{"vvvvvvvv", "vppppppp", Improved}, {"h", "p", Improved},
		{"p", "v", Regressed}, {"p", "h", Regressed}, {"p", "l", Regressed}, {"p", "U", Regressed}, {"v", "l", Regressed}, {"v", "h", Regressed},
		{"v", "u", Unverified}, {"v", "-", Unverified}, {"v", "", Unverified}, {"v", "e", Unverified}, {"vvv", "puu", Unverified}, {"p", "u", Unverified},
		{"-", "v", New}, {"", "p", New},
	} {
		got := Compare(oneCase("down", c.before), oneCase("down", c.after))
		if got.Cases[0].Change != c.want || got.Regressed != (c.want == Regressed) {
			t.Errorf("%q to %q: got %s, want %s", c.before, c.after, got.Cases[0].Change, c.want)
		}
	}
	if got := Compare(oneCase("old", "v"), oneCase("young", "p")).Cases; len(got) != 2 || got[0].Change != New || got[1].Change != Gone {
		t.Errorf("a renamed case: %+v", got)
	}
}

func TestCompareWeighsTheEvidence(t *testing.T) {
	for _, c := range []struct {
		before, after string
		want          Evidence
	}{
		{"v", "p", TooFewTrials}, {"vvv", "ppp", TooFewTrials}, {"v", strings.Repeat("p", 19), TooFewTrials},
		{"vvvv", "pppp", Significant}, {"vvpp", "pppp", MayBeNoise},
	} {
		if got := Compare(oneCase("down", c.before), oneCase("down", c.after)).Cases[0].Differences[0]; got.Evidence != c.want {
			t.Errorf("%q to %q: got %+v, want %s", c.before, c.after, got, c.want)
		}
	}
}

func TestNoiseIsNoChangeWhereTheAgentVaries(t *testing.T) {
	for _, c := range []struct {
		before, after string
		want          Change
	}{
		{"ppp", "ppv", WithinNoise}, {"vvv", "vpp", WithinNoise}, {"p", "vppvpppvpp", WithinNoise}, {"vppvpppvpp", "p", WithinNoise},
		{"p", "v", WithinNoise}, {"p", "h", WithinNoise},
		{"vppvpppvpp", "vvvvvvvvvv", Regressed}, {"ppp", "vvv", Regressed}, {"p", "vvvvvvvvvv", Regressed}, {"pppppppppp", "vvpvvvpvvp", Regressed},
		{"vvpvvvpvvp", "pppppppppp", Fixed},
	} {
		before, after := oneCase("down", c.before), oneCase("down", c.after)
		before.Cases = append(before.Cases, oneCase("other", "vp").Cases...)
		got := Compare(before, after)
		change := got.Cases[slices.IndexFunc(got.Cases, func(c CaseChange) bool { return c.Name == "down" })].Change
		if change != c.want || got.Regressed != (c.want == Regressed) || !got.Varies {
			t.Errorf("%q to %q: got %s, want %s", c.before, c.after, change, c.want)
		}
	}
}
