package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/ui/term"
)

// guards prints which guards were on, and what came of trying others.
func (p *printer) guards(r *experiment.Result) {
	if len(r.GuardedBy) > 0 {
		fmt.Fprintf(p, "\nGuards were on: %s.\n", oneLine(strings.Join(r.GuardedBy, ", ")))
	}
	g := r.Guards
	if g == nil {
		return
	}
	p.WriteByte('\n')
	switch {
	case g.Incomplete != "":
		p.heading(term.Yellow, "GUARDS", g.Incomplete)
		return
	case len(g.Recommended) > 0:
		p.heading(term.Bold, "GUARDS", "all cases again, under "+strings.Join(g.Recommended, ", "))
	case len(g.Remains) > 0:
		p.heading(term.Bold, "GUARDS", "none helped, so the agent itself must change")
	default:
		p.heading(term.Bold, "GUARDS", "no case failed, so none was tried")
		return
	}
	p.guardedFindings("cured", g.Cured)
	p.guardedFindings("remains", g.Remains)
	p.guardedFindings("regressed", g.Regressed)
	if g.Config == "" {
		return
	}
	p.field("trials", "toolfault report "+term.ShellWord(g.Dir)+" -o guarded.html")
	p.WriteString("\nTo turn them on, add to the config:\n\n")
	for line := range strings.Lines(g.Config) {
		p.WriteString(term.Clean(strings.TrimSuffix(line, "\n")) + "\n")
	}
}

func (p *printer) guardedFindings(label string, list []experiment.GuardedFinding) {
	const maxCases = 3
	if len(list) == 0 {
		p.field(label, "nothing")
	}
	for _, f := range list {
		text := strings.TrimSpace(string(f.Kind)+" "+cmp.Or(f.Invariant, f.Tool)) + ": " + strings.Join(f.Cases[:min(len(f.Cases), maxCases)], "; ")
		if len(f.Cases) > maxCases {
			text += fmt.Sprintf("; and %d more", len(f.Cases)-maxCases)
		}
		p.field(label, text)
	}
}
