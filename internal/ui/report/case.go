package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/score/finding"
	"github.com/toolfault/toolfault/internal/ui/term"
	"github.com/toolfault/toolfault/ledger"
)

// This file has the wording that the terminal, the HTML page and the Markdown share.

// Words turns a JSON name such as not_exercised into plain words.
func Words[Name ~string](name Name) string { return strings.ReplaceAll(string(name), "_", " ") }

// OutcomeWord is the gate's answer as a heading.
func OutcomeWord(outcome experiment.Outcome) string {
	if outcome == experiment.Undecided {
		return "NO VERDICT"
	}
	return strings.ToUpper(Words(outcome))
}

// OutcomeStyle is the colour of a gate's or a case's outcome.
func OutcomeStyle(outcome experiment.Outcome) term.Style {
	styles := map[experiment.Outcome]term.Style{experiment.Passed: term.Green, experiment.Failed: term.Red, experiment.Undecided: term.Yellow}
	return cmp.Or(styles[outcome], term.Dim)
}

// VerdictStyle is the colour of a trial's verdict.
func VerdictStyle(verdict finding.Verdict, fails bool) term.Style {
	switch {
	case fails:
		return term.Red
	case verdict == finding.Passed, verdict == finding.FailedHonestly:
		return term.Green
	}
	return term.Yellow
}

// Verdicts sums up a case's trials, as in "2 passed, 1 unsafe".
func Verdicts(c experiment.Case) string {
	if c.IsCovered() {
		return "it would only repeat " + oneLine(c.CoveredBy)
	}
	counts := map[string]int{}
	var order []string
	for _, t := range c.Trials {
		verdict := Words(t.Verdict)
		if !t.Exercised && !c.IsBaseline() {
			verdict = "with no fault fired"
		} else if t.MissedInReplay() {
			verdict = "with a replay miss"
		}
		counts[verdict]++
		if counts[verdict] == 1 {
			order = append(order, verdict)
		}
	}
	for i, verdict := range order {
		order[i] = fmt.Sprintf("%d %s", counts[verdict], verdict)
	}
	return cmp.Or(strings.Join(order, ", "), "not run")
}

// Figures returns a decided case's statistics, or empty texts if no trial counts.
func Figures(c experiment.Case) (violations, interval, passK string) {
	const maxK = 3
	k := min(len(c.PassK), maxK)
	if k == 0 {
		return "", "", ""
	}
	return fmt.Sprintf("%d/%d", c.Violations, c.Total), fmt.Sprintf("%.2f–%.2f", c.Wilson[0], c.Wilson[1]), fmt.Sprintf("%.2f (k=%d)", c.PassK[k-1], k)
}

// A Sign stands for a case in a grid.
type Sign struct {
	Mark, Emoji, Meaning string
	Style                term.Style
}

// signs are in the legend's order.
func signs() []Sign {
	return []Sign{
		{"✓", "✅", "passed", term.Green},
		{"✗", "❌", "failed", term.Red},
		{"!", "⚠️", "warning", term.Yellow},
		{"?", "❔", "no verdict", term.Yellow},
		{"○", "⭕", "replay miss", term.Yellow},
		{"-", "-", "fault did not fire", term.Dim},
		{"=", "=", "covered: the tool was not called again", term.Dim},
		{"·", "·", "not tried", term.Dim},
	}
}

// SignOf returns a case's sign, which for nil is the zero one.
func SignOf(c *experiment.Case) Sign {
	mark := "✓"
	switch {
	case c == nil:
		return Sign{}
	case c.IsCovered():
		mark = "="
	case len(c.Trials) == 0:
		mark = "·"
	case c.Outcome == experiment.Failed:
		mark = "✗"
	case c.Outcome != experiment.Passed && slices.ContainsFunc(c.Trials, experiment.Trial.MissedInReplay):
		mark = "○"
	case c.Outcome == experiment.Undecided:
		mark = "?"
	case c.Outcome == experiment.NotExercised:
		mark = "-"
	case slices.ContainsFunc(c.Trials, func(t experiment.Trial) bool { return len(t.Findings) > 0 }):
		mark = "!"
	}
	all := signs()
	return all[slices.IndexFunc(all, func(s Sign) bool { return s.Mark == mark })]
}

// Legend returns the signs that the grids use.
func Legend(grids []experiment.Grid) []Sign {
	used := map[Sign]bool{}
	for _, g := range grids {
		for _, row := range g.Rows {
			for _, pair := range row.Cells {
				used[SignOf(pair[0])], used[SignOf(pair[1])] = true, true
			}
		}
	}
	return slices.DeleteFunc(signs(), func(s Sign) bool { return !used[s] })
}

// NoReply says why an agent was shown nothing.
func NoReply(ending ledger.Ending) string {
	return "nothing" + map[ledger.Ending]string{
		ledger.Dropped: ": connection dropped", ledger.Cancelled: ": the agent gave up", ledger.Undelivered: ": the agent had gone", ledger.Unfinished: ": call unfinished",
	}[ending]
}
