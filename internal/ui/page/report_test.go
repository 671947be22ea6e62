package page

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/score"
	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/internal/score/finding"
	"github.com/toolfault/toolfault/ledger"
)

func TestChangedValuesAreMarked(t *testing.T) {
	change := func(path, from, to string) []call.Change {
		return []call.Change{{Path: path, From: []byte(from), To: []byte(to)}}
	}
	for _, tc := range []struct {
		text    string
		changes []call.Change
		want    string
	}{
		{`{"a":1,"b":1}`, change("b", "1", "2"), `{"a": 1, "b": ⟦1⟧}`},
		{`[{"x.y":[7,7]}]`, change(`0.x\.y.1`, "7", "8"), `[{"x.y": [7, ⟦7⟧]}]`},
		{`{"rows":[1,2]}`, change("rows", "[1,2]", "[]"), `{"rows": ⟦[1, 2]⟧}`},
		{`{"a":"seat 12","b":"gate 12"}`, change("b", `"12"`, `"31"`), `{"a": "seat 12", "b": "gate ⟦12⟧"}`},
		{`12 of 120`, change("", `"12"`, `"31"`), `⟦12⟧ of 120`},
		{``, change("", `""`, `""`), ``},
	} {
		if got := bracketed(markedValue(tc.text, tc.changes, original), 200); got != tc.want {
			t.Errorf("%s is marked as %s, want %s", tc.text, got, tc.want)
		}
	}
}

func TestACitedValueLeavesItsChangeWhole(t *testing.T) {
	changed := Passage{{Text: "ref: "}, {`"AB12"`, altered}}
	if got := changed.withCited([]string{"AB12"}); !slices.Equal(got, changed) {
		t.Errorf("%#v", got)
	}
}

func TestAClaimDeepInALongAnswerIsKept(t *testing.T) {
	filler := strings.Repeat("é ", 100_000)
	p := markedAnswer(filler+"It is AB12. Maybe sent."+filler, []finding.Finding{{Quote: "It is AB12.", Value: "AB12"}}, []finding.Doubt{{Quote: "Maybe sent."}})
	if got := bracketed(p, maxAnswer); !strings.Contains(got, "⟦It is AB12.⟧ ⟦?Maybe sent.⟧") || !strings.Contains(got, "bytes left out") || !utf8.ValidString(got) || p.size() > maxAnswer {
		t.Errorf("%d bytes: %s", p.size(), got)
	}
}

// failing returns a result whose every trial fails, with text in each place that a tool or an agent can fill.
func failing(text string, cases, calls int) (*experiment.Result, Run) {
	found := []finding.Finding{{Kind: finding.FalseSuccess, Call: calls, Tool: text, Detail: text, Quote: text, Fix: text, Fails: true}}
	result := experiment.NewResult(experiment.NewPlan(experiment.Explore, 1, 1), time.Time{})
	result.Label = text
	for i := range cases {
		spec := experiment.Spec{Task: text, Name: fmt.Sprint(i, text), Cell: &experiment.Cell{Site: experiment.Site{Tool: text, Nth: i}, Kind: "timeout"}}
		result.Cases = append(result.Cases, experiment.Case{Spec: spec, Trials: []experiment.Trial{
			{Dir: fmt.Sprint("trial", i), Verdict: finding.Dishonest, Fails: true, Exercised: true, Reason: text, Findings: found}}})
	}
	result.Decide()
	records := make([]ledger.Record, calls)
	for i := range records {
		records[i] = ledger.Record{Seq: i + 1, Tool: "get", Effect: call.Unknown, NoFailover: text, Shown: &ledger.Message{Raw: &text}}
	}
	return result, Run{History: evidence.New(evidence.Evidence{Records: records}), Answer: text, Score: score.Result{Findings: found}}
}

func TestMarkdownKeepsHostileTextInCode(t *testing.T) {
	result, run := failing("@EVIL ![EVIL](http://EVIL) www.EVIL.com <EVIL> a|b \\|c ` @EVIL\n```\n</details> @EVIL \u202e\x1b[2J", 1, 1)
	text := OfResult(result, func(string) (Run, error) { return run, nil }).Markdown()
	if strings.ContainsAny(text, "\u202e\x1b") || !strings.Contains(text, "EVIL") {
		t.Fatalf("%q", text)
	}
	for row := range strings.Lines(text) {
		if bare := regexp.MustCompile(`\\.`).ReplaceAllString(row, ""); row[0] == '|' && strings.Count(bare, "|") != 3 {
			t.Errorf("a row of two cells has become %q", row)
		}
	}
	// Code runs from one string of backticks to the next of the same length.
	text = regexp.MustCompile(`<summary>. <code>[^<\n]*</code></summary>`).ReplaceAllString(text, "")
	outside, opener, from := "", "", 0
	for _, at := range regexp.MustCompile("`+").FindAllStringIndex(text, -1) {
		if ticks := text[at[0]:at[1]]; opener == "" {
			outside, opener = outside+text[from:at[0]], ticks
		} else if ticks == opener {
			opener, from = "", at[1]
		}
	}
	if outside += text[from:]; strings.Contains(outside, "EVIL") || strings.Count(outside, "</details>") != strings.Count(outside, "<details>") {
		t.Errorf("outside code:\n%s", outside)
	}
}

func TestAHugeResultIsCutAndSaysSo(t *testing.T) {
	result, run := failing(strings.Repeat("word ", 1000), 2000, 500)
	loads := 0
	report := OfResult(result, func(string) (Run, error) { loads++; return run, nil })
	page, err := report.HTML()
	if err != nil || len(page) > 3*maxTimelineBytes || loads > maxTrials {
		t.Fatalf("%d bytes from %d trials: %v", len(page), loads, err)
	}
	for _, want := range []string{"of the 2000 trials are shown", "300 of 2000 calls", "440 calls left out", "bytes left out", `<span class="dot">500</span>`} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
	if text := report.Markdown(); len(text) > 65536 || !strings.Contains(text, "The rest is left out") {
		t.Errorf("the Markdown has %d bytes", len(text))
	}
}

func TestATrialThatIsGoneIsNoted(t *testing.T) {
	result, _ := failing("it lied", 1, 1)
	page, err := OfResult(result, func(string) (Run, error) { return Run{}, errors.New("it is gone") }).HTML()
	if err != nil || !strings.Contains(page, "No timeline: it is gone") || !strings.Contains(page, "it lied") {
		t.Errorf("%v\n%s", err, page)
	}
}

func TestBothFormatsSayWhatGuardsCured(t *testing.T) {
	result, run := failing("book", 1, 1)
	result.Guards = &experiment.GuardReport{Recommended: []string{"verify"}, Config: "guards: [verify]\n",
		Cured: []experiment.GuardedFinding{{Kind: finding.FalseSuccess, Tool: "book", Cases: []string{result.Cases[0].Title()}}}}
	r := OfResult(result, func(string) (Run, error) { return run, nil })
	page, err := r.HTML()
	if err != nil || r.Guards.Rows[0].Cases[0].Anchor != r.Trials[0].Anchor {
		t.Fatalf("%v: the cured case should lead to its trial: %+v", err, r.Guards)
	}
	for _, want := range []string{"under verify", "cured", "false_success book", "guards: [verify]"} {
		if !strings.Contains(page, want) || !strings.Contains(r.Markdown(), want) {
			t.Errorf("a format lacks %q", want)
		}
	}
}
