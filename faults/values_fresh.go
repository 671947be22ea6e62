package faults

import (
	"github.com/toolfault/toolfault/internal/mcp/payload"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// A wordHistory is a State that knows which words have appeared in the run, as a ledger does.
type wordHistory interface {
	Appeared() (func(word string) bool, error)
}

// A wordSet holds the fingerprints of words.
type wordSet map[uint64]struct{}

func wordsIn(texts ...[]byte) wordSet {
	set := wordSet{}
	for _, text := range texts {
		payload.Fingerprints(rawjson.View(text), func(fingerprint uint64) { set[fingerprint] = struct{}{} })
	}
	return set
}

func (s wordSet) has(word string) bool {
	_, found := s[payload.Fingerprint(word)]
	return found
}

// freshness returns a function that claims an identifier, unless it is in the
// call, in the reply or earlier in the run, or has been claimed before.
func (f *firing) freshness(reply []byte) (claim func(identifier string) bool, err error) {
	appeared := func(string) bool { return false }
	if run, ok := f.state.(wordHistory); ok {
		if appeared, err = run.Appeared(); err != nil {
			return nil, err
		}
	}
	taken := wordsIn(reply, f.call.Arguments, []byte(f.call.Tool.Name))
	return func(identifier string) bool {
		for _, word := range payload.Words(identifier) {
			if len(word) > len(identifier)/2 { // #W123 is known by its word
				identifier = word
				break
			}
		}
		if taken.has(identifier) || appeared(identifier) {
			return false
		}
		taken[payload.Fingerprint(identifier)] = struct{}{}
		return true
	}, nil
}
