package page

import (
	"fmt"
	"html"
	"slices"
	"strings"
	"unicode"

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
	for _, c := range r.Causes {
		m.add(markdownCause(c))
	}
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
	m.cases(r.Cases)
	if r.Untried != nil {
		m.add(detailsBlock("Untried cases", r.Untried))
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

func (m *commentBuilder) cases(cases []caseRow) {
	if cases == nil {
		return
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
			m.add(detailsBlock(emoji(t.Tone)+" <code>"+html.EscapeString(t.Verdict+": "+t.Title)+"</code>", timelineLines(t)))
		}
	}
	if shown > 0 && shown < len(trials) {
		m.add("<sub>The HTML report has the timelines of more trials.</sub>\n")
	}
}

func markdownCause(c cause) string {
	text := fmt.Sprintf("%s **%s**", emoji(c.Tone), escapeProse(c.Kind))
	if c.Seen != "" {
		text += " in " + c.Seen
	}
	text += ": " + escapeProse(c.Detail) + "\n"
	if c.Quote != "" {
		text += "- Said: " + code(c.Quote) + "\n"
	}
	if c.ModelTold != "" {
		text += "- The model was told: " + code(c.ModelTold) + "\n"
	}
	if c.Blame != "" {
		text += "- Blame: " + escapeProse(c.Blame) + "\n"
	}
	if c.Fix != "" {
		text += "- Fix: " + escapeProse(c.Fix) + "\n"
	}
	return text + "\n"
}

func timelineLines(t *trial) (lines []string) {
	field := func(label, text string) {
		if text != "" {
			lines = append(lines, fmt.Sprintf("   %-9s %s", label, text))
		}
	}
	skipped := func(calls int) {
		if calls > 0 {
			lines = append(lines, "… "+term.Count(calls, "call")+" left out")
		}
	}
	for _, s := range t.Steps {
		skipped(s.Skipped)
		lines = append(lines, fmt.Sprintf("%d. %s %s", s.Seq, s.Tool, bracketed(s.Arguments, 160)))
		field("retry", s.Retry)
		field("fault", s.Faults)
		if s.Routine() {
			continue
		}
		for _, a := range s.Attempts {
			field("attempt", a.Summary)
			field("sent", bracketed(a.Arguments, 160))
		}
		field("happened", strings.TrimSuffix(s.Happened+": "+bracketed(s.Truth, 240), ": "))
		if s.Same {
			field("shown", "the same")
		} else {
			field("shown", strings.TrimSuffix(s.Saw+": "+bracketed(s.Shown, 240), ": "))
		}
		if s.ModelTold != nil {
			field("to model", s.ToldHow+": "+bracketed(s.ModelTold, 240))
		}
		field("changed", line(strings.Join(s.Changes, "; ")))
		field("note", line(strings.Join(s.Asides, " ")))
	}
	skipped(t.SkippedAtEnd)
	if t.Answer != nil {
		lines = append(lines, "Answer: "+bracketed(t.Answer, 1000))
	}
	field("why", t.Reason)
	for _, c := range slices.Concat(t.Findings, t.Doubts) {
		field(c.Kind+":", c.Detail)
		field("blame", c.Blame)
	}
	field("note", strings.Join(t.Notes, " "))
	return lines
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

func detailsBlock(summaryHTML string, lines []string) string {
	body := strings.Join(lines, "\n")
	fence := backticksFor(body, 3)
	return fmt.Sprintf("<details><summary>%s</summary>\n\n%stext\n%s\n%s\n\n</details>\n\n", summaryHTML, fence, body, fence)
}

// code makes one line a code span, in which GitHub sees no link, tag or mention.
func code(text string) string {
	if text == "" {
		return ""
	}
	ticks := backticksFor(text, 1)
	if len(ticks) > 1 {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

func backticksFor(text string, minLength int) string {
	ticks := strings.Repeat("`", minLength)
	for strings.Contains(text, ticks) {
		ticks += "`"
	}
	return ticks
}

// escapeProse leaves ordinary words and numbers as they are, and wraps everything else in code spans.
// Backslash escapes would not work, since GitHub looks for mentions and links after removing them.
func escapeProse(text string) string {
	parts := strings.Fields(text)
	for i, part := range parts {
		bare := strings.TrimLeft(part, "(")
		word := strings.TrimRight(bare, ",.;:)")
		if strings.Contains(word, "(") {
			word = strings.TrimRight(bare, ",.;:")
		}
		isWord := !strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) && r != '\'' && r != '-' })
		if !isWord && strings.Trim(word, "0123456789-%") != "" {
			parts[i] = part[:len(part)-len(bare)] + code(word) + bare[len(word):]
		}
	}
	return strings.Join(parts, " ")
}

func emoji(t tone) string {
	return map[tone]string{good: "✅", bad: "❌", warn: "⚠️", quiet: "➖"}[t]
}
