package redact

import (
	"strings"

	"github.com/toolfault/toolfault/internal/names"
)

// phrases finds the secrets that are announced by words, not by a mark or a long run.
func (s *scanner) phrases(text string, from int) {
	text = text[from:]
	first := len(s.found)
	for done, i := 0, nextCue(text, 0); i < len(text); i = nextCue(text, done) {
		start, end := i+1, i+1
		for start > done && isNameByte(text[start-1]) {
			start--
		}
		for isNameByte(at(text, end)) {
			end++
		}
		done = max(i+2, end, s.phrase(text, start, end))
	}
	s.shift(first, from)
}

func isNameByte(c byte) bool { return is(c, word) || c == '.' }

// phrase scans what follows the word text[start:end]. It returns where to go on, or 0.
func (s *scanner) phrase(text string, start, end int) int {
	name, before, after := text[start:end], at(text, start-1), text[end:]
	switch {
	case hasSuffixFold(name, "bearer") && !is(at(text, end-len("bearer")-1), letter) && at(text, end) == ' ':
		s.bearerToken(text, end+1)
	case strings.HasSuffix(name, pemBegin[:len(pemBegin)-1]):
		start = end + 1 - len(pemBegin)
		if n := privateKeyLength(text[start:]); n > 0 {
			s.add(text, start, start+n, rulePrivateKey)
			return start + n
		}
	case strings.EqualFold(name, "identified") && len(after) > len(" by ") && strings.EqualFold(after[:len(" by ")], " by "):
		if isQuote(after[len(" by ")]) {
			s.valueAt(text, end+len(" by "), names.Secret)
		}
	case before == '@' && (name == "tcp" || name == "unix") && at(text, end) == '(':
		s.goDSN(text, start-1)
	case before == ':' && name == "thin" && at(text, end) == ':', name == "sqlplus" && at(text, end) == ' ':
		s.oracleDSN(text, end+1)
	case before == ':' && name == "5432" && at(text, end) == ':':
		s.pgpass(text, end+1)
	case (name == "requirepass" || name == "masterauth") && at(text, end) == ' ':
		s.valueAt(text, end+1, names.Secret)
	case (before == '/' || before == '.') && strings.Contains(name, "hooks") && at(text, end) == '/':
		return s.webhook(text, end)
	default:
		if flags := passwordFlags(name); flags != "" {
			s.commandLine(text, end, flags)
		} else if secrecy := names.SecrecyOf(name); secrecy != names.NotSecret {
			s.afterName(text, start, end, secrecy)
		}
	}
	return 0
}

func (s *scanner) bearerToken(text string, start int) {
	end := start
	for c := at(text, end); is(c, base64) || c == '.' || c == '~' || c == '=' || c == '%' || c == '|'; c = at(text, end) {
		end++
	}
	if token := strings.TrimRight(text[start:end], "."); isBearerToken(token) {
		s.add(text, start, start+len(token), ruleBearer)
	}
}
