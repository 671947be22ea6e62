package redact

import "slices"

// maxAdded bounds the work for each text where secrets keep coming, as short-lived tokens do.
const maxAdded = 32

// Add takes in a secret that was not known when r was made. Only the latest few are kept.
func (r *Redactor) Add(secret string) {
	for {
		old := r.extended.Load()
		var added []string
		if old != nil {
			added = old.added
		}
		if slices.Contains(added, secret) {
			return
		}
		next := &Redactor{patterns: r.patterns, literals: slices.Clone(r.literals)}
		next.added = slices.Concat(added[max(0, len(added)-maxAdded+1):], []string{secret})
		for _, each := range next.added {
			next.literals = appendSpellings(next.literals, each)
		}
		next.sieve = newSieve(next.literals)
		if r.extended.CompareAndSwap(old, next) {
			return
		}
	}
}
