package page

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/toolfault/toolfault/internal/ui/term"
)

// A Stretch is a part of a passage that a browser lays out on its own. Without that, the words
// on each side of an id in Arabic or Hebrew change places.
type Stretch struct {
	// Dir is "rtl", or "" for text that runs as the page does.
	Dir   string  `json:"dir,omitempty"`
	Spans Passage `json:"spans"`
}

// Stretches splits a passage at each line, JSON string or phrase that runs from right to left.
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
			for _, phrase := range rightToLeftRanges(line[part.start:part.end]) {
				take(start+part.start+phrase.start, "")
				take(start+part.start+phrase.end, "rtl")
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

// rightToLeftRanges returns all of a text that runs from right to left. Of another, it returns the
// phrases that do, each with the ids between its words.
func rightToLeftRanges(text string) (phrases []markRange) {
	if !strings.ContainsFunc(text, isRightToLeft) {
		return nil
	}
	if runsRightToLeft(text) {
		return []markRange{{end: len(text)}}
	}
	for at, r := range text {
		last, end := len(phrases)-1, at+utf8.RuneLen(r)
		isVowelSign := last >= 0 && phrases[last].end == at && unicode.IsMark(r)
		switch {
		case !isRightToLeft(r) && !isVowelSign:
		case last >= 0 && !slices.ContainsFunc(strings.Fields(text[phrases[last].end:at]), isLeftToRightWord):
			phrases[last].end = end
		default:
			phrases = append(phrases, markRange{start: at, end: end})
		}
	}
	return phrases
}

// runsRightToLeft goes by the first word and then by most words.
func runsRightToLeft(text string) bool {
	rightToLeft, leftToRight := 0, 0
	for word := range strings.FieldsSeq(text) {
		switch {
		case strings.ContainsFunc(word, isRightToLeft) && leftToRight == 0:
			return true
		case strings.ContainsFunc(word, isRightToLeft):
			rightToLeft++
		case isLeftToRightWord(word):
			leftToRight++
		}
	}
	return rightToLeft > leftToRight
}

// isLeftToRightWord is false of an id, which text of either direction may hold.
func isLeftToRightWord(word string) bool {
	return strings.ContainsFunc(word, unicode.IsLower) && !strings.ContainsFunc(word, unicode.IsDigit)
}

func isRightToLeft(r rune) bool {
	return r == '\u200f' || r > unicode.MaxLatin1 && unicode.In(r, unicode.Arabic, unicode.Hebrew, unicode.Syriac, unicode.Thaana, unicode.Nko, unicode.Adlam)
}
