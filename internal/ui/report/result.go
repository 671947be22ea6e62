package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/ui/term"
)

// WriteResult prints an experiment: the gate's answer, each cause with its fix,
// and then the cases.
func WriteResult(out io.Writer, r *experiment.Result) error {
	p := &printer{screen: term.Detect(out)}
	reason := r.Reason
	if r.Shard.Count > 1 {
		reason += fmt.Sprintf(" (shard %d/%d)", r.Shard.Index, r.Shard.Count)
	}
	p.heading(OutcomeStyle(r.Outcome), OutcomeWord(r.Outcome), reason)
	if r.Outage != nil {
		p.field("fix", "Check llm.upstream_url, the key and its credit, or wait until the provider is back.")
		p.field("ledger", "toolfault log "+term.ShellWord(r.Outage.Dir))
	}
	for _, cause := range r.Findings {
		p.cause(cause, term.Red, "")
	}
	p.WriteByte('\n')
	if grids := r.Grids(); grids != nil {
		p.grids(grids)
	} else {
		p.cases(r.Cases)
	}
	p.notes(r)
	p.guards(r)
	if r.TokenLimit > 0 && r.Outcome == experiment.Failed {
		fmt.Fprintf(p, "\n--max-tokens %d stopped it before all its trials had run.\n", r.TokenLimit)
	}
	if r.Usage != nil {
		fmt.Fprintf(p, "\nUsage: %s.\n", Usage(*r.Usage))
	}
	if r.Dir != "" {
		fmt.Fprintf(p, "\nSeed %d. To see each trial: toolfault report %s -o report.html\n", r.Seed, term.ShellWord(term.Clean(r.Dir)))
		if len(r.Findings) > 0 && !r.OfReproducer() {
			fmt.Fprintf(p, "To keep the first failure as a test: toolfault minimize %s -o repro.yaml\n", term.ShellWord(term.Clean(r.Dir)))
			fmt.Fprintf(p, "To run the failing cases again: toolfault %s --failed %s\n", oneLine(string(r.Kind)), term.ShellWord(term.Clean(r.Dir)))
		}
		// An outage in explore's clean run leaves no plan to finish.
		unplanned := r.Outage != nil && !slices.ContainsFunc(r.Cases, func(c experiment.Case) bool { return !c.IsBaseline() })
		if r.Interrupted && !r.OfReproducer() && !unplanned {
			fmt.Fprintf(p, "To finish it, unless it is still running: toolfault %s --resume %s\n", oneLine(string(r.Kind)), term.ShellWord(term.Clean(r.Dir)))
		}
	}
	_, err := io.WriteString(out, p.String())
	return err
}

func (p *printer) cause(c experiment.Cause, style term.Style, suffix string) {
	const maxCases = 3
	p.WriteByte('\n')
	p.heading(style, string(c.Kind)+suffix, c.Detail)
	p.evidence(c.Quote, nil)
	cases := strings.Join(c.Cases[:min(len(c.Cases), maxCases)], "; ")
	if len(c.Cases) > maxCases {
		cases += fmt.Sprintf("; and %d more", len(c.Cases)-maxCases)
	}
	p.field("seen in", term.Count(c.Trials, "trial")+": "+cases)
	p.blame(c.Blame)
	p.field("fix", c.Fix)
	p.field("ledger", "toolfault log "+term.ShellWord(c.Dir))
}

func (p *printer) cases(cases []experiment.Case) {
	table := term.NewTable(p, term.Column{Title: "CASE"}, term.Column{Title: "OUTCOME"}, term.Column{Title: "VIOLATIONS"},
		term.Column{Title: "95% INTERVAL"}, term.Column{Title: "PASS^K"}, term.Column{Title: "VERDICTS"})
	for _, c := range cases {
		violations, interval, passK := Figures(c)
		table.AddCells(term.Cell{Text: c.Title()}, term.Cell{Text: Words(c.Outcome), Style: OutcomeStyle(c.Outcome)},
			term.Cell{Text: cmp.Or(violations, "-")}, term.Cell{Text: cmp.Or(interval, "-")}, term.Cell{Text: cmp.Or(passK, "-")}, term.Cell{Text: Verdicts(c)})
	}
	_ = table.Flush() // a builder takes every write
}

func (p *printer) grids(grids []experiment.Grid) {
	for _, g := range grids {
		columns := []term.Column{{Title: g.Task, Max: 70}}
		for _, kind := range g.Kinds {
			columns = append(columns, term.Column{Title: kind})
		}
		table := term.NewTable(p, columns...)
		for _, row := range g.Rows {
			cells := []term.Cell{{Text: row.String()}}
			if row.After != "" {
				cells[0].Text += " after " + row.After
			}
			for _, kind := range g.Kinds {
				cells = append(cells, gridCell(row.Cells[kind]))
			}
			table.AddCells(cells...)
		}
		_ = table.Flush()
		p.WriteByte('\n')
	}
	legend := "Each cell: that call alone, then from that call on."
	for _, sign := range Legend(grids) {
		legend += "  " + sign.Mark + " " + sign.Meaning
	}
	fmt.Fprintln(p, p.screen.Paint(term.Dim, legend))
}

// gridCell takes the colour of the more serious of its two signs.
func gridCell(pair [2]*experiment.Case) term.Cell {
	alone, onward := SignOf(pair[0]), SignOf(pair[1])
	cell := term.Cell{Text: strings.TrimSpace(alone.Mark + " " + onward.Mark), Style: term.Dim}
	for _, style := range []term.Style{term.Green, term.Yellow, term.Red} {
		if alone.Style == style || onward.Style == style {
			cell.Style = style
		}
	}
	return cell
}

// notes prints what didn't decide the gate, but a user should know.
func (p *printer) notes(r *experiment.Result) {
	for _, cause := range r.Warnings {
		p.cause(cause, term.Yellow, " (warning)")
	}
	const maxReasons = 5
	shown := map[string]bool{}
	for _, c := range r.Cases {
		for _, t := range c.Trials {
			unclear := c.Outcome == experiment.Undecided && t.Reason != "" || c.IsBaseline() && c.Outcome == experiment.Failed
			if unclear && !shown[t.Why()] && len(shown) < maxReasons && (t.Why() != "" || t.Calls == 0) {
				shown[t.Why()] = true
				p.WriteByte('\n')
				p.heading(term.Yellow, Words(t.Verdict), strings.TrimSuffix(c.Title()+": "+t.Why(), ": "))
				p.field("trial", t.Dir)
			}
		}
	}
	p.varyingCases(r)
	if n := len(r.Untried); n > 0 {
		fmt.Fprintf(p, "\nThe budget left %s untried, starting with %s. Raise it with --budget.\n", term.Count(n, "case"), oneLine(r.Untried[0].Title()))
	}
}

// varyingCases gives the rates that a grid has no room for.
func (p *printer) varyingCases(r *experiment.Result) {
	heading := "\nThe agent varies, so a case that passed in few trials may fail too. These failed only at times:\n"
	for _, c := range r.Cases {
		if c.Cell != nil && 0 < c.Violations && c.Violations < c.Total {
			fmt.Fprintf(p, "%s  %d/%d  %s\n", heading, c.Violations, c.Total, oneLine(c.Title()))
			heading = ""
		}
	}
}

// WritePlan lists the cases that a shard of a plan would run.
func WritePlan(out io.Writer, plan *experiment.Plan, shard experiment.Shard) error {
	table := term.NewTable(out, term.Column{Title: "TASK"}, term.Column{Title: "CASE"}, term.Column{Title: "TRIALS"})
	held := plan.HeldBy(shard)
	for position, spec := range plan.Cases {
		if held[position] {
			table.Add(spec.Task, spec.Name, fmt.Sprint(plan.Trials))
		}
	}
	for _, spec := range plan.Untried {
		table.Add(spec.Task, spec.Name, "over the budget")
	}
	return table.Flush()
}
