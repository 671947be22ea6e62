package redact

import (
	"strings"

	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/rawjson"
)

const (
	// maxLayers is how many layers of JSON inside JSON strings are decoded.
	maxLayers      = 8
	maxPooledBytes = 4 << 20
	// minSecretNumber is the length of a card's security code.
	minSecretNumber = 3
)

// A scanner collects findings, at their places in the text that it was given.
type scanner struct {
	*Redactor
	found    []finding
	expected []literal
	depth    int
	decoded  [maxLayers][]byte
}

func (r *Redactor) scanner() *scanner {
	if extended := r.extended.Load(); extended != nil {
		r = extended
	}
	if s, ok := r.scanners.Get().(*scanner); ok {
		return s
	}
	return &scanner{Redactor: r}
}

func (r *Redactor) release(s *scanner) {
	s.found = nil
	if cap(s.decoded[0]) <= maxPooledBytes {
		s.scanners.Put(s)
	}
}

func (s *scanner) add(text string, start, end int, rule string) {
	secret := text[start:end]
	if named, n := matchShape(secret); n == len(secret) && named != "" {
		rule = named
	}
	s.found = append(s.found, finding{start: start, end: end, rule: rule, secret: strings.Clone(secret)})
}

// json scans the value at i, which stands under key, and returns where it ends.
// An embedded value may turn out not to be JSON, and then the result is where
// to go on reading it as text.
func (s *scanner) json(text string, i int, key string, embedded bool) int {
	// label names the member called "value", as in {"name":"password","value":"x"}.
	// unlabelled is that member if it came first, and flag is the string before, as in ["--token","x"].
	var label, flag string
	var unlabelled rawjson.Token
	nesting, resume, listsNames := 0, i+1, false
	for {
		t := rawjson.NextToken(text, i)
		i = t.Next()
		switch t.Kind {
		case rawjson.Key, rawjson.String:
			content := text[t.Start:t.End]
			if embedded && !t.Plain && strings.IndexByte(content, '\n') >= 0 {
				return resume
			}
			if t.Kind == rawjson.String {
				if flag != "" && at(content, 0) != '-' && names.SecrecyOf(flag) != names.NotSecret && names.SecrecyOfSetting(flag) != names.NotSecret {
					s.quoted(content, t.Start, flag, t.Plain)
				}
				s.quoted(content, t.Start, key, t.Plain)
				resume, flag = i, ""
				switch {
				case at(content, 0) == '-' && isName(content), startsPair(text, t):
					flag = content
				case hasSuffixFold(key, "value"):
					unlabelled = t
				case isLabel(key, content):
					if label = content; unlabelled.End > 0 && names.SecrecyOf(label) != names.NotSecret {
						s.quoted(text[unlabelled.Start:unlabelled.End], unlabelled.Start, label, unlabelled.Plain)
					}
				}
				continue
			}
			if !t.Plain || !isShortAndUnmarked(content) || s.hasUserRules() {
				s.quoted(content, t.Start, "", t.Plain)
			}
			key, resume, flag = content, t.Start-1, ""
			if listsNames {
				key = ""
			} else if hasSuffixFold(key, "value") && names.SecrecyOf(label) != names.NotSecret {
				key = label
			}
		case rawjson.BeginObject:
			// These schema keywords map a property's name to other names.
			listsNames = key == "dependentRequired" || key == "dependencies"
			nesting, label, key, unlabelled.End = nesting+1, key, "", 0
		case rawjson.BeginArray:
			if embedded && placeholderLength(text[t.Start:]) > 0 {
				return resume
			}
			nesting++
		case rawjson.EndObject, rawjson.EndArray:
			nesting, resume, flag = nesting-1, i, ""
			if nesting == 0 {
				return resume
			}
			if t.Kind == rawjson.EndObject {
				key, label, listsNames, unlabelled.End = "", "", false, 0
			}
		case rawjson.Number:
			s.number(text, t.Start, t.End, key)
			resume = i
		case rawjson.Keyword:
			resume = i
		case rawjson.Invalid:
			return resume
		case rawjson.EndOfText:
			return len(text)
		}
	}
}

// isShortAndUnmarked reports whether no built-in rule can find a secret inside a text, as holds for most keys.
func isShortAndUnmarked(text string) bool { return len(text) < minPhrase && kindsIn(text)&mark == 0 }

// startsPair reports whether a string is the first of a list in a list, and spelt as a header is, as in [["x-api-key","x"]].
func startsPair(text string, t rawjson.Token) bool {
	return at(text, t.Start-2) == '[' && strings.IndexByte("[,", at(text, t.Start-3)) >= 0 && strings.Contains(text[t.Start:t.End], "-")
}

// isLabel reports whether a member names its object's value. Under a key such as
// ParameterKey or displayName, only a secret's name counts.
func isLabel(key, content string) bool {
	return (hasSuffixFold(key, "name") || hasSuffixFold(key, "key")) && (len(key) <= len("name") || names.SecrecyOf(content) != names.NotSecret)
}

func (s *scanner) number(text string, start, end int, key string) {
	first, number := len(s.found), text[start:end]
	rule := ruleSecret
	if len(number) < minSecretNumber || names.SecrecyOf(key) != names.Secret {
		if s.hasUserRules() {
			s.userRules(number)
		}
		if len(s.found) == first {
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
	if s.depth == maxLayers {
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

	found := mergeOverlaps(s.found[first:])
	s.found = s.found[:first+len(found)]
	offsets := rawjson.Offsets{Raw: raw}
	for i := range found {
		f := &found[i]
		f.start, f.end = start+offsets.InRaw(f.start), start+offsets.InRaw(f.end)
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
