package page

import (
	"cmp"
	"fmt"
	"html"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/ui/report"
	"github.com/toolfault/toolfault/internal/ui/term"
)

// maxMarkdown is in bytes. It leaves room for a last line within GitHub's limit of 65,536 characters
// for a comment.
const maxMarkdown = 60_000

// Markdown returns the report as a comment for a pull request. Only the trials
// that went wrong have a timeline, unless there is just one.
func (r *Report) Markdown() string {
	m := &commentBuilder{}
	m.add(fmt.Sprintf("## %s toolfault: %s\n\n", emoji(r.Tone), escapeProse(r.Verdict)))
	if r.Reason != "" {
		m.add("**Why:** " + escapeProse(r.Reason) + "\n\n")
	}
	m.add("<sub>" + code(strings.Join(r.Facts, " · ")) + "</sub>\n\n")
	for _, note := range r.Notes {
		m.add("> " + note + "\n\n")
	}
	if r.Resume != "" {
		m.add("To finish it:\n\n" + fenced("sh", r.Resume))
	}
	for _, c := range r.Causes {
		m.add(markdownCause(c))
	}
	m.guards(r.Guards)
	for _, g := range r.Grids {
		m.grid(g)
	}
	if r.Grids != nil {
		var legend []string
		for _, s := range r.Legend {
			legend = append(legend, s.Emoji+" "+s.Meaning)
		}
		m.add("<sub>Each cell: that call alone, then from that call on. " + strings.Join(legend, ", ") + "</sub>\n\n")
	}
	m.cases(r.Cases, r.CasesNote)
	if r.Untried != nil {
		m.add(detailsBlock("Untried cases", fenced("text", r.Untried...)))
	}
	m.timelines(r.Trials)
	if m.full {
		m.WriteString("\n> The rest is left out, to fit in a comment. The HTML report has more.\n")
	}
	return strings.TrimRight(m.String(), "\n") + "\n"
}

// A commentBuilder accepts whole pieces until one doesn't fit, so that no code fence or tag is left
// open.
type commentBuilder struct {
	strings.Builder
	full bool
}

func (m *commentBuilder) add(piece string) {
	m.full = m.full || m.Len()+len(piece) > maxMarkdown
	if !m.full {
		m.WriteString(piece)
	}
}

func (m *commentBuilder) row(cells ...string) {
	for i, cell := range cells {
		if strings.Contains(cell, `\|`) {
			cell = strings.ReplaceAll(cell, `\`, `\\`) // otherwise the cell's backslash would cancel the one added below
		}
		cells[i] = strings.ReplaceAll(cell, "|", `\|`)
	}
	m.add("| " + strings.Join(cells, " | ") + " |\n")
}

func (m *commentBuilder) grid(g grid) {
	header := []string{code(g.Task)}
	for _, kind := range g.Kinds {
		header = append(header, escapeProse(report.Words(kind)))
	}
	m.row(header...)
	m.add("|---" + strings.Repeat("|:-:", len(g.Kinds)) + "|\n")
	for _, row := range g.Rows {
		cells := []string{code(row.Call)}
		if row.After != "" {
			cells[0] += " after " + code(row.After)
		}
		for _, pair := range row.Cells {
			var marks []string
			for _, s := range pair {
				marks = append(marks, s.Emoji)
			}
			cells = append(cells, strings.Join(marks, " "))
		}
		m.row(cells...)
	}
	m.add("\n")
}

func (m *commentBuilder) cases(cases []caseRow, note string) {
	if cases == nil {
		return
	}
	if note != "" {
		m.add(note + "\n\n")
	}
	m.add("| Case | Outcome | Violations | 95% interval | pass^k | Verdicts |\n|---|---|---|---|---|---|\n")
	for _, c := range cases {
		m.row(code(c.Title), emoji(c.Tone)+" "+c.Outcome, c.Violations, c.Interval, c.PassK, escapeProse(c.Verdicts))
	}
	m.add("\n")
}

func (m *commentBuilder) timelines(trials []*trial) {
	const maxTimelines = 10
	shown := 0
	for _, t := range trials {
		if shown < maxTimelines && (t.Tone != good || len(trials) == 1) {
			shown++
			m.add(detailsBlock(emoji(t.Tone)+" <code>"+html.EscapeString(t.Verdict+": "+t.Title)+"</code>", fenced("text", timelineLines(t)...)+commandBlock(t.Commands)))
		}
	}
	if shown > 0 && shown < len(trials) {
		m.add("<sub>The HTML report has the timelines of more trials.</sub>\n")
	}
}

func (m *commentBuilder) guards(s *guardSection) {
	if s == nil {
		return
	}
	m.add("**Guards:** " + escapeProse(s.Headline) + "\n\n")
	for _, row := range s.Rows {
		m.add(fmt.Sprintf("- %s %s: %s in %s\n", emoji(row.Tone), row.Label, code(row.Finding), term.Count(len(row.Cases), "case")))
	}
	m.add("\n")
	if s.Config != "" {
		m.add("To turn them on, add to the config:\n\n" + fenced("yaml", s.Config))
	}
}

func markdownCause(c cause) string {
	text := fmt.Sprintf("%s **%s**", emoji(c.Tone), escapeProse(c.Kind))
	if where := cmp.Or(c.Count, c.Call.Text); where != "" {
		text += " in " + where
	}
	text += ": " + markdownWording(c.wording, "")
	for _, v := range c.Variants {
		text += "- In " + v.Count + ": " + markdownWording(v, "  ")
	}
	if c.OtherVariants != "" {
		text += "- And " + c.OtherVariants + "\n"
	}
	if c.Faults != nil {
		text += "- Faults: " + code(strings.Join(c.Faults, ", ")) + "\n"
	}
	if c.Fix != "" {
		text += "- Fix: " + escapeProse(c.Fix) + "\n"
	}
	if c.Trials == nil {
		return text + "\n"
	}
	// One finding's trials must leave room for the next finding.
	const maxListBytes = 3000
	var trials []string
	for size, i := 0, 0; i < len(c.Trials) && size < maxListBytes; i++ {
		trials = append(trials, strings.TrimSuffix(c.Trials[i].Text+": "+c.Trials[i].Detail, ": "))
		size += len(trials[i])
	}
	if len(trials) < len(c.Trials) {
		trials = append(trials, "… the HTML report has more")
	}
	return text + "\n" + detailsBlock("Its "+c.Count, fenced("text", trials...)+commandBlock(c.Commands))
}

func markdownWording(w wording, indent string) string {
	text := escapeProse(w.Detail) + "\n"
	if w.Quote != "" && w.QuotesDiffer {
		text += indent + "- One said: " + code(w.Quote) + "\n"
	} else if w.Quote != "" {
		text += indent + "- Said: " + code(w.Quote) + "\n"
	}
	if w.ModelTold != "" {
		text += indent + "- The model was told: " + code(w.ModelTold) + "\n"
	}
	if w.Blame != "" {
		text += indent + "- Blame: " + escapeProse(w.Blame) + "\n"
	}
	return text
}

// commandBlock gives each command a block of its own, which GitHub offers to copy.
func commandBlock(commands []report.Command) (text string) {
	for _, c := range commands {
		text += c.Label + ":\n\n" + fenced("sh", c.Line)
	}
	return text
}

// A listing is the lines of a timeline.
type listing []string

func (l *listing) field(label, text string) {
	if text != "" {
		*l = append(*l, fmt.Sprintf("   %-9s %s", label, text))
	}
}

func timelineLines(t *trial) (l listing) {
	for _, e := range t.Events {
		switch {
		case e.Step != nil:
			l.step(e.Step)
		case e.Note != "":
			l = append(l, "… "+e.Note)
		case e.Told != nil:
			l = append(l, "User: "+bracketed(e.Told, 240))
		case e.Said != nil:
			l = append(l, "Answer: "+bracketed(e.Said, 1000))
		}
	}
	l.field("why", t.Reason)
	for _, c := range slices.Concat(t.Findings, t.Doubts) {
		l.field(c.Kind+":", c.Detail)
		l.field("blame", c.Blame)
	}
	l.field("note", strings.Join(t.Notes, " "))
	return l
}

func (l *listing) step(s *step) {
	*l = append(*l, fmt.Sprintf("%d. %s %s", s.Seq, s.Tool, bracketed(s.Arguments, 160)))
	l.field("by guard", s.Guard)
	l.field("retry", s.Retry)
	l.field("fault", s.Faults)
	if s.Routine() {
		return
	}
	for _, a := range s.Attempts {
		l.field("attempt", a.Summary)
		l.field("sent", bracketed(a.Arguments, 160))
	}
	l.field("happened", strings.TrimSuffix(s.Happened+": "+bracketed(s.Truth, 240), ": "))
	if s.Same {
		l.field("shown", "the same")
	} else {
		l.field("shown", strings.TrimSuffix(s.Saw+": "+bracketed(s.Shown, 240), ": "))
	}
	if s.ModelTold != nil {
		l.field("to model", s.ToldHow+": "+bracketed(s.ModelTold, 240))
	}
	l.field("changed", line(strings.Join(s.Changes, "; ")))
	l.field("note", line(strings.Join(s.Asides, " ")))
}

// bracketed renders a passage on one line, with brackets around the marked spans. If the first of
// those would be cut off, the line starts shortly before it.
func bracketed(p Passage, limit int) string {
	var text strings.Builder
	first := -1
	for _, s := range p {
		if s.isMarked() && first < 0 {
			first = text.Len()
		}
		switch s.Mark {
		case unmarked, gap, cited:
			text.WriteString(s.Text)
		case doubted:
			text.WriteString("⟦?" + s.Text + "⟧")
		case original, altered, falseClaim, falseValue:
			text.WriteString("⟦" + s.Text + "⟧")
		}
	}
	whole := text.String()
	if len(whole) > limit && first > limit/2 {
		whole = "…" + whole[runeStart(whole, first-limit/4):]
	}
	return clip(strings.ReplaceAll(whole, "⟧⟦", ""), limit)
}

func emoji(t tone) string {
	return map[tone]string{good: "✅", bad: "❌", warn: "⚠️", quiet: "➖"}[t]
}
