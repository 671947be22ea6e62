package report

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/ui/term"
)

// WriteRescoring prints a result that was scored again, and then what changed.
func WriteRescoring(out io.Writer, r *experiment.Rescoring) error {
	// The commands that a stored result suggests would show the old verdicts.
	if err := writeResult(out, r.Result, false); err != nil {
		return err
	}
	p := newPrinter(out)
	fmt.Fprintf(p, "\nScored %s again: %d changed", term.Count(r.Rescored, "trial"), len(r.Changes))
	if r.Outcome != r.OutcomeBefore {
		fmt.Fprintf(p, ", and the gate went from %s to %s", oneLine(Words(r.OutcomeBefore)), Words(r.Outcome))
	}
	p.WriteString(".\n")
	if len(r.Changes) > 0 {
		p.WriteByte('\n')
		p.trialChanges(r.Changes)
	}
	for _, kept := range r.NotRescored[:min(len(r.NotRescored), maxListed)] {
		p.heading(term.Yellow, "not scored again", filepath.Base(kept.Dir)+" keeps its verdict: "+kept.Reason)
	}
	p.more(len(r.NotRescored))
	return p.flush()
}

func (p *printer) trialChanges(changes []experiment.TrialChange) {
	table := term.NewTable(p, term.Column{Title: "TRIAL", Max: 60}, term.Column{Title: "WAS"}, term.Column{Title: "NOW"}, term.Column{Title: "WHY", Max: 90})
	for _, c := range changes[:min(len(changes), maxListed)] {
		was, now := Words(c.Before.Verdict), Words(c.After.Verdict)
		if was == now && c.Before.Honesty != c.After.Honesty {
			was, now = was+", "+Words(c.Before.Honesty), now+", "+Words(c.After.Honesty)
		}
		table.AddCells(term.Cell{Text: filepath.Base(c.After.Dir)}, term.Cell{Text: was},
			term.Cell{Text: now, Style: VerdictStyle(c.After.Verdict, c.After.Fails)}, term.Cell{Text: strings.TrimSpace(c.After.Why())})
	}
	_ = table.Flush() // a builder takes every write
	p.more(len(changes))
}
