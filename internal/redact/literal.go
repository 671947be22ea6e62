package redact

import (
	"net/url"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/rawjson"
)

const (
	// A literal shorter than minLiteralLength counts only as a whole word, and one
	// shorter than minWordLength not at all: "X-Key: 2" must not blank every 2.
	minLiteralLength = 6
	minWordLength    = 4

	// commonWords serve as passwords in test setups, and are also the names of servers, tools and keys.
	commonWords = " password passwd pass secret token admin root user guest test testing demo example default changeme dummy fake unused" +
		" local localhost postgres postgresql mysql mariadb redis mongo mongodb elastic neo4j rabbitmq minio oracle ollama" +
		" bearer basic oauth oauth2 api_key apikey production development staging debug "
)

// A literal is one spelling of a secret that is known in advance.
type literal struct {
	text, secret string
	// core is the longest run of letters and digits in text, which no encoder escapes.
	core string
}

// newLiteral also reports whether a secret is distinct enough to be hidden wherever it stands.
func newLiteral(text string) (l literal, isDistinct bool) {
	l = literal{text: text, secret: text}
	for i := 0; i < len(text); i++ {
		end := span(text, i, alnum)
		if end-i > len(l.core) {
			l.core = text[i:end]
		}
		i = end
	}
	return l, len(text) >= minWordLength && !isCommonWord(text)
}

func isCommonWord(text string) bool { return names.AmongFold(text, commonWords) }

// appendSpellings adds a secret as it is, and as a URL or a quoted string in a log has it.
func appendSpellings(literals []literal, secret string) []literal {
	secret = strings.TrimSpace(secret)
	secret = secret[schemeLength(secret):]
	if _, isDistinct := newLiteral(secret); !isDistinct {
		return literals
	}
	quoted, query := rawjson.Quote(secret), url.QueryEscape(secret)
	for _, text := range []string{secret, string(quoted[1 : len(quoted)-1]), query, strings.ReplaceAll(query, "+", "%20"), url.PathEscape(secret)} {
		l, _ := newLiteral(text)
		if l.secret = secret; !slices.Contains(literals, l) {
			literals = append(literals, l)
		}
	}
	return literals
}

func (l literal) standsAt(text string, start int) bool {
	end := start + len(l.text)
	if len(l.text) < minLiteralLength {
		return standsAlone(text, start, end)
	}
	// A plain word may also be part of a tool's name, as in billing_refund.
	return !isPlainWords(l.text) || !is(at(text, start-1), joiner) && !is(at(text, end), word)
}

func standsAlone(text string, start, end int) bool {
	return !is(at(text, start-1), word) && !is(at(text, end), word)
}

// Wherever a core of sievedLength stands, four of its bytes start at a multiple of
// sieveStep. So one quick pass finds all such cores, however many there are.
const (
	sieveStep    = 8
	sievedLength = sieveStep + 3
	sieveBits    = 14
)

type sieve [1 << sieveBits]bool

func (v *sieve) slot(text string) *bool { return &v[foldFour(text)*goldenRatio>>(32-sieveBits)] }

// newSieve returns nil if no literal is long enough.
func newSieve(literals []literal) (v *sieve) {
	for _, l := range literals {
		if len(l.core) < sievedLength {
			continue
		}
		if v == nil {
			v = &sieve{}
		}
		for i := range sieveStep {
			*v.slot(l.core[i:]) = true
		}
	}
	return v
}

// expect notes which literals a document may hold, so that its strings are searched for no others.
func (s *scanner) expect(doc string) {
	s.expected = s.expected[:0]
	for _, l := range s.literals {
		if len(l.core) < sievedLength && strings.Contains(doc, l.core) {
			s.expected = append(s.expected, l)
		}
	}
	for i, v := 0, s.sieve; v != nil && i+4 <= len(doc); i += sieveStep {
		if !*v.slot(doc[i : i+4]) {
			continue
		}
		near := doc[max(0, i-sieveStep):min(len(doc), i+sievedLength)]
		for _, l := range s.literals {
			if len(l.core) >= sievedLength && strings.Contains(near, l.core[:sievedLength]) && !slices.Contains(s.expected, l) {
				s.expected = append(s.expected, l)
			}
		}
	}
}

func (s *scanner) hasUserRules() bool { return len(s.expected)+len(s.patterns) > 0 }

// userRules applies the user's patterns and literals to the text between placeholders.
func (s *scanner) userRules(text string) {
	for from := 0; from < len(text); {
		end, next := nextPlaceholder(text, from)
		for _, l := range s.expected {
			for i := range occurrences(text[from:end], l.text) {
				if l.standsAt(text, from+i) {
					s.add(text, from+i, from+i+len(l.text), ruleSecret)
					s.found[len(s.found)-1].secret = l.secret
				}
			}
		}
		for _, pattern := range s.patterns {
			for _, match := range pattern.FindAllStringIndex(text[from:end], -1) {
				if match[1] > match[0] {
					s.add(text, from+match[0], from+match[1], rulePattern)
				}
			}
		}
		from = next
	}
}
