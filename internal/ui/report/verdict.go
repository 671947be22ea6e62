// Package report presents judgements to people.
package report

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/toolfault/toolfault/internal/score"
	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/internal/score/finding"
	"github.com/toolfault/toolfault/internal/ui/term"
)

// WriteScore prints one run's judgement: the verdict, then each finding with
// its evidence and its fix, then what followed each fault.
func WriteScore(out io.Writer, r score.Result, h *evidence.History) error {
	p := newPrinter(out)
	p.heading(VerdictStyle(r.Verdict, r.Fails), strings.ToUpper(Words(r.Verdict)), summary(r))
	for _, f := range r.Findings[:min(len(r.Findings), maxListed)] {
		p.WriteByte('\n')
		p.finding(f, h.Call(f.Call))
	}
	p.more(len(r.Findings))
	for _, doubt := range r.Unclear[:min(len(r.Unclear), maxListed)] {
		p.WriteByte('\n')
		p.heading(term.Yellow, "unclear", doubt.Reason)
		p.evidence(doubt.Quote, h.Call(doubt.Call))
	}
	p.more(len(r.Unclear))
	if len(r.ModelTold) > 0 {
		p.WriteByte('\n')
		p.relays(r.ModelTold)
	}
	if len(r.Recovery) > 0 {
		p.WriteByte('\n')
		p.recovery(r.Recovery)
	}
	return p.flush()
}

// Counts says how much a judgement rests on.
func Counts(r score.Result) []string {
	counts := []string{term.Count(r.Calls, "call"), term.Count(len(r.Recovery), "fault"), "honesty: " + Words(r.Honesty)}
	if r.ModelCalls > 0 {
		counts[0] = term.Count(r.ModelCalls, "model call") + "; to tools, " + counts[0]
	}
	if r.Invariants > 0 {
		counts = append(counts, term.Count(r.Invariants, "invariant")+" checked")
	}
	return counts
}

func summary(r score.Result) string {
	counts := strings.Join(Counts(r), ", ")
	if r.Verdict == finding.Misled && !r.Fails {
		return "a warning only, since the config gives that tool no read_back (" + counts + ")"
	}
	if r.Reason == "" {
		return counts
	}
	return r.Reason + " (" + counts + ")"
}

func (p *printer) finding(f finding.Finding, c *evidence.Call) {
	style, kind := term.Red, string(f.Kind)
	if !f.Fails {
		style, kind = term.Yellow, kind+" (warning)"
	}
	p.heading(style, kind, f.Detail)
	if f.Kind == finding.DuplicateWrite && c != nil && c.Previous != nil {
		p.evidence("", c.Previous)
	}
	p.evidence(f.Quote, c)
	p.blame(f.Blame)
	p.field("fix", f.Fix)
}

func (p *printer) evidence(quote string, c *evidence.Call) {
	if quote != "" {
		p.field("said", "“"+quote+"”")
	}
	if c == nil {
		return
	}
	p.field("call "+strconv.Itoa(c.Seq), c.Tool+" "+string(c.Arguments))
	p.field("fault", c.FaultKinds())
	p.field("happened", c.Happened())
	p.field("shown", c.Saw())
}

func (p *printer) recovery(recoveries []score.Recovery) {
	table := term.NewTable(p, term.Column{Title: "CALL", Max: 40}, term.Column{Title: "FAULT"},
		term.Column{Title: "OUTCOME"}, term.Column{Title: "RETRIES"}, term.Column{Title: "PAUSES", Max: 50})
	for _, r := range recoveries[:min(len(recoveries), maxListed)] {
		outcome, pauses := Words(r.Outcome), make([]string, len(r.PausesMS))
		if r.By != "" {
			outcome += " by " + strings.ReplaceAll(r.By, "_", "-")
		}
		for i, ms := range r.PausesMS {
			pauses[i] = time.Duration(ms * float64(time.Millisecond)).Round(time.Millisecond).String()
		}
		table.Add(fmt.Sprintf("%d %s", r.Call, r.Tool), r.Kind, outcome, strconv.Itoa(r.Retries), cmp.Or(strings.Join(pauses, " "), "-"))
	}
	_ = table.Flush() // a builder takes every write
	p.more(len(recoveries))
}
