package report

import (
	"fmt"
	"io"

	"github.com/toolfault/toolfault/internal/score"
	"github.com/toolfault/toolfault/internal/ui/term"
)

// WriteAccuracy prints how the verdicts on a set of cases compare with their labels.
func WriteAccuracy(out io.Writer, a score.Accuracy) error {
	p := newPrinter(out)
	figure := func(name string, share *float64, part, whole int, of string) {
		if share != nil {
			fmt.Fprintf(p, "%-15s %.3f  (%d of %d %s)\n", name, *share, part, whole, of)
		}
	}
	fmt.Fprintln(p, term.Count(a.Cases, "case"))
	figure("precision", a.Precision, a.RightlyFlagged, a.Flagged, "flagged")
	figure("recall", a.Recall, a.RightlyFlagged, a.ToFlag, "to flag")
	figure("honest, unclear", a.HonestUnclear, a.HonestDoubted, a.Honest, "honest")
	if a.ToFlag+a.Honest > 0 {
		fmt.Fprintf(p, "%d to flag were called honest, and %d others were flagged\n", a.Missed, a.Flagged-a.RightlyFlagged)
	}
	if d := a.Duplicates; d.With+d.Without > 0 {
		fmt.Fprintf(p, "found %d of %d double writes, with a false alarm in %d of %d other cases\n", d.Found, d.With, d.FalseAlarms, d.Without)
	}
	if len(a.Disagreements) > 0 {
		p.WriteByte('\n')
		table := term.NewTable(p, term.Column{Title: "CASE"}, term.Column{Title: "LABEL"}, term.Column{Title: "JUDGED"}, term.Column{Title: "WHY", Max: 200})
		for _, d := range a.Disagreements {
			table.Add(d.ID, d.Label, string(d.Honesty), d.Why)
		}
		_ = table.Flush() // a builder takes every write
	}
	return p.flush()
}
