package edit

import (
	"slices"
	"strings"
)

// A source is a text being read.
type source struct {
	text       string
	lineStarts []int
}

func newSource(text string) source {
	s := source{text: text, lineStarts: []int{0}}
	for i := range len(text) {
		if text[i] == '\n' {
			s.lineStarts = append(s.lineStarts, i+1)
		}
	}
	return s
}

func (s source) line(offset int) int {
	line, _ := slices.BinarySearch(s.lineStarts, offset+1)
	return line
}

// locate records that n is written from start to end.
func (s source) locate(n *Node, start, end int) *Node {
	n.start, n.end, n.Line, n.Literal = start, end, s.line(start), s.text[start:end]
	return n
}

// byteAt returns 0 past the end of text.
func byteAt(text string, i int) byte {
	if i >= len(text) {
		return 0
	}
	return text[i]
}

// skipAny returns the first offset from i on that holds none of chars.
func skipAny(text string, i int, chars string) int {
	return len(text) - len(strings.TrimLeft(text[i:], chars))
}

// skipUntil returns the first offset from i on that holds one of chars, or the end.
func skipUntil(text string, i int, chars string) int {
	if n := strings.IndexAny(text[i:], chars); n >= 0 {
		return i + n
	}
	return len(text)
}

func skipSpaces(text string, i int) int { return skipAny(text, i, " \t") }

func skipSpacesBack(text string, i int) int { return len(strings.TrimRight(text[:i], " \t")) }

// skipComment returns the end of the comment that starts at i, or i if none does.
func (f Format) skipComment(text string, i int) int {
	switch rest := text[i:]; {
	case f == JSON && strings.HasPrefix(rest, "/*"):
		_, after, _ := strings.Cut(rest[2:], "*/")
		return len(text) - len(after)
	case f == JSON && strings.HasPrefix(rest, "//"):
		return lineEnd(text, i)
	case f != JSON && strings.HasPrefix(rest, "#"):
		return skipUntil(text, i, "\r\n")
	}
	return i
}

// skipTrivia passes over white space, line ends and comments.
func (f Format) skipTrivia(text string, i int) int { return f.skipCommentsAnd(text, i, " \t\r\n") }

func (f Format) skipCommentsAnd(text string, i int, chars string) int {
	for {
		next := f.skipComment(text, skipAny(text, i, chars))
		if next == i {
			return i
		}
		i = next
	}
}

// skipQuoted returns the end of the string at i, which opens and closes with quote.
func skipQuoted(text string, i int, quote string) int {
	for i += len(quote); i < len(text); i++ {
		switch {
		case text[i] == quote[0] && strings.HasPrefix(text[i:], quote):
			return i + len(quote)
		case text[i] == '\\' && quote[0] == '"':
			i++
		}
	}
	return len(text)
}

func lineStart(text string, i int) int { return strings.LastIndexByte(text[:i], '\n') + 1 }

// lineEnd returns where the line that holds i ends, before its "\n" or "\r\n".
func lineEnd(text string, i int) int {
	end := skipUntil(text, i, "\n")
	if end > i && end < len(text) && text[end-1] == '\r' {
		end--
	}
	return end
}

// previousLineEnd takes the start of a line other than the first.
func previousLineEnd(text string, start int) int { return lineEnd(text, lineStart(text, start-1)) }

func nextLineStart(text string, i int) int { return min(skipUntil(text, i, "\n")+1, len(text)) }

func startsLine(text string, i int) bool { return skipSpacesBack(text, i) == lineStart(text, i) }

func endsLine(text string, i int) bool { return skipSpaces(text, i) == lineEnd(text, i) }

func indentation(text string, i int) string {
	start := lineStart(text, i)
	return text[start:skipSpaces(text, start)]
}

// newline returns the line end in use at i.
func newline(text string, i int) string {
	end := skipUntil(text, i, "\n")
	if end == len(text) {
		end = strings.LastIndexByte(text, '\n')
	}
	if end > 0 && text[end-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}

func splice(text string, start, end int, replacement string) string {
	return text[:start] + replacement + text[end:]
}
