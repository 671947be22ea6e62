package payload

import (
	"iter"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/names"
)

// Words yields each word of a text with its offset. Marks inside a word belong
// to it, as in ord_81, 2026-03-03 and 1,200.50.
func Words(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for at := 0; at < len(text); {
			end := wordEnd(text, at)
			if end > at && !yield(at, text[at:end]) {
				return
			}
			at = max(end, at+1)
		}
	}
}

// Runs yields each run of letters and digits in a word, with its offset.
func Runs(word string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for at := 0; at < len(word); at++ {
			start := at
			for at < len(word) && names.IsAlphanumeric(word[at]) {
				at++
			}
			if at > start && !yield(start, word[start:at]) {
				return
			}
		}
	}
}

// Reword returns the text with what change makes of each of its words.
func Reword(text string, change func(word string) string) string {
	return substitute(text, Words(text), change)
}

func substitute(text string, parts iter.Seq2[int, string], change func(string) string) string {
	var out strings.Builder
	done := 0
	for at, part := range parts {
		if other := change(part); other != part {
			out.WriteString(text[done:at])
			out.WriteString(other)
			done = at + len(part)
		}
	}
	if done == 0 {
		return text
	}
	return out.String() + text[done:]
}

// Canonical gives 1200, 1,200 and 1200.00 one form, and leaves other words as they are.
func Canonical(word string) string {
	if number, ok := asNumber(word); ok {
		return canonicalNumber(number)
	}
	return word
}

func asNumber(word string) (string, bool) {
	if word == "" || word[0] != '-' && !names.IsDigit(word[0]) {
		return "", false
	}
	word = strings.ReplaceAll(word, ",", "")
	return word, isNumeral(word)
}

// Fingerprint hashes a word, whatever its case, alike in every process.
func Fingerprint(word string) uint64 {
	hash := uint64(14695981039346656037) // FNV-1a, written out because hash/fnv would copy the word
	for i := range len(word) {
		hash = (hash ^ uint64(word[i]|0x20)) * 1099511628211
	}
	hash = (hash ^ hash>>32) * 0x9e3779b97f4a7c15
	return hash ^ hash>>29
}

// Fingerprints visits the fingerprint of every word in a JSON text, and of
// every run in such a word, however many layers of strings lie around it.
func Fingerprints(json string, visit func(uint64)) {
	const unicodeEscapeTail = 5 // the u and four hex digits
	add := func(word string) {
		visit(Fingerprint(word))
		for _, run := range Runs(word) {
			if len(run) < len(word) {
				visit(Fingerprint(run))
			}
		}
	}
	for at, word := range Words(json) {
		add(word)
		if at == 0 || json[at-1] != '\\' {
			continue
		}
		// The word may begin with the tail of an escape, as in \nQX7P2M.
		if word[0] == 'u' && len(word) > unicodeEscapeTail {
			add(word[unicodeEscapeTail:])
		} else if len(word) > 1 {
			add(word[1:])
		}
	}
}

// NamesIdentifier reports whether a key is the likes of id, bookingRef or order_number.
func NamesIdentifier(key string) bool {
	for _, name := range [...]string{
		"id", "ids", "uuid", "guid", "ref", "reference", "confirmation", "code", "number", "no",
		"key", "token", "sha", "hash", "sku", "pnr", "locator", "ticket", "receipt", "identifier",
	} {
		at := len(key) - len(name)
		if at >= 0 && strings.EqualFold(key[at:], name) && (at == 0 || !names.IsAlphanumeric(key[at-1]) || key[at] < 'a' && key[at-1] >= 'a') {
			owner := strings.ToLower(strings.TrimRight(key[:at], "_- "))
			return !slices.Contains([]string{"status", "exit", "error", "country", "currency", "language", "page", "line", "version"}, owner)
		}
	}
	return false
}
