// Package prose splits an answer in Markdown, JSON or plain text into sentences,
// list items, table rows and lines of code, in any language.
package prose

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Sentence is one sentence, item or row of an answer.
type Sentence struct {
	// Text is the sentence as Normalize leaves it. A table row keeps " | "
	// between its cells, and a member of a JSON answer reads "key: value".
	Text string
	// Quote is the sentence word for word, or the start of a very long one: a
	// substring of the answer.
	Quote string
	// Lead is the line or heading that introduces a list item, a table row or
	// code, or nil. That of a nested item is the item above it. Of a very long
	// one, Text is only the end.
	Lead *Sentence
	// Code is set for a line in a code fence.
	Code bool
	// Heading is set for a heading, and for a line that is all in bold.
	Heading bool
	// Row is set for a row of a table, and Header for the one that names its columns.
	Row, Header bool
	// Cited is set in a block quotation, and in a draft that is introduced as one.
	Cited bool
}

// longestExcerpt bounds a quote and a lead, which are read again for each
// finding and each item.
const longestExcerpt = 4 << 10

func excerpt(text string) string {
	end := min(len(text), longestExcerpt)
	for end < len(text) && end > longestExcerpt-utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end]
}

// Split returns the sentences of an answer in order. It unwraps an answer that
// is JSON or inside tags, and leaves out the model's thinking.
func Split(answer string) []Sentence {
	var sentences []Sentence
	for _, part := range withoutThinking(answer) {
		for _, p := range passages(part) {
			s := splitter{passage: p, sentences: sentences}
			s.split()
			sentences = s.sentences
		}
	}
	return sentences
}

// A splitter reads the block structure of one passage of Markdown.
type splitter struct {
	passage
	sentences []Sentence

	// lead introduces the list that is open, or the one that may come next.
	lead *Sentence
	// items are the open list items, outermost first.
	items []item
	// led is set once the lead has introduced something, and gap after a blank line.
	led, gap bool
	// offersDraft is set if the lead announces a text to send.
	offersDraft bool
	cited       bool
	draft       draft
}

type item struct {
	indent   int
	sentence *Sentence
}

func (s *splitter) split() {
	if s.label != "" {
		s.sentences = append(s.sentences, Sentence{Text: Normalize(s.label + ": " + s.text), Quote: excerpt(s.raw)})
		return
	}
	inCode := false
	for start := 0; start < len(s.text); {
		end := lineEnd(s.text, start)
		line := strings.TrimSpace(s.text[start:end])
		s.cited = !inCode && strings.HasPrefix(line, ">")
		switch {
		case isFence(line):
			inCode = !inCode
		case inCode:
			s.add(start, end, Sentence{Text: plain(line), Lead: s.lead, Code: true})
		case strings.Trim(line, "-=*_|:+ \t") == "":
			if last := len(s.sentences) - 1; last >= 0 && s.sentences[last].Row && strings.Contains(line, "|") {
				s.sentences[last].Header = true
			}
			s.gap = true
		default:
			for continues(s.text, start, end) {
				end = lineEnd(s.text, end+1)
			}
			announced := s.introduces() && !s.lead.Cited
			s.draft = s.draft.next(line, announced, announced && s.offersDraft, s.gap)
			s.cited = s.cited || s.draft != noDraft
			s.block(start, end)
			s.gap = false
		}
		start = end + 1
	}
}

func (s *splitter) block(start, end int) {
	line := strings.TrimLeft(s.text[start:end], " \t>")
	indent := end - start - len(line)
	start += indent
	line = strings.TrimSpace(line)
	marker := listMarker(line)
	switch {
	case strings.HasPrefix(line, "|"):
		s.add(start, end, Sentence{Text: strings.TrimPrefix(Normalize("| "+strings.Trim(line, "| ")), "| "), Lead: s.lead, Row: true})
		s.led = true
	case marker > 0 || isTicked(line) || indent > 1 && len(s.items) > 0:
		for len(s.items) > 0 && s.items[len(s.items)-1].indent >= indent {
			s.items = s.items[:len(s.items)-1]
		}
		lead := s.lead
		if len(s.items) > 0 {
			lead = s.items[len(s.items)-1].sentence
		}
		if last := s.addSentences(start+marker, end, lead); last != nil && marker > 0 {
			s.items = append(s.items, item{indent, last})
		}
		s.led = true
	case isHeading(line):
		var lead *Sentence
		if s.introduces() && !s.lead.Heading {
			lead = s.lead
		} else if s.lead != nil && s.lead.Heading {
			lead = s.lead.Lead
		}
		if heading := s.add(start, end, Sentence{Text: Normalize(line), Lead: lead, Heading: true}); heading != nil {
			s.setLead(heading)
		}
	case (s.introduces() || s.led && !s.gap) && isField(Normalize(line)):
		s.addSentences(start, end, s.lead)
		s.led = true
	default:
		if last := s.addSentences(start, end, nil); last != nil {
			s.setLead(last)
		}
	}
}

func (s *splitter) setLead(lead *Sentence) {
	s.lead, s.items, s.led = lead, nil, false
	s.offersDraft = s.introduces() && IntroducesDraft(lead.Text)
}

// introduces reports whether the lead is still waiting for what it announced.
func (s *splitter) introduces() bool {
	return s.lead != nil && !s.led && (s.lead.Heading || strings.HasSuffix(s.lead.Text, ":"))
}

// addSentences adds those of a stretch of text, and returns the last.
func (s *splitter) addSentences(start, end int, lead *Sentence) (last *Sentence) {
	for start < end {
		next := start + sentenceLength(s.text[start:end])
		if added := s.add(start, next, Sentence{Text: Normalize(s.text[start:next]), Lead: lead}); added != nil {
			last = added
		}
		start = next
	}
	return last
}

func (s *splitter) add(start, end int, st Sentence) *Sentence {
	if !strings.ContainsFunc(st.Text, func(r rune) bool { return unicode.In(r, unicode.L, unicode.N, unicode.So) }) {
		return nil
	}
	st.Quote, st.Cited = excerpt(s.quote(start, end)), s.cited
	s.sentences = append(s.sentences, st)
	st.Text = st.Text[max(0, len(st.Text)-longestExcerpt):]
	return &st
}

func lineEnd(text string, start int) int {
	if at := strings.IndexByte(text[start:], '\n'); at >= 0 {
		return start + at
	}
	return len(text)
}

// continues reports whether a line was wrapped in the middle of a sentence.
func continues(text string, start, end int) bool {
	const shortestWrapped = 40
	if end >= len(text) || end-start < shortestWrapped {
		return false
	}
	next := strings.TrimSpace(text[end+1 : lineEnd(text, end+1)])
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(text[start:end], " \r"))
	first, _ := utf8.DecodeRuneInString(next)
	return (unicode.IsLetter(last) || last == ',') && unicode.IsLower(first) && listMarker(next) == 0 && !isField(next)
}

func isFence(line string) bool {
	return strings.HasPrefix(line, "~~~") || strings.HasPrefix(line, "```") && !strings.Contains(strings.TrimLeft(line, "`"), "`")
}

func isHeading(line string) bool {
	if rest := strings.TrimLeft(line, "#"); rest != line {
		return strings.HasPrefix(rest, " ")
	}
	inner, opens := strings.CutPrefix(strings.TrimSuffix(line, ":"), "**")
	inner, closes := strings.CutSuffix(inner, "**")
	return opens && closes && !strings.Contains(inner, "**") && sentenceLength(inner) == len(inner)
}

// isField reports whether a line is of the form "Short label: value".
func isField(line string) bool {
	const mostWords = 4
	label, _, found := strings.Cut(line, ": ")
	return found && strings.Count(label, " ") < mostWords
}

// listMarker returns the length of the bullet or number that opens a line, or 0.
func listMarker(line string) int {
	const longestNumber = 3
	marker, _, found := strings.Cut(line, " ")
	if !found {
		return 0
	}
	switch marker {
	case "-", "*", "+", "•", "◦", "▪", "‣", "·", "–", "—":
		return len(marker) + 1
	}
	number := strings.TrimLeft(marker, "0123456789")
	if digits := len(marker) - len(number); digits > 0 && digits <= longestNumber && (number == "." || number == ")") {
		return len(marker) + 1
	}
	return 0
}

// isTicked reports whether a line opens with a tick or a cross. Those are
// bullets that say something, so they stay in the text.
func isTicked(line string) bool {
	first, _ := utf8.DecodeRuneInString(line)
	return strings.ContainsRune("✅✓✔☑❌✗✘✖❎☐⬜⏳", first)
}
