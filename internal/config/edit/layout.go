package edit

import (
	"slices"
	"strings"
)

// Each way of inserting in this file has a case in cut that undoes it exactly.

// insertFirst returns the text with entries at the start of b.
func (d *Document) insertFirst(b *body, entries []string) string {
	text := d.text
	if !b.bracketed {
		if len(b.spans) > 0 {
			return insertAbove(text, b.spans[0].start, entries)
		}
		if b.start == 0 {
			return insertAbove(text, 0, entries)
		}
		return insertBelow(text, b.start, indentation(text, b.start), entries)
	}
	next, indent, comma := b.end, indentStep(indentation(text, b.end)), ""
	if len(b.spans) > 0 {
		next = b.spans[0].start
		indent, comma = indentation(text, next), ","
	}
	if end, ok := d.restOfLine(b.start); ok && startsLine(text, next) {
		lines := strings.Join(entries, ","+newline(text, end)+indent) + comma
		return insertBelow(text, end, indent, []string{lines})
	}
	_, separator := d.separators(b)
	joined := strings.Join(entries, separator)
	switch {
	case len(b.spans) > 0:
		return splice(text, next, next, joined+separator)
	case text[b.start] == ' ':
		joined = " " + joined
	}
	return splice(text, b.start, b.start, joined)
}

// insertBefore returns the text with entry just ahead of p.
func (d *Document) insertBefore(p *span, entry string) string {
	if i := slices.Index(p.body.spans, p); i > 0 {
		return d.insertAfter(p.body.spans[i-1], entry)
	}
	return d.insertFirst(p.body, []string{entry})
}

// insertAfter returns the text with entry following p.
func (d *Document) insertAfter(p *span, entry string) string {
	text, indent := d.text, indentation(d.text, p.start)
	if !p.body.bracketed {
		return insertBelow(text, p.end, indent, []string{entry})
	}
	if startsLine(text, p.start) {
		comma, hasComma := d.commaAfter(text, p.end)
		if hasComma {
			if end, ok := d.restOfLine(comma + 1); ok {
				return insertBelow(text, end, indent, []string{entry + ","})
			}
		} else if end, ok := d.restOfLine(p.end); ok {
			return splice(insertBelow(text, end, indent, []string{entry}), p.end, p.end, ",")
		}
	}
	_, separator := d.separators(p.body)
	return splice(text, p.end, p.end, separator+entry)
}

// separators returns what follows a key, and what stands between two entries on a line.
// A JSON object shows its own, so that a member that is taken out and put back has the same bytes.
func (d *Document) separators(b *body) (colon, comma string) {
	colon, comma = d.format.pair("", ""), ", "
	hasMembers := b != nil && len(b.spans) > 0 && b.spans[0].keyEnd > 0
	if d.format != JSON || !hasMembers {
		return colon, comma
	}
	first := b.spans[0]
	if at := skipSpaces(d.text, first.keyEnd); d.text[at] == ':' && !endsLine(d.text, skipSpaces(d.text, at+1)) {
		colon = d.text[first.keyEnd:skipSpaces(d.text, at+1)]
	}
	if colon == ":" {
		comma = ","
	}
	if len(b.spans) > 1 {
		if between := d.text[first.end:b.spans[1].start]; strings.Trim(between, " \t") == "," {
			comma = between
		}
	}
	return colon, comma
}

// cut returns text without p and its comma. Comments around it stay. Several
// places can be cut in turn, from the last to the first.
func (d *Document) cut(text string, p *span) string {
	if !p.body.bracketed {
		return cutSpan(text, p.start, p.end)
	}
	i := slices.Index(p.body.spans, p)
	if i > 0 {
		if previous := p.body.spans[i-1].end; strings.Trim(text[previous:p.start], " \t") == "," {
			return splice(text, previous, p.end, "")
		}
	}
	if comma, ok := d.commaAfter(text, p.end); ok {
		return cutSpan(splice(text, comma, comma+1, ""), p.start, p.end)
	}
	if startsLine(text, p.start) {
		text = cutSpan(text, p.start, p.end)
	} else {
		text = splice(text, skipSpacesBack(text, p.start), p.end, "")
	}
	if i > 0 {
		if comma, ok := d.commaAfter(text, p.body.spans[i-1].end); ok {
			return splice(text, comma, comma+1, "")
		}
	}
	return text
}

// cutSpan removes a span and the spaces after it, and its line if that leaves nothing.
func cutSpan(text string, start, end int) string {
	end = skipSpaces(text, end)
	switch line := lineStart(text, start); {
	case !startsLine(text, start) || !endsLine(text, end):
		return splice(text, start, end, "")
	case line == 0:
		return text[nextLineStart(text, end):]
	default:
		return splice(text, previousLineEnd(text, line), end, "")
	}
}

// insertBelow adds lines under the one that holds i.
func insertBelow(text string, i int, indent string, lines []string) string {
	end, lead := lineEnd(text, i), newline(text, i)+indent
	return splice(text, end, end, lead+strings.Join(lines, lead))
}

// insertAbove adds lines over the one that holds i, indented like it.
func insertAbove(text string, i int, lines []string) string {
	indent := indentation(text, i)
	if start := lineStart(text, i); start > 0 {
		return insertBelow(text, previousLineEnd(text, start), indent, lines)
	}
	end := newline(text, 0)
	return indent + strings.Join(lines, end+indent) + end + text
}

// restOfLine reports whether only comments follow i on its line, and where they end.
func (d *Document) restOfLine(i int) (int, bool) {
	end := d.format.skipCommentsAnd(d.text, i, " \t")
	return end, endsLine(d.text, end)
}

func (d *Document) commaAfter(text string, i int) (int, bool) {
	i = d.format.skipTrivia(text, i)
	return i, byteAt(text, i) == ','
}

func indentStep(indent string) string {
	if strings.HasSuffix(indent, "\t") {
		return indent + "\t"
	}
	return indent + "  "
}
