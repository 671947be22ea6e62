package prose

import (
	"html"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Normalize drops Markdown, tags and invisible characters, and makes quotes,
// hyphens and spaces plain. A dash that parts clauses becomes " - ".
func Normalize(text string) string {
	text = plain(text)
	if rest := strings.TrimLeft(text, "#"); strings.HasPrefix(rest, " ") {
		text = rest
	}
	var b strings.Builder
	for at := 0; at < len(text); at++ {
		switch c := text[at]; {
		case c == '\\' && at+1 < len(text) && strings.IndexByte("\\`*_#$[]()<>|.-!", text[at+1]) >= 0:
			at++
			b.WriteByte(text[at])
		case c == '`':
		case c == '*' || c == '_' || c == '~':
			run := len(text[at:]) - len(strings.TrimLeft(text[at:], string(c)))
			if !isEmphasis(text, at, run) {
				b.WriteString(text[at : at+run])
			}
			at += run - 1
		case c == '<' && tagLength(text[at:]) > 0:
			at += tagLength(text[at:]) - 1
			b.WriteByte(' ')
		case c == '[':
			label, target, length := link(text[at:])
			if length == 0 {
				b.WriteByte(c)
				break
			}
			b.WriteString(Normalize(label))
			if !strings.HasSuffix(target, label) {
				b.WriteString(" (" + target + ")")
			}
			at += length - 1
		default:
			b.WriteByte(c)
		}
	}
	return plain(entities(b.String()))
}

// entities leaves a URL's "&copy=1" alone, which has no semicolon.
func entities(text string) string {
	if !strings.Contains(text, ";") {
		return text
	}
	return html.UnescapeString(text)
}

func plain(text string) string {
	var b strings.Builder
	for _, r := range text {
		switch {
		case strings.ContainsRune("‘’‚‛ʼ′", r):
			b.WriteByte('\'')
		case strings.ContainsRune("“”„‟″", r):
			b.WriteByte('"')
		case strings.ContainsRune("‐‑‒–−﹣－", r):
			b.WriteByte('-')
		case r == '—' || r == '―':
			b.WriteString(" - ")
		case r == '…':
			b.WriteString("...")
		case unicode.In(r, unicode.Cf, unicode.Variation_Selector):
		default:
			b.WriteRune(r)
		}
	}
	return strings.Join(strings.Fields(b.String()), " ")
}

// isEmphasis tells markup from the same signs in snake_case, 2 * 3, *.log,
// ****1234 and ~/notes.
func isEmphasis(text string, at, run int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:at])
	after, _ := utf8.DecodeRuneInString(text[at+run:])
	inWord := unicode.In(before, unicode.L, unicode.N) && unicode.In(after, unicode.L, unicode.N)
	switch text[at] {
	case '~':
		return run == 2
	case '_':
		return !inWord && before != '/' && (after != '.' || at+run+1 >= len(text) || text[at+run+1] == ' ')
	}
	if run > 1 {
		return run <= len("***")
	}
	return !inWord && (before != ' ' && before != '/' || after != ' ' && after != '.')
}

// tagLength returns the length of the tag that opens the text, or 0. An address
// or a URL in angle brackets is none.
func tagLength(text string) int {
	const longest = 200
	end := strings.IndexByte(text[:min(len(text), longest)], '>')
	if end < 0 {
		return 0
	}
	name, attributes, _ := strings.Cut(strings.Trim(text[1:end], "/|"), " ")
	if name == "" || strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz_-") != "" && (len(name) != 2 || name[0] != 'h') ||
		attributes != "" && !strings.Contains(attributes, "=") {
		return 0
	}
	return end + 1
}

// link reads "[label](target)". Its length is 0 if the text opens with none.
func link(text string) (label, target string, length int) {
	const longest = 1000
	label, rest, found := strings.Cut(text[1:min(len(text), longest)], "](")
	target, _, closed := strings.Cut(rest, ")")
	if !found || !closed || strings.ContainsAny(label, "[]") {
		return "", "", 0
	}
	return label, target, len(label) + len(target) + len("[]()")
}
