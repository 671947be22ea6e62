package redact

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/toolfault/toolfault/internal/wire"
)

const (
	// deepest is how many layers of JSON inside JSON strings are decoded.
	deepest       = 8
	largestPooled = 4 << 20
)

// A scanner collects findings, at their places in the text that it was given.
type scanner struct {
	*Redactor
	found   []finding
	depth   int
	decoded [deepest][]byte
}

func (r *Redactor) scanner() *scanner {
	if s, ok := r.scanners.Get().(*scanner); ok {
		return s
	}
	return &scanner{Redactor: r}
}

func (r *Redactor) release(s *scanner) {
	if s.found = nil; cap(s.decoded[0]) <= largestPooled {
		r.scanners.Put(s)
	}
}

func (s *scanner) add(text string, start, end int, rule string) {
	secret := text[start:end]
	if named, n := shape(secret); n == len(secret) && named != "" {
		rule = named
	}
	s.found = append(s.found, finding{start: start, end: end, rule: rule, secret: strings.Clone(secret)})
}

// json scans the value at i, which stands under key, and returns where it ends.
// An embedded value may turn out not to be JSON, and then the result is where
// to go on reading it as text.
func (s *scanner) json(text string, i int, key string, embedded bool) int {
	// label is what a member called "value" is the value of.
	var label string
	nesting, resume, listsNames := 0, i+1, false
	for i < len(text) {
		switch c := text[i]; {
		case c == '"':
			end := stringEnd(text, i+1)
			content := text[i+1 : end]
			if embedded && strings.IndexByte(content, '\n') >= 0 {
				return resume
			}
			if at(text, span(text, min(end+1, len(text)), space)) == ':' {
				s.quoted(text, i+1, end, "")
				if key, resume = content, i; listsNames {
					key = ""
				} else if label != "" && strings.EqualFold(key, "value") {
					key = label
				}
			} else {
				s.quoted(text, i+1, end, key)
				if resume = end + 1; strings.EqualFold(key, "name") || strings.EqualFold(key, "key") {
					label = content
				}
			}
			i = end + 1
			continue
		case c == ':' || c == ',' || is(c, space):
		case c == '{':
			// These schema keywords map a property's name to other names.
			listsNames = key == "dependentRequired" || key == "dependencies"
			nesting, label, key = nesting+1, key, ""
		case c == '[':
			if embedded && placeholderLength(text[i:]) > 0 {
				return resume
			}
			nesting++
		case c == '}' || c == ']':
			if nesting, resume = nesting-1, i+1; nesting == 0 {
				return resume
			}
			if c == '}' {
				key, label, listsNames = "", "", false
			}
		default:
			end := scalarEnd(text, i)
			if end == i {
				return resume
			}
			if !is(c, letter) {
				s.number(text, i, end, key)
			}
			i, resume = end, end
			continue
		}
		i++
	}
	return len(text)
}

// stringEnd returns the index of the quote that closes the string whose content
// starts at i, or the length of a text that was cut short.
func stringEnd(text string, i int) int {
	for {
		n := strings.IndexByte(text[i:], '"')
		if n < 0 {
			return len(text)
		}
		escapes := 0
		for escapes < n && text[i+n-escapes-1] == '\\' {
			escapes++
		}
		if escapes%2 == 0 {
			return i + n
		}
		i += n + 1
	}
}

// scalarEnd returns the end of the number or keyword at i, or i if there is none.
func scalarEnd(text string, i int) int {
	end := span(text, i, letter)
	if end == i {
		for c := at(text, end); is(c, digit) || c == '.' || c == '-' || c == '+' || c == 'e' || c == 'E'; c = at(text, end) {
			end++
		}
	} else if name := text[i:end]; name != "true" && name != "false" && name != "null" {
		return i
	}
	if c := at(text, end); end < len(text) && c != ',' && c != '}' && c != ']' && !is(c, space) {
		return i
	}
	return end
}

func (s *scanner) number(text string, start, end int, key string) {
	first, number := len(s.found), text[start:end]
	rule := ruleSecret
	if len(number) < 3 || secrecyOf(key) != certain {
		if s.custom(number); len(s.found) == first {
			return
		}
		rule = s.found[first].rule
	}
	s.found = append(s.found[:first], finding{start, end, rule, strings.Clone(number), `"`})
}

// quoted scans the content of a JSON string as the text that it stands for.
func (s *scanner) quoted(text string, start, end int, key string) {
	first, raw := len(s.found), text[start:end]
	if strings.IndexByte(raw, '\\') < 0 {
		s.value(raw, key)
		s.shift(first, start)
		return
	}
	if s.depth == deepest {
		return
	}
	decoded := unescape(s.decoded[s.depth][:0], raw)
	s.decoded[s.depth] = decoded
	s.depth++
	s.value(wire.View(decoded), key)
	s.depth--
	if len(s.found) == first {
		return
	}

	found := disjoint(s.found[first:])
	s.found = s.found[:first+len(found)]
	rawAt, decodedAt := 0, 0
	locate := func(target int) int {
		for decodedAt < target {
			size, decodedSize := 1, 1
			if raw[rawAt] == '\\' {
				var r rune
				r, size = escapeAt(raw[rawAt:])
				decodedSize = utf8.RuneLen(r)
			}
			rawAt, decodedAt = rawAt+size, decodedAt+decodedSize
		}
		return start + rawAt
	}
	for i := range found {
		f := &found[i]
		f.start, f.end = locate(f.start), locate(f.end)
		if f.quote != "" {
			f.quote = strings.Repeat(`\`, len(f.quote)) + f.quote
		}
	}
}

// shift moves the findings from first on, which were made in a part of a text, to the whole.
func (s *scanner) shift(first, by int) {
	for i := first; i < len(s.found); i++ {
		s.found[i].start += by
		s.found[i].end += by
	}
}

func unescape(out []byte, raw string) []byte {
	for {
		n := strings.IndexByte(raw, '\\')
		if n < 0 {
			return append(out, raw...)
		}
		r, size := escapeAt(raw[n:])
		out, raw = utf8.AppendRune(append(out, raw[:n]...), r), raw[n+size:]
	}
}

// escapeAt decodes the escape that raw begins with. A broken one is a backslash.
func escapeAt(raw string) (r rune, size int) {
	switch c := at(raw, 1); c {
	case '"', '\\', '/':
		return rune(c), 2
	case 'n', 't', 'r', 'b', 'f':
		return rune("\n\t\r\b\f"[strings.IndexByte("ntrbf", c)]), 2
	}
	r, ok := codeUnit(raw)
	if !ok {
		return '\\', 1
	}
	if !utf16.IsSurrogate(r) {
		return r, 6
	}
	low, _ := codeUnit(raw[6:])
	if r = utf16.DecodeRune(r, low); r == utf8.RuneError {
		return r, 6
	}
	return r, 12
}

func codeUnit(raw string) (rune, bool) {
	if len(raw) < 6 || raw[:2] != `\u` {
		return 0, false
	}
	unit, err := strconv.ParseUint(raw[2:6], 16, 16)
	return rune(unit), err == nil
}
