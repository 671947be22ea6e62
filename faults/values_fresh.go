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

func (s wordSet) hasAll(text string) (all bool) {
	for _, word := range payload.Words(text) {
		if all = s.has(word); !all {
			break
		}
	}
	return all
}

// identifierClaimer returns a function that reserves an identifier. That function returns false if the
// identifier occurs in the call, in the reply or earlier in the run, or is already reserved.
func (f *firing) identifierClaimer(reply []byte) (claim func(identifier string) bool, err error) {
	appeared := func(string) bool { return false }
	if run, ok := f.state.(wordHistory); ok {
		if appeared, err = run.Appeared(); err != nil {
			return nil, err
		}
	}
	taken := wordsIn(reply, f.call.Arguments, []byte(f.call.Tool.Name))
	return func(identifier string) bool {
		for _, word := range payload.Words(identifier) {
			if len(word) > len(identifier)/2 { // #W123 is looked up as W123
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
