package redact

import (
	"strings"

	"github.com/toolfault/toolfault/internal/names"
)

const addressStops = " \t\r\n\"'<>"

// urlPassword scans the authority that starts at i, and returns where to go on.
func (s *scanner) urlPassword(url string, i int) int {
	authority := url[i:indexAnyFrom(url, i, "/?")]
	end := strings.LastIndexByte(authority, '@')
	if end < 0 || strings.Contains(authority, placeholderPrefix) {
		return i
	}
	user, password, _ := strings.Cut(authority[:end], ":")
	switch {
	case isGenerated(user) && (password == "" || password == "x-oauth-basic"):
		s.add(url, i, i+len(user), ruleURLPassword)
	case isDummyValue(password):
		return i
	default:
		s.add(url, i+end-len(password), i+end, ruleURLPassword)
	}
	return i + end
}

// isQueryKey reports whether text ends in a parameter that is a credential only in a URL.
func isQueryKey(text string) bool {
	start := spanBack(text, len(text), word)
	c := at(text, start-1)
	return (c == '?' || c == '&') && names.AmongFold(text[start:], "key sig signature x-amz-signature x-goog-signature")
}

// goDSN scans user:password@tcp(host), whose "@" is at end.
func (s *scanner) goDSN(text string, end int) {
	from := max(0, end-maxLine)
	start := from + strings.LastIndexAny(text[from:end], addressStops) + 1
	if _, password, _ := strings.Cut(text[start:end], ":"); !strings.HasPrefix(password, "//") && !strings.Contains(text[start:end], placeholderPrefix) {
		s.password(text, end-len(password), end)
	}
}

// oracleDSN scans user/password@host at i.
func (s *scanner) oracleDSN(text string, i int) {
	text = text[:min(len(text), i+maxLine)]
	slash := span(text, i, word)
	if n := strings.LastIndexByte(text[slash:indexAnyFrom(text, slash, addressStops)], '@'); at(text, slash) == '/' && n > 0 {
		s.password(text, slash+1, slash+n)
	}
}

// pgpass scans database:user:password at i.
func (s *scanner) pgpass(text string, i int) {
	end := indexAnyFrom(text[:min(len(text), i+maxLine)], i, addressStops)
	if fields := strings.SplitN(text[i:end], ":", 3); len(fields) == 3 && kindsIn(fields[1])&letter != 0 {
		s.password(text, end-len(fields[2]), end)
	}
}

func (s *scanner) password(text string, start, end int) {
	if !isHarmless(text[start:end], names.Secret) {
		s.add(text, start, end, ruleURLPassword)
	}
}

// webhook scans the path at i, and returns its end. Its last part is a key if an id comes before it.
func (s *scanner) webhook(text string, i int) int {
	end := span(text, i, base64)
	last := i + strings.LastIndexByte(text[i:end], '/') + 1
	if last > i+1 && isGenerated(text[last:end]) {
		s.add(text, last, end, ruleSecret)
	}
	return end
}
