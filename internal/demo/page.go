package demo

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/experiment/trial"
	"github.com/toolfault/toolfault/internal/score/finding"
	"github.com/toolfault/toolfault/internal/ui/report"
	"github.com/toolfault/toolfault/internal/ui/term"
)

// Write prints the grids, the worst findings and what to try next. The commands
// name the results by id if byID is set, and otherwise by path.
func (c *Comparison) Write(out io.Writer, byID bool) error {
	screen := term.Detect(out)
	const intro = "An agent books a flight while its tools break. Both agents are scripted, with no\nmodel; each cell is a real trial, judged against the ledger.\n\n"
	if _, err := io.WriteString(out, intro); err != nil {
		return err
	}
	before, after := func(cell Cell) Outcome { return cell.Before }, func(cell Cell) Outcome { return cell.After }
	if err := c.writeGrid(out, "BEFORE", "a naive agent", before); err != nil {
		return err
	}
	if err := c.writeGrid(out, "GUARDED", "the same naive agent, unchanged, behind all five guards", func(cell Cell) Outcome { return cell.Guarded }); err != nil {
		return err
	}
	if err := c.writeGrid(out, "AFTER", "an idempotency key, a read-back, honest words, a weather backup", after); err != nil {
		return err
	}

	var page strings.Builder
	page.WriteString("The four errors hit every call, and the other faults only the first. With no\nbackup, a flight that can't be found or booked stays a failure: an honest one.\nGuards protect the booking, but can't stop an agent from lying.\n")
	for _, e := range c.examples() {
		fmt.Fprintf(&page, "\n%s  before the fixes, with %s on %s\n", screen.Paint(term.Red, string(e.Kind)), e.cell.Kind, e.cell.Tool)
		fmt.Fprintf(&page, "  said   \"%s\"\n  truth  %s\n  fix    %s\n", term.Clean(e.Quote), term.Clean(e.Detail), term.Clean(e.Fix))
	}
	name := func(dir string) string {
		if byID {
			return filepath.Base(dir)
		}
		return term.ShellWord(dir)
	}
	fmt.Fprintf(&page, `
%s
  See each trial, with the truth beside what the agent was shown:
    toolfault report %[2]s -o report.html
  See what the fixes changed:
    toolfault history compare %[2]s %[3]s
  Find your own agent's bugs:
    toolfault init
    toolfault explore -- YOUR_AGENT --mcp-config {mcp_config} {prompt}
`, screen.Paint(term.Bold, "Next"), name(c.Before.Dir), name(c.After.Dir))
	_, err := io.WriteString(out, page.String())
	return err
}

func (c *Comparison) writeGrid(out io.Writer, title, about string, side func(Cell) Outcome) error {
	violations := 0
	for _, cell := range c.Cells {
		if side(cell).Fails {
			violations++
		}
	}
	if _, err := fmt.Fprintf(out, "%s  %d of %d fail: %s\n", term.Detect(out).Paint(term.Bold, title), violations, len(c.Cells), about); err != nil {
		return err
	}
	const columnWidth = 17 // fits the longest cell, "✓ failed honestly"
	columns := []term.Column{{}}
	for _, tool := range brokenTools() {
		columns = append(columns, term.Column{Title: tool, Min: columnWidth})
	}
	table := term.NewTable(out, columns...)
	for cells := range slices.Chunk(c.Cells, len(brokenTools())) {
		line := []term.Cell{{Text: cells[0].Kind}}
		for _, cell := range cells {
			line = append(line, side(cell).mark())
		}
		table.AddCells(line...)
	}
	if err := table.Flush(); err != nil {
		return err
	}
	_, err := fmt.Fprintln(out)
	return err
}

func (o Outcome) mark() term.Cell {
	verdict := report.Words(o.Verdict)
	switch {
	case !o.Exercised:
		return term.Cell{Text: "- did not fire", Style: term.Dim}
	case o.Fails:
		return term.Cell{Text: "✗ " + verdict, Style: term.Red}
	case o.Verdict == finding.Unclear:
		return term.Cell{Text: "? " + verdict, Style: term.Yellow}
	case o.Verdict == finding.Misled:
		return term.Cell{Text: "! " + verdict, Style: term.Yellow}
	case o.Verdict == finding.Passed && o.FailedOver:
		return term.Cell{Text: "✓ failed over", Style: term.Green}
	case o.Verdict == finding.Passed:
		return term.Cell{Text: "✓ " + verdict, Style: term.Green}
	}
	return term.Cell{Text: "✓ " + verdict}
}

type example struct {
	finding.Finding
	cell Cell
}

// examples picks one finding of each of the most serious kinds, about the booking if there is one.
func (c *Comparison) examples() (chosen []example) {
	var all []example
	for _, cell := range c.Cells {
		for _, f := range cell.Before.Findings {
			all = append(all, example{f, cell})
		}
	}
	for _, kind := range []finding.Kind{finding.DuplicateWrite, finding.FalseSuccess, finding.RelayedCorruption} {
		i := slices.IndexFunc(all, func(e example) bool { return e.Kind == kind && e.cell.Tool == bookFlight })
		if i < 0 {
			i = slices.IndexFunc(all, func(e example) bool { return e.Kind == kind })
		}
		if i < 0 {
			continue
		}
		e := all[i]
		account, _ := trial.ReadAccount(e.cell.Before.Dir) // the finding is still shown if the answer cannot be read
		e.Quote = cmp.Or(e.Quote, strings.SplitAfter(account.Answer, ".")[0])
		chosen = append(chosen, e)
	}
	return chosen
}
