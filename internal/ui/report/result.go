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
func WriteResult(out io.Writer, r *experiment.Result) error { return writeResult(out, r, true) }

// writeResult suggests commands that read the stored verdicts only if isStored is set.
func writeResult(out io.Writer, r *experiment.Result, isStored bool) error {
	p, commands := newPrinter(out), CommandsFor(r)
	reason := r.Reason
	if r.Shard.Count > 1 {
		reason += fmt.Sprintf(" (shard %d/%d)", r.Shard.Index, r.Shard.Count)
	}
	p.heading(OutcomeStyle(r.Outcome), OutcomeWord(r.Outcome), reason)
	if r.Outage != nil {
		p.field("fix", "Check llm.upstream_url, the key and its credit, or wait until the provider is back.")
		p.commands(commands.log(r.Outage.Dir))
	}
	for _, cause := range r.Findings {
		p.cause(cause, term.Red, "")
		if isStored && !r.OfReproducer() {
			p.commands(commands.OfCause(cause)...)
		} else {
			p.commands(commands.log(cause.Dir))
		}
	}
	p.WriteByte('\n')
	if grids := r.Grids(); grids != nil {
		p.grids(grids)
	} else {
		p.cases(r.Cases)
	}
	for _, cause := range r.Warnings {
		p.cause(cause, term.Yellow, " (warning)")
		p.commands(commands.log(cause.Dir))
	}
	p.notes(r)
	p.guards(r, commands)
	if r.TokenLimit > 0 && r.Outcome == experiment.Failed {
		fmt.Fprintf(p, "\n--max-tokens %d stopped it before all its trials had run.\n", r.TokenLimit)
	}
	if r.Usage != nil {
		fmt.Fprintf(p, "\nUsage: %s.\n", Usage(*r.Usage))
	}
	if r.Dir != "" && isStored {
		p.nextSteps(r, commands)
	}
	return p.flush()
}

func (p *printer) nextSteps(r *experiment.Result, commands Commands) {
	fmt.Fprintf(p, "\nSeed %d. To see each trial: %s\n", r.Seed, commands.Report(r.Dir, "report.html"))
	if len(r.Findings) > 0 && !r.OfReproducer() {
		worst := r.Findings[0]
		fmt.Fprintf(p, "To keep the first failure as a test: %s\n", commands.minimize(worst.Example().Dir, worst.Kind).Line)
		fmt.Fprintf(p, "To run the failing cases again: %s\n", commands.failed(r.Dir))
	}
	if resume := commands.Resume(); resume != "" {
		fmt.Fprintf(p, "To finish it, unless it is still running: %s\n", resume)
	}
}

// MaxVariants bounds the variants that are spelled out under a cause.
const MaxVariants = 3

// OtherVariants counts the trials of the variants beyond MaxVariants, or is "".
func OtherVariants(c experiment.Cause) string {
	others := 0
	for _, v := range c.Variants[min(len(c.Variants), MaxVariants):] {
		others += len(v.Trials)
	}
	if others == 0 {
		return ""
	}
	return term.Count(others, "trial") + " with other details"
}

// Particulars returns what a variant adds to its cause's detail, or else all of its own.
func Particulars(c experiment.Cause, v experiment.Variant) string {
	if rest, found := strings.CutPrefix(v.Detail, c.Detail); found && rest != "" {
		return strings.TrimLeft(rest, ":; ")
	}
	return v.Detail
}

func (p *printer) cause(c experiment.Cause, style term.Style, suffix string) {
	p.WriteByte('\n')
	p.heading(style, string(c.Kind)+suffix, c.Detail)
	for _, v := range c.Variants[:min(len(c.Variants), MaxVariants)] {
		if len(c.Variants) > 1 {
			p.field(term.Count(len(v.Trials), "trial"), Particulars(c, v))
		}
		if v.QuotesDiffer && v.Quote != "" {
			p.field("one said", "“"+v.Quote+"”")
		} else {
			p.evidence(v.Quote, nil)
		}
		p.blame(v.Blame)
	}
	p.field("and", OtherVariants(c))
	p.field("faults", strings.Join(c.Faults, ", "))
	p.field("seen in", term.Count(c.Trials, "trial")+": "+firstCases(c.Cases))
	p.field("fix", c.Fix)
}

func firstCases(titles []string) string {
	const maxCases = 3
	text := strings.Join(titles[:min(len(titles), maxCases)], "; ")
	if len(titles) > maxCases {
		text += fmt.Sprintf("; and %d more", len(titles)-maxCases)
	}
	return text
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
	for i, c := range VaryingCases(r) {
		if i == 0 {
			fmt.Fprintf(p, "\n%s\n", VaryingHeading)
		}
		fmt.Fprintf(p, "  %d/%d  %s\n", c.Violations, c.Total, oneLine(c.Title()))
	}
	if n := len(r.Untried); n > 0 {
		fmt.Fprintf(p, "\nThe budget left %s untried, starting with %s. Raise it with --budget.\n", term.Count(n, "case"), oneLine(r.Untried[0].Title()))
	}
}

// VaryingHeading goes over the varying cases.
const VaryingHeading = "The agent varies, so a case that passed in few trials may fail too. These failed only at times:"

// VaryingCases returns the cases that have a rate, for which a grid has no room.
func VaryingCases(r *experiment.Result) []experiment.Case {
	return slices.DeleteFunc(slices.Clone(r.Cases), func(c experiment.Case) bool { return c.Cell == nil || c.Violations == 0 || c.Violations == c.Total })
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
