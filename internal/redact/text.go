package redact

import (
	"math/bits"
	"strings"

	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/rawjson"
)

const (
	// minShapeLength is the length below which a run of base64 characters is no key.
	minShapeLength  = 16
	maxQuotedLength = 8 << 10
	// minAssignment is the length of the shortest text that can hold a secret, such as pwd=x.
	minAssignment = 5
)

// value scans a string that stands under key.
func (s *scanner) value(text, key string) {
	if key == "" {
		s.text(text, key)
		return
	}
	if secrecy := names.SecrecyOf(key); secrecy != names.NotSecret {
		start := span(text, 0, space)
		if s.keyedValue(text, start, max(start, spanBack(text, len(text), space)), secrecy) {
			return
		}
	}
	s.text(text, key)
}

// keyedValue records the value of a secret-sounding key unless it is harmless, and reports whether it did.
func (s *scanner) keyedValue(text string, start, end int, secrecy names.Secrecy) bool {
	rule := ruleSecret
	if n := schemeLength(text[start:end]); n > 0 && (secrecy == names.Authorization || strings.EqualFold(text[start:start+n], "bearer ")) {
		start, rule, secrecy = start+n, ruleBearer, names.Secret
	}
	if isHarmless(text[start:end], secrecy) {
		return false
	}
	s.add(text, start, end, rule)
	return true
}

// text scans free text in one pass. For speed, it stops only at punctuation that
// may introduce a secret, and at long runs of base64 characters.
func (s *scanner) text(text, key string) {
	if len(text) >= minAssignment {
		prose := 0 // where the text after the last embedded JSON starts
		for i, urlEnd := 0, 0; ; {
			var run int
			i, run = nextStop(text, i)
			if i == len(text) {
				break
			}
			switch c := text[i]; {
			case run > 0:
				i = s.longRun(text, i-run+1, key, i < urlEnd)
			case c == '[' && placeholderLength(text[i:]) > 0:
				i += placeholderLength(text[i:])
			case c == '{' || c == '[':
				if at(text, span(text, i+1, space)) == '"' {
					s.phrases(text[:i], prose)
					i = s.json(text, i, "", true)
					prose = i
				} else {
					i++
				}
			case strings.HasPrefix(text[i:], "://"):
				if i >= urlEnd {
					urlEnd = indexAnyFrom(text, i, " \t\r\n\"'<>")
				}
				i = s.urlPassword(text[:urlEnd], i+len("://"))
			default:
				i = s.assignment(text, i)
			}
		}
		s.phrases(text, prose)
	}
	s.userRules(text)
}

// nextStop returns the index of the next mark, or else that of the last byte of
// the shortest run that could be a key, and its length.
func nextStop(text string, i int) (index, run int) {
	for ; i+8 <= len(text); i += 8 {
		kinds := kindsOfEight(text[i : i+8])
		breaks := rawjson.ZeroBytes(kinds & (uint64(base64) * rawjson.EveryByte))
		if kinds&(uint64(mark)*rawjson.EveryByte) != 0 || run+bits.TrailingZeros64(breaks)/8 >= minShapeLength {
			break
		}
		if breaks != 0 {
			run = 0
		}
		run += bits.LeadingZeros64(breaks) / 8
	}
	for ; i < len(text); i++ {
		kind := classes[text[i]]
		run = (run + 1) & (-int(kind&base64) >> 8)
		if kind == mark || run == minShapeLength {
			return i, run
		}
	}
	return len(text), 0
}

// longRun scans the run of base64 characters at start, and returns where to go on.
func (s *scanner) longRun(text string, start int, key string, inURL bool) int {
	if at(text, start-1) == '\\' && strings.IndexByte("nrt", text[start]) >= 0 {
		start++ // an escape in text that is not quite JSON
	}
	end := start
	for end+8 <= len(text) && rawjson.ZeroBytes(kindsOfEight(text[end:end+8])&(uint64(base64)*rawjson.EveryByte)) == 0 {
		end += 8
	}
	end = span(text, end, base64)
	// Media would match some short prefix by chance, so a run that long is only checked at its start.
	for i := start; i < end && (i == start || end-start <= maxRandomLength); i = span(text, i, alnum) + 1 {
		if i > start && is(text[i-1], joiner) && !is(text[start], joiner) && kindsIn(text[start:i])&lower != 0 {
			continue // the inside of a slug, such as "low-risk-sk-2024"
		}
		if rule, n := matchShape(text[i:]); n > 0 {
			s.add(text, i, i+n, rule)
			return i + n
		}
	}
	if blockEnd := wrappedBlockEnd(text, start, end); blockEnd > end {
		return blockEnd
	}
	padded := end
	for at(text, padded) == '=' && padded < end+2 {
		padded++
	}
	if !inURL && looksRandom(text[start:end]) && !isReference(text, start, padded, key) {
		s.add(text, start, padded, ruleEntropy)
		return padded
	}
	return end
}

// urlPassword scans the authority that starts at i, and returns where to go on.
func (s *scanner) urlPassword(url string, i int) int {
	authority := url[i:indexAnyFrom(url, i, "/?")]
	end := strings.LastIndexByte(authority, '@')
	if end < 0 {
		return i
	}
	colon := strings.IndexByte(authority[:end], ':')
	if colon < 0 || strings.Contains(authority, placeholderPrefix) || isDummyValue(authority[colon+1:end]) {
		return i
	}
	s.add(url, i+colon+1, i+end, ruleURLPassword)
	return i + end
}

// assignment scans key=value or key: value around the sign at i, and returns where to go on.
func (s *scanner) assignment(text string, i int) int {
	keyEnd := i
	for i-keyEnd < maxKeyPadding && isKeyPadding(at(text, keyEnd-1)) {
		keyEnd--
	}
	secrecy := names.SecrecyOf(text[max(0, keyEnd-maxKeyLength):keyEnd])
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
	content := start
	for at(text, content) == '\\' {
		content++
	}
	if c := at(text, content); c == '"' || c == '\'' || c == '`' {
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
	return c == ' ' || c == '"' || c == '\'' || c == '\\' || c == '*' || c == '`'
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
