package page

import (
	"fmt"
	"strings"
	"unicode"
)

// This file puts text into Markdown so that it stays text.

func detailsBlock(summaryHTML, body string) string {
	return fmt.Sprintf("<details><summary>%s</summary>\n\n%s</details>\n\n", summaryHTML, body)
}

func fenced(language string, lines ...string) string {
	body := strings.Join(lines, "\n")
	fence := backticksFor(body, 3)
	return fence + language + "\n" + body + "\n" + fence + "\n\n"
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
