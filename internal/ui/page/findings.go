package page

import (
	"fmt"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/score/finding"
	"github.com/toolfault/toolfault/internal/ui/report"
	"github.com/toolfault/toolfault/internal/ui/term"
)

// A cause is a finding, or all those with one cause.
type cause struct {
	Kind, Fix string
	Tone      tone
	// wording is true of all its trials. Variants are the most common ones, if the trials differ.
	wording
	Variants      []wording
	OtherVariants string
	Faults        []string
	// Call leads to the call that shows a single finding.
	Call link
	// Count says how many trials a group has, and Trials lists them. Commands are for the first.
	Count    string
	Trials   []link
	Commands []report.Command
}

type wording struct {
	Count, Detail string
	// QuotesDiffer is set if Quote is only from one of the trials.
	Quote        string
	QuotesDiffer bool
	// Blame says whose fault it is, and ModelTold what the model was told in place of the reply.
	Blame, ModelTold string
}

// A link has no Anchor if the page has no room for its target.
type link struct{ Text, Anchor, Detail string }

func wordingOf(detail, quote string, b *finding.Blame) wording {
	w := wording{Detail: line(term.Letters(detail)), Quote: line(term.Letters(quote))}
	if b != nil {
		w.Blame = line(b.Detail)
	}
	if b != nil && b.ModelTold != nil {
		w.ModelTold = line(readable(report.ModelTold(*b.ModelTold)))
	}
	return w
}

func variantWording(v experiment.Variant, detail string) wording {
	w := wordingOf(detail, v.Quote, v.Blame)
	w.Count, w.QuotesDiffer = term.Count(len(v.Trials), "trial"), v.QuotesDiffer
	return w
}

func causeOf(f finding.Finding) cause {
	c := cause{Kind: line(report.Words(f.Kind)), Fix: line(f.Fix), Tone: warn, wording: wordingOf(f.Detail, f.Quote, f.Blame)}
	if f.Faults != "" {
		c.Faults = lines(strings.Split(f.Faults, ","))
	}
	if f.Fails {
		c.Tone = bad
	}
	return c
}

func (r *Report) addCauses(result *experiment.Result, links anchors, commands report.Commands) {
	for i, c := range firstN(slices.Concat(result.Findings, result.Warnings), maxCauses, "finding", &r.Notes) {
		shown := groupOf(c, links)
		if i < len(result.Findings) {
			shown.Tone, shown.Commands = bad, commands.OfCause(c)
		} else {
			// A warning takes little room. Its list of trials still has each one's detail.
			shown.Variants, shown.OtherVariants = nil, ""
		}
		r.Causes = append(r.Causes, shown)
	}
}

func groupOf(c experiment.Cause, links anchors) cause {
	shown := cause{Kind: line(report.Words(c.Kind)), Fix: line(c.Fix), Tone: warn, Faults: lines(c.Faults), Count: term.Count(c.Trials, "trial"),
		OtherVariants: report.OtherVariants(c)}
	if only := c.Variants[0]; len(c.Variants) == 1 {
		shown.wording = variantWording(only, only.Detail)
	} else {
		shown.wording = wordingOf(c.Detail, "", nil)
		for _, v := range c.Variants[:min(len(c.Variants), report.MaxVariants)] {
			shown.Variants = append(shown.Variants, variantWording(v, report.Particulars(c, v)))
		}
	}
	for _, v := range c.Variants {
		for _, t := range v.Trials[:min(len(v.Trials), maxTrials-len(shown.Trials))] {
			listed := link{Text: line(report.TrialNumber(t.Dir) + " " + t.Case.Title()), Anchor: links[t.Dir]}
			if len(c.Variants) > 1 {
				listed.Detail = line(term.Letters(report.Particulars(c, v)))
			}
			shown.Trials = append(shown.Trials, listed)
		}
	}
	if more := c.Trials - len(shown.Trials); more > 0 {
		shown.Trials = append(shown.Trials, link{Text: fmt.Sprintf("and %d more; --json lists all", more)})
	}
	return shown
}

// A guardSection is what came of trying guards.
type guardSection struct {
	Headline string
	Rows     []guardRow
	// Config turns the recommended guards on, and Command writes the report of the trials under them.
	Config, Command string
}

type guardRow struct {
	Label, Finding string
	Tone           tone
	Cases          []link
}

// guardSectionOf takes the page's id for each case, by title.
func guardSectionOf(g *experiment.GuardReport, links anchors, commands report.Commands) *guardSection {
	s := &guardSection{Headline: line(report.GuardHeadline(g)), Config: sanitize(strings.TrimRight(g.Config, "\n"))}
	if g.Config != "" {
		s.Command = commands.Report(g.Dir, "guarded.html")
	}
	for _, list := range report.GuardLists(g) {
		for _, f := range list.Findings[:min(len(list.Findings), maxCauses)] {
			row := guardRow{Label: list.Label, Finding: line(report.GuardedFinding(f)), Tone: toneOf(list.Style)}
			for _, title := range f.Cases[:min(len(f.Cases), maxRows)] {
				row.Cases = append(row.Cases, link{Text: line(title), Anchor: links[title]})
			}
			s.Rows = append(s.Rows, row)
		}
	}
	return s
}
