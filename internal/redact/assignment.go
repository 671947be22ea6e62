package redact

import (
	"strings"

	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// assignment scans key=value or key: value around the sign at i, and returns where to go on.
func (s *scanner) assignment(text string, i int) int {
	keyEnd := i
	for i-keyEnd < maxKeyPadding && isKeyPadding(at(text, keyEnd-1)) {
		keyEnd--
	}
	secrecy := secrecyBefore(text[:keyEnd], text[i])
	if secrecy == names.NotSecret || at(text, i+1) == text[i] {
		return i + 1
	}
	start := i + 1
	if c := at(text, start); c == '>' || c == '=' {
		start++
	} else if strings.HasPrefix(text[start:], "** ") {
		start += 2
	}
	// In "KEY= OTHER=1" the key has no value.
	for (text[i] == ':' || keyEnd < i) && (at(text, start) == ' ' || at(text, start) == '\t') {
		start++
	}
	if c := at(text, start); (c == '|' || c == '>') && text[i] == ':' {
		return s.blockScalar(text, start, secrecy)
	}
	return s.valueAt(text, start, secrecy)
}

// secrecyBefore judges the key that text ends in.
func secrecyBefore(text string, sign byte) names.Secrecy {
	key := text[max(0, len(text)-maxKeyLength):]
	if hasSuffixFold(key, "value") && !is(at(text, len(text)-len("value")-1), word) {
		// The name is the value before, as in "name: DB_PASSWORD, value: x".
		text = strings.TrimRight(text[:len(text)-len("value")], " \t\r\n,\"'\\")
		key = text[max(0, len(text)-maxKeyLength):]
	}
	secrecy := names.SecrecyOf(key)
	if secrecy == names.NotSecret && sign == '=' && isQueryKey(key) {
		return names.SecretIfGenerated
	}
	return secrecy
}

// blockScalar scans the indented lines after YAML's "|" or ">" at i, and returns where to go on.
func (s *scanner) blockScalar(text string, i int, secrecy names.Secrecy) int {
	text = text[:min(len(text), i+maxQuotedLength)]
	header := span(text, i+1, joiner|slash)
	start := span(text, header, space)
	newline := strings.LastIndexByte(text[header:start], '\n')
	if newline < 0 || at(text, start-1) != ' ' {
		return header
	}
	indent, end := text[header+newline:start], indexAnyFrom(text, start, "\n")
	for strings.HasPrefix(text[end:], indent) {
		end = indexAnyFrom(text, end+1, "\n")
	}
	if end = max(start, spanBack(text, end, space)); !s.keyedValue(text, start, end, secrecy) {
		return header
	}
	return end
}

// valueAt scans the quoted or bare value at start, and returns where to go on.
func (s *scanner) valueAt(text string, start int, secrecy names.Secrecy) int {
	content := start
	for at(text, content) == '\\' {
		content++
	}
	if isQuote(at(text, content)) {
		return s.quotedValue(text, start, content+1, secrecy)
	}
	end := bareEnd(text, start, secrecy)
	if isProse(text[start:end]) || !s.keyedValue(text, start, end, secrecy) {
		return start
	}
	return end
}

const maxKeyPadding = 8

// isKeyPadding reports whether c may stand between a key and its sign, as a quote or Markdown's emphasis does.
func isKeyPadding(c byte) bool {
	return c == ' ' || c == '"' || c == '\'' || c == '\\' || c == '*' || c == '`' || c == ']'
}

// quotedValue scans the value whose opening quote, with any escapes, is text[start:content].
func (s *scanner) quotedValue(text string, start, content int, secrecy names.Secrecy) int {
	quote, window := text[start:content], text[:min(len(text), content+maxQuotedLength)]
	end := len(window)
	if quote == `"` {
		end = rawjson.StringEnd(window, content)
	} else if n := strings.Index(window[content:], quote); n >= 0 {
		end = content + n
	}
	if _, n := matchShape(text[content:]); n > 0 && (end == len(window) || content+n == end) {
		end = content + n
	} else {
		end = indexAnyFrom(window[:end], content, "\r\n")
	}
	first := len(s.found)
	if !s.keyedValue(text, content, end, secrecy) {
		return content
	}
	if f := &s.found[first]; quote[len(quote)-1] == '"' {
		for range min(len(quote), 2) {
			f.secret = string(rawjson.Unescape(nil, f.secret))
		}
	}
	return end
}

// bareEnd returns the end of the unquoted value at start.
func bareEnd(text string, start int, secrecy names.Secrecy) int {
	if _, n := matchShape(text[start:]); n > 0 {
		return start + n
	}
	if c := at(text, start); c == '{' || c == '[' {
		return start
	}
	from, stops := start+schemeLength(text[start:]), " \t\r\n\"'`\\<"
	if secrecy == names.Cookie {
		stops = "\r\n\"'`\\"
	}
	text = text[:min(len(text), from+maxQuotedLength)]
	end := from
	for ; end < len(text) && strings.IndexByte(stops, text[end]) < 0; end++ {
		c := text[end]
		if secrecy != names.Cookie && (c == '&' || c == ';' || c == ',') && at(text, span(text, end+1, word)) == '=' {
			break // the next pair of a query or a connection string
		}
		if c == '(' || c == '[' {
			if end > from && span(strings.ReplaceAll(text[from:end], ".", "_"), 0, letter|joiner) == end-from {
				return start // code, such as os.getenv("KEY")
			}
			end = indexAnyFrom(text, end, stops)
			break
		}
	}
	return start + len(strings.TrimRight(text[start:end], ".,;:)]}> "))
}
