// Package redact replaces secrets with [REDACTED:RULE:DIGEST]. The digest
// depends on the secret alone, so equal secrets match in any run and in any
// spelling. All other bytes stay as they were, and redacting twice changes nothing.
package redact

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/toolfault/toolfault/internal/rawjson"
)

const (
	placeholderPrefix = "[REDACTED:"
	digestBytes       = 6
	maxPasses         = 8
)

// The rules that go by context. Those that go by shape are in shapes.go.
const (
	ruleSecret      = "secret"
	ruleBearer      = "bearer"
	ruleURLPassword = "url_password"
	ruleEntropy     = "entropy"
	rulePattern     = "pattern"
)

// A Redactor is safe for concurrent use.
type Redactor struct {
	patterns []*regexp.Regexp
	literals []literal
	sieve    *sieve
	scanners sync.Pool
	// extended, if set, takes this one's place. It has the same rules, and also redacts its added secrets.
	extended atomic.Pointer[Redactor]
	added    []string
}

// New returns a Redactor with the built-in rules, the user's regular
// expressions, and secrets that are known literally.
func New(patterns, secrets []string) (*Redactor, error) {
	r := &Redactor{}
	for _, pattern := range patterns {
		compiled, err := regexp.Compile(pattern)
		if err != nil {
			return nil, fmt.Errorf("redaction pattern %q: %w", pattern, err)
		}
		r.patterns = append(r.patterns, compiled)
	}
	for _, secret := range secrets {
		r.literals = appendSpellings(r.literals, secret)
	}
	r.sieve = newSieve(r.literals)
	return r, nil
}

// BuiltIn returns a Redactor with only the built-in rules.
func BuiltIn() *Redactor { return &Redactor{} }

// JSON redacts a valid JSON value, which stays valid. With nothing to redact,
// it returns doc itself.
func (r *Redactor) JSON(doc []byte) []byte { return r.jsonUnderKey("", doc) }

// Text redacts any text, including JSON or a piece of it.
func (r *Redactor) Text(text string) string {
	if out := r.rewrite(text, func(s *scanner, text string) { s.text(text, "") }); out != nil {
		return string(out)
	}
	return text
}

func (r *Redactor) jsonUnderKey(key string, doc []byte) []byte {
	if out := r.rewrite(rawjson.View(doc), func(s *scanner, doc string) { s.json(doc, 0, key, false) }); out != nil {
		return out
	}
	return doc
}

// rewrite returns nil if scan finds nothing. It scans its own output as well,
// since taking one secret out can expose the one that it was joined to.
func (r *Redactor) rewrite(text string, scan func(*scanner, string)) (out []byte) {
	s := r.scanner()
	defer r.release(s)
	s.expect(text)
	for range maxPasses {
		s.found = s.found[:0]
		scan(s, text)
		if len(s.found) == 0 {
			break
		}
		out = replace(text, s.found)
		text = rawjson.View(out)
	}
	return out
}

// A finding is a secret and its place in the text that was scanned.
type finding struct {
	start, end   int
	rule, secret string
	// quote goes around the placeholder of a JSON number.
	quote string
}

func replace(text string, found []finding) []byte {
	out, done := make([]byte, 0, len(text)+40*len(found)), 0
	for _, f := range mergeOverlaps(found) {
		out = append(append(out, text[done:f.start]...), f.quote+placeholderPrefix+f.rule+":"...)
		out = append(out, digest(f.secret)+"]"+f.quote...)
		done = f.end
	}
	return append(out, text[done:]...)
}

// Placeholder returns what stands for a secret that is known literally.
func Placeholder(secret string) string { return placeholderPrefix + "secret:" + digest(secret) + "]" }

func digest(secret string) string {
	sum := sha256.Sum256([]byte("toolfault:" + secret))
	return hex.EncodeToString(sum[:digestBytes])
}

// mergeOverlaps sorts findings in place, and merges those that overlap.
func mergeOverlaps(found []finding) []finding {
	slices.SortStableFunc(found, func(a, b finding) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	kept := found[:0]
	for _, f := range found {
		if last := len(kept) - 1; last >= 0 && f.start < kept[last].end {
			kept[last].end = max(kept[last].end, f.end)
		} else {
			kept = append(kept, f)
		}
	}
	return kept
}

// placeholderLength returns the length of the placeholder that text begins with, or 0.
func placeholderLength(text string) int {
	if !strings.HasPrefix(text, placeholderPrefix) {
		return 0
	}
	colon := span(text, len(placeholderPrefix), lower|joiner)
	end := colon + 1 + 2*digestBytes
	if end < len(text) && text[colon] == ':' && text[end] == ']' && span(text, colon+1, lower|digit) == end {
		return end + 1
	}
	return 0
}

// nextPlaceholder returns the bounds of the first placeholder at or after from,
// or the length of text twice.
func nextPlaceholder(text string, from int) (start, end int) {
	for {
		i := strings.Index(text[from:], placeholderPrefix)
		if i < 0 {
			return len(text), len(text)
		}
		from += i
		if placeholderLength(text[from:]) > 0 {
			return from, from + placeholderLength(text[from:])
		}
		from++
	}
}

func inPlaceholder(text string, i int) bool {
	start, end := nextPlaceholder(text, 0)
	for end <= i && start < len(text) {
		start, end = nextPlaceholder(text, end)
	}
	return start <= i && i < end
}

func digestIn(placeholder string) string {
	return placeholder[len(placeholder)-1-2*digestBytes : len(placeholder)-1]
}
