package faults

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/toolfault/toolfault/internal/mcp/payload"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// technicalTerm matches the words with a digit that are vocabulary and not data.
var technicalTerm = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(?:` + strings.Join([]string{
		`[1-5]xx`, `v\d{1,2}(?:(?:alpha|beta)\d?)?`, `(?:utf|sha|iso|rfc|aes|rsa|latin|cp|windows)-?\d+(?:-\d+)?`, `x86(?:[_-]64)?`, `[a-z]\d{1,2}[ns]`,
		`(?:base|ipv|oauth|https?|tls|ssl|md|mp|u?int|float|arm|amd|aarch|win|x|python|py|sqlite|html|css|log|ec|pop|web)\d{1,2}(?:\.\d{1,2})?`,
		`s3|2fa|e2e|b2[bc]|p2p|p(?:50|75|90|95|99)|log4j|neo4j|auth0`,
	}, "|") + `)$`)
})

var httpStatus = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`HTTP[ /]([\d.]*\d)`) })

// isVocabulary reports whether a word, after this text, is the likes of 5xx, the v1 of /api/v1 or the 404 of HTTP 404.
func isVocabulary(before, word string) bool {
	return strings.HasSuffix(before, "HTTP ") || strings.HasSuffix(before, "HTTP/") || len(word) <= len("windows-1252") && technicalTerm().MatchString(word)
}

// namesIn returns the words of the arguments that name a thing, as a path or a title does.
func namesIn(arguments []byte) wordSet {
	const nameKeys = "name names title subject path paths file files filename directory dir folder source destination from to " +
		"query pattern url uri repo repository owner branch table database service host hostname user username channel project label labels"
	set := wordSet{}
	rawjson.Walk(arguments, nil, func(key string, value []byte) {
		if words := names.Words(key); value[0] == '"' && len(words) > 0 && names.Among(words[len(words)-1], nameKeys) {
			set.addValue(value)
		}
	})
	return set
}

// isData returns the test for the facts that wrong_values may change where it has no paths. An agent
// knows what it sent, so a name of its own stays. Its other words change only in a result that has nothing else.
func (f *factFinder) isData(reply []byte) func(*fact) bool {
	isName := func(x *fact) bool {
		if x.rank == figure && !x.everywhere {
			return false // a small number is in a name by chance, and a text has only its other figures changed
		}
		if x.rank < boolean {
			return f.sentNames.has(x.text)
		}
		for _, word := range payload.Words(x.text) {
			if f.sentNames.has(word) {
				return true
			}
		}
		return false
	}
	statuses := wordSet{}
	for _, found := range httpStatus().FindAllSubmatch(reply, -1) {
		statuses.addValue(found[1])
	}
	stays := func(x *fact) bool { return isName(x) || statuses.has(x.text) }
	hasOwn := slices.ContainsFunc(f.facts, func(x *fact) bool { return !x.echoed && !stays(x) })
	return func(x *fact) bool { return !stays(x) && (!x.echoed || !hasOwn || x.rank == figure) }
}
