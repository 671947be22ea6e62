package redact

import (
	"strings"
	"unicode/utf8"

	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/rawjson"
)

const (
	// deepest is how many layers of JSON inside JSON strings are decoded.
	deepest       = 8
	largestPooled = 4 << 20
	// In a shortString one look for all special bytes is quicker than a search for each.
	shortString = 256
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
			end := rawjson.PlainEnd(text[:min(len(text), i+shortString)], i+1)
			plain := at(text, end) == '"'
			if !plain {
				if end = rawjson.StringEnd(text, end); embedded && strings.IndexByte(text[i:end], '\n') >= 0 {
					return resume
				}
			}
			content := text[i+1 : end]
			if at(text, span(text, min(end+1, len(text)), space)) == ':' {
				s.quoted(content, i+1, "", plain)
				if key, resume = content, i; listsNames {
					key = ""
				} else if label != "" && strings.EqualFold(key, "value") {
					key = label
				}
			} else {
				s.quoted(content, i+1, key, plain)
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
	if len(number) < 3 || names.SecrecyOf(key) != names.Secret {
		if s.custom(number); len(s.found) == first {
			return
		}
		rule = s.found[first].rule
	}
	s.found = append(s.found[:first], finding{start, end, rule, strings.Clone(number), `"`})
}

// quoted scans the content of a JSON string, which stands at start, as the text
// that it stands for. A plain one is known to hold no escape.
func (s *scanner) quoted(raw string, start int, key string, plain bool) {
	first := len(s.found)
	if plain || strings.IndexByte(raw, '\\') < 0 {
		s.value(raw, key)
		s.shift(first, start)
		return
	}
	if s.depth == deepest {
		return
	}
	decoded := rawjson.Unescape(s.decoded[s.depth], raw)
	s.decoded[s.depth] = decoded
	s.depth++
	s.value(rawjson.View(decoded), key)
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
				r, size = rawjson.EscapeAt(raw[rawAt:])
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
