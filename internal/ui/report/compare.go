package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/ui/term"
)

// WriteComparison prints whether anything regressed, and then each case that
// changed or still fails.
func WriteComparison(out io.Writer, c experiment.Comparison) error {
	p := newPrinter(out)
	counts, shared, tooFew, stillFails := map[experiment.Change]int{}, false, false, false
	for _, change := range c.Cases {
		counts[change.Change]++
		shared = shared || change.Before != nil && change.After != nil && !change.After.IsBaseline()
		stillFails = stillFails || change.After != nil && change.After.Outcome == experiment.Failed
		for _, d := range change.Differences {
			tooFew = tooFew || d.Evidence == experiment.TooFewTrials
		}
	}
	var summary []string
	for _, change := range experiment.Changes() {
		if counts[change] > 0 {
			summary = append(summary, fmt.Sprintf("%d %s", counts[change], Words(change)))
		}
	}
	style, word := term.Green, "NO REGRESSION"
	switch {
	case c.Regressed:
		style, word = term.Red, "REGRESSED"
	case !shared:
		style, word = term.Yellow, "NO CASE IN COMMON"
	case counts[experiment.Unverified]+counts[experiment.WithinNoise] > 0:
		style, word = term.Yellow, "NO REGRESSION SEEN"
	}
	if stillFails && !c.Regressed {
		style, summary = term.Yellow, append(summary, "but some cases fail")
	}
	p.heading(style, word, strings.Join(summary, ", "))
	p.field("before", c.Before)
	p.field("after", c.After)
	p.changes(c.Cases, c.Varies)
	if counts[experiment.WithinNoise] > 0 {
		p.WriteString("\nThe agent varies, so a difference within noise is no regression and no fix. To tell, run both with --case NAME and more --trials.\n")
	} else if tooFew && !c.Varies {
		p.WriteString("\nWith so few trials, an agent that varies could differ this much by chance. To tell, run both with --trials 4 at least, or --profile full.\n")
	}
	return p.flush()
}

func (p *printer) changes(cases []experiment.CaseChange, varies bool) {
	styles := map[experiment.Change]term.Style{
		experiment.Regressed: term.Red, experiment.Unverified: term.Yellow, experiment.Fixed: term.Green, experiment.Improved: term.Green,
	}
	table := term.NewTable(p, term.Column{Title: "CASE", Max: 70}, term.Column{Title: "CHANGE"},
		term.Column{Title: "WHAT", Max: 90}, term.Column{Title: "MORE THAN NOISE?"})
	listed := false
	for _, c := range cases {
		if c.Change == experiment.Unchanged && c.After.Outcome != experiment.Failed {
			continue
		}
		listed = true
		table.AddCells(term.Cell{Text: c.Task + "/" + c.Name}, term.Cell{Text: Words(c.Change), Style: styles[c.Change]},
			term.Cell{Text: cmp.Or(c.Reason, verdictsOnBothSides(c))})
		for _, d := range c.Differences {
			measure := map[experiment.Measure]string{
				experiment.Violations: "violations", experiment.TaskDone: "task done",
				experiment.CalledShim: "called the shim", experiment.TookEffect: d.Tool + " took effect",
			}[d.Measure]
			table.Add("", "", fmt.Sprintf("%s: %d/%d → %d/%d", measure, d.Before.Count, d.Before.Total, d.After.Count, d.After.Total), significance(d, varies))
		}
	}
	if listed {
		p.WriteByte('\n')
		_ = table.Flush() // a builder takes every write
	}
}

func verdictsOnBothSides(c experiment.CaseChange) string {
	switch {
	case c.Before == nil:
		return Verdicts(*c.After)
	case c.After == nil:
		return "was " + Verdicts(*c.Before)
	}
	return Verdicts(*c.Before) + " → " + Verdicts(*c.After)
}

func significance(d experiment.Difference, varies bool) string {
	switch {
	case varies && d.Evidence != experiment.Significant && d.IsUnlikelySweep():
		return "yes (every trial changed)"
	case d.Evidence == experiment.TooFewTrials:
		return "too few trials to tell"
	case d.Evidence == experiment.MayBeNoise:
		return fmt.Sprintf("may be noise (p = %.2g)", d.P)
	case d.P < 0.001:
		return "yes (p < 0.001)"
	}
	return fmt.Sprintf("yes (p = %.2g)", d.P)
}
