package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/ui/term"
)

// GuardHeadline says in a phrase what came of trying guards.
func GuardHeadline(g *experiment.GuardReport) string {
	switch {
	case g.Incomplete != "":
		return g.Incomplete
	case len(g.Recommended) > 0:
		return "all cases again, under " + strings.Join(g.Recommended, ", ")
	case len(g.Remains) > 0:
		return "none helped, so the agent itself must change"
	}
	return "no case failed, so none was tried"
}

// A GuardList holds the findings that fared alike under guards.
type GuardList struct {
	Label    string
	Style    term.Style
	Findings []experiment.GuardedFinding
}

// GuardLists returns what was cured, what remains and what regressed, or nil if there is nothing to compare.
func GuardLists(g *experiment.GuardReport) []GuardList {
	if g.Incomplete != "" || len(g.Recommended)+len(g.Remains) == 0 {
		return nil
	}
	return []GuardList{{"cured", term.Green, g.Cured}, {"remains", term.Yellow, g.Remains}, {"regressed", term.Red, g.Regressed}}
}

// GuardedFinding names a finding in a GuardList.
func GuardedFinding(f experiment.GuardedFinding) string {
	return strings.TrimSpace(string(f.Kind) + " " + cmp.Or(f.Invariant, f.Tool))
}

// guards prints which guards were on, and what came of trying others.
func (p *printer) guards(r *experiment.Result, commands Commands) {
	if len(r.GuardedBy) > 0 {
		fmt.Fprintf(p, "\nGuards were on: %s.\n", oneLine(strings.Join(r.GuardedBy, ", ")))
	}
	g := r.Guards
	if g == nil {
		return
	}
	p.WriteByte('\n')
	if g.Incomplete != "" {
		p.heading(term.Yellow, "GUARDS", GuardHeadline(g))
		return
	}
	p.heading(term.Bold, "GUARDS", GuardHeadline(g))
	for _, list := range GuardLists(g) {
		if len(list.Findings) == 0 {
			p.field(list.Label, "nothing")
		}
		for _, f := range list.Findings {
			p.field(list.Label, GuardedFinding(f)+": "+firstCases(f.Cases))
		}
	}
	if g.Config == "" {
		return
	}
	p.labelled("trials", commands.Report(g.Dir, "guarded.html"))
	p.WriteString("\nTo turn them on, add to the config:\n\n")
	for line := range strings.Lines(g.Config) {
		p.WriteString(term.Clean(strings.TrimSuffix(line, "\n")) + "\n")
	}
}
