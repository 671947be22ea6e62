package page

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/toolfault/toolfault/internal/ui/term"
)

// A mark says why a span stands out, and is its class in the page.
type mark string

const (
	unmarked   mark = ""
	original   mark = "original"
	altered    mark = "altered"
	doubted    mark = "doubt"
	falseClaim mark = "claim"
	falseValue mark = "claim value"
	cited      mark = "cited"
	// gap is our own note, such as one in place of text that was cut.
	gap mark = "gap"
)

type span struct {
	Text string `json:"text"`
	Mark mark   `json:"mark,omitempty"`
}

// A Passage is text from a tool or an agent, with parts of it marked.
type Passage []span

func plain(text string) Passage {
	if text == "" {
		return nil
	}
	return Passage{{Text: text}}
}

func (p Passage) size() (size int) {
	for _, s := range p {
		size += len(s.Text)
	}
	return size
}

func (p Passage) String() string {
	var text strings.Builder
	for _, s := range p {
		text.WriteString(s.Text)
	}
	return text.String()
}

func (s span) isMarked() bool { return s.Mark != unmarked && s.Mark != gap }

// IsMarked reports whether a part stands out, which a page must then not scroll out of sight.
func (p Passage) IsMarked() bool { return slices.ContainsFunc(p, span.isMarked) }

// excerpt cuts a reply down to size. Of a long one with marks, it keeps a few lines around each.
func (p Passage) excerpt() Passage {
	const wholeBytes, spanBytes = 1000, 300
	if p.IsMarked() && p.size() > wholeBytes {
		return p.truncate(min(maxReply, spanBytes*len(p)))
	}
	return p.truncate(maxReply)
}

// truncate cuts a passage to about limit bytes. It cuts the middle out of long spans, so that a mark
// far into a long text is still seen in its context. The spans are copied, so that the whole text can
// be garbage collected.
func (p Passage) truncate(limit int) (out Passage) {
	const maxSpans = 61
	share, rest := limit, Passage(nil)
	if p.size() > limit {
		p, rest = p[:min(len(p), maxSpans)], p[min(len(p), maxSpans):]
		share = limit / len(p)
	}
	leftOut := func(bytes int) span { return span{" … " + term.Count(bytes, "byte") + " left out … ", gap} }
	for _, s := range p {
		if len(s.Text) <= share+40 {
			out = append(out, span{strings.Clone(s.Text), s.Mark})
			continue
		}
		head, tail := runeStart(s.Text, share*2/3), runeStart(s.Text, len(s.Text)-share/3)
		out = append(out, span{strings.Clone(s.Text[:head]), s.Mark}, leftOut(tail-head), span{strings.Clone(s.Text[tail:]), s.Mark})
	}
	if len(rest) > 0 {
		out = append(out, leftOut(rest.size()))
	}
	return out
}

func runeStart(text string, at int) int {
	for at > 0 && at < len(text) && !utf8.RuneStart(text[at]) {
		at--
	}
	return at
}

func runeEnd(text string, at int) int {
	for at < len(text) && !utf8.RuneStart(text[at]) {
		at++
	}
	return at
}

// sanitize replaces the characters that could reorder text or control a terminal.
func sanitize(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) && !term.IsDirectionMark(r) {
			return unicode.ReplacementChar
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

func line(text string) string { return clip(text, 400) }

func lines(texts []string) (all []string) {
	for _, text := range texts {
		all = append(all, line(text))
	}
	return all
}

// clip returns text as one sanitized line of at most the given width.
func clip(text string, columns int) string {
	if maxBytes := 4 * columns; len(text) > maxBytes {
		text = text[:runeStart(text, maxBytes)] + "…"
	}
	return term.Clip(text, columns)
}
