package page

import (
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
	// gap is our own note in place of text that was cut.
	gap mark = "gap"
)

type span struct {
	Text string
	Mark mark
}

// A passage is text from a tool or an agent, with parts of it marked.
type passage []span

func plain(text string) passage {
	if text == "" {
		return nil
	}
	return passage{{Text: text}}
}

func (p passage) size() (size int) {
	for _, s := range p {
		size += len(s.Text)
	}
	return size
}

// truncate cuts a passage to about limit bytes. It cuts the middle out of long spans, so that a mark
// far into a long text is still seen in its context. The spans are copied, so that the whole text can
// be garbage collected.
func (p passage) truncate(limit int) (out passage) {
	const maxSpans = 61
	share, rest := limit, passage(nil)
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

// sanitize replaces the characters that could reorder text or control a terminal.
func sanitize(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return unicode.ReplacementChar
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

func line(text string) string { return clip(text, 400) }

// clip returns text as one sanitized line of at most the given width.
func clip(text string, columns int) string {
	if maxBytes := 4 * columns; len(text) > maxBytes {
		text = text[:runeStart(text, maxBytes)] + "…"
	}
	return term.Clip(text, columns)
}
