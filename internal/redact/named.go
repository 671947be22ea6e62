package redact

import (
	"strings"

	"github.com/toolfault/toolfault/internal/names"
)

// afterName scans the value that may follow a secret-sounding name with no sign between them.
func (s *scanner) afterName(text string, start, end int, secrecy names.Secrecy) {
	before, after, next := text[:start], text[end:], span(text, end, space)
	switch {
	case strings.HasPrefix(after, "</"):
		s.labelledElement(text, end, secrecy)
	case strings.HasSuffix(before, "<") || strings.HasSuffix(before, ":") && at(text, spanBack(text, start-1, word)-1) == '<':
		s.element(text, end, secrecy)
	case strings.HasPrefix(after, `">`) && (strings.HasSuffix(before, ` key="`) || strings.HasSuffix(before, ` name="`)):
		s.element(text, end, secrecy)
	case text[start] == '-':
		if names.SecrecyOfSetting(text[start:end]) != names.NotSecret { // unlike --no-auth
			s.flagValue(text, end, secrecy)
		}
	case isQuote(at(text, end)) && at(text, end+1) == ',' && at(text, start-2) == '(':
		// As in define('DB_PASSWORD', 'x').
		if value := span(text, end+2, space); isQuote(at(text, value)) {
			s.valueAt(text, value, secrecy)
		}
	case strings.HasSuffix(before, "name: ") || strings.HasSuffix(before, "key: "):
		s.labelledItem(text, start, secrecy)
	case next == end || strings.Contains(text[end:next], "\n"):
	case isQuote(at(text, next)) && text[start:end] == "PASSWORD", followsLogin(text, start):
		s.valueAt(text, next, secrecy)
	default:
		// In a sentence or a table, only the value's own form tells it from the next word.
		for _, link := range []string{"is ", "| "} {
			next = len(text) - len(strings.TrimPrefix(text[next:], link))
		}
		next += len(text[next:]) - len(strings.TrimLeft(text[next:], "\"'`"))
		value := text[next:bareEnd(text, next, secrecy)]
		if isGenerated(value) || secrecy == names.Secret && looksLikePassword(value) {
			s.keyedValue(text, next, next+len(value), secrecy)
		}
	}
}

// followsLogin reports whether the word at start comes after "machine HOST login NAME", as in a .netrc.
func followsLogin(text string, start int) bool {
	const longestEntry = 200
	words := strings.Fields(text[max(0, start-longestEntry):start])
	n := len(words)
	return n >= 3 && words[n-2] == "login" && words[n-3] == "default" || n >= 4 && words[n-2] == "login" && words[n-4] == "machine"
}

// labelledItem scans the value of the item of a YAML list whose name is at i, wherever in the item that stands.
func (s *scanner) labelledItem(text string, i int, secrecy names.Secrecy) {
	from := max(0, i-maxLine)
	start := from + strings.LastIndex(text[from:i], "- ")
	if start < from {
		return
	}
	line := from + strings.LastIndexByte(text[from:start], '\n') + 1
	indent := strings.Repeat(" ", start+len("- ")-line)
	text = text[:min(len(text), i+maxLine)]
	value := -1
	for member := line; member == line || strings.HasPrefix(text[member:], indent); member = min(len(text), indexAnyFrom(text, member, "\n")+1) {
		if strings.HasPrefix(text[member+len(indent):], "value: ") {
			value = member + len(indent) + len("value: ")
		}
		// The name must be the item's own, and not that of a secret that it refers to.
		if end := indexAnyFrom(text, member, "\n"); member <= i && i < end && is(at(text, member+len(indent)), space) {
			return
		}
		from = indexAnyFrom(text, member, "\n")
	}
	if value >= 0 && i < from && !strings.ContainsRune("|>", rune(at(text, value))) {
		s.valueAt(text, value, secrecy)
	}
}

// element scans the content of the XML element whose start tag goes on at i.
func (s *scanner) element(text string, i int, secrecy names.Secrecy) {
	text = text[:min(len(text), i+maxLine)]
	open := indexAnyFrom(text, i, "<>")
	if at(text, open) != '>' || text[open-1] == '/' {
		return
	}
	start, end := open+1, indexAnyFrom(text, open, "<")
	if content, found := strings.CutPrefix(text[start:], "<![CDATA["); found {
		start = len(text) - len(content)
		s.keyedValue(text, start, start+max(0, strings.Index(content, "]]>")), secrecy)
	} else if start = span(text, start, space); strings.HasPrefix(text[end:], "</") && start < end {
		s.keyedValue(text, start, spanBack(text, end, space), secrecy)
	}
}

// labelledElement scans the element after the end tag at i, as in <name>password</name><value>x</value>.
func (s *scanner) labelledElement(text string, i int, secrecy names.Secrecy) {
	next := span(text, min(len(text), span(text, i+len("</"), word)+1), space)
	if at(text, next) == '<' && names.AmongFold(text[next+1:span(text, next+1, word)], "value string") {
		s.element(text, next+1, secrecy)
	}
}
