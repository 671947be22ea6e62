package page

import (
	"strings"
	"unicode"

	"github.com/toolfault/toolfault/internal/ui/term"
)

// A Stretch is a part of a passage that a browser lays out on its own. Without that, the words
// on each side of an id in Arabic or Hebrew change places.
type Stretch struct {
	// Dir is "rtl", "ltr", or "" for text that needs no care.
	Dir   string  `json:"dir,omitempty"`
	Spans Passage `json:"spans"`
}

// Stretches splits a passage at each line or JSON string that has right-to-left letters.
func (p Passage) Stretches() (all []Stretch) {
	text := p.String()
	done, at, rest := 0, 0, p
	take := func(end int, dir string) {
		stretch := Stretch{Dir: dir}
		for done < end {
			size := min(end-done, len(rest[0].Text)-at)
			stretch.Spans = append(stretch.Spans, span{rest[0].Text[at : at+size], rest[0].Mark})
			done, at = done+size, at+size
			if at == len(rest[0].Text) {
				at, rest = 0, rest[1:]
			}
		}
		if stretch.Spans != nil {
			all = append(all, stretch)
		}
	}
	start := 0
	for line := range strings.Lines(text) {
		for _, part := range partsOf(strings.TrimRight(line, "\r\n")) {
			if dir := directionOf(line[part.start:part.end]); dir != "" {
				take(start+part.start, "")
				take(start+part.end, dir)
			}
		}
		start += len(line)
	}
	take(len(text), "")
	return all
}

// partsOf returns the parts of a line that each have a direction: its strings, if those hold all its
// right-to-left letters, and otherwise the whole line.
func partsOf(line string) (parts []markRange) {
	outside, done := "", 0
	for start, end := range term.Quoted(line) {
		outside, done = outside+line[done:start], end
		if content := line[start:end]; !strings.HasPrefix(content, "{") && !strings.HasPrefix(content, "[") {
			parts = append(parts, markRange{start: start, end: end})
			continue
		}
		// This is JSON inside a string.
		for inner := range strings.SplitSeq(line[start:end], `\"`) {
			parts, start = append(parts, markRange{start: start, end: start + len(inner)}), start+len(inner)+len(`\"`)
		}
	}
	if strings.ContainsFunc(outside+line[done:], isRightToLeft) {
		return []markRange{{end: len(line)}}
	}
	return parts
}

// directionOf goes by the first word and then by most words. Ids don't count, since a line may start with one.
func directionOf(text string) string {
	if !strings.ContainsFunc(text, isRightToLeft) {
		return ""
	}
	rightToLeft, leftToRight := 0, 0
	for word := range strings.FieldsSeq(text) {
		switch {
		case strings.ContainsFunc(word, isRightToLeft) && leftToRight == 0:
			return "rtl"
		case strings.ContainsFunc(word, isRightToLeft):
			rightToLeft++
		case strings.ContainsFunc(word, unicode.IsLower) && !strings.ContainsFunc(word, unicode.IsDigit):
			leftToRight++
		}
	}
	if rightToLeft > leftToRight {
		return "rtl"
	}
	return "ltr"
}

func isRightToLeft(r rune) bool {
	return r == '\u200f' || r > unicode.MaxLatin1 && unicode.In(r, unicode.Arabic, unicode.Hebrew, unicode.Syriac, unicode.Thaana, unicode.Nko, unicode.Adlam)
}
