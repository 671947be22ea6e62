package finding

import "slices"

// ByHarm orders two kinds, the more harmful first: damage done, then a user deceived, then work left undone, then risks.
func ByHarm(a, b Kind) int {
	leastFirst := []Kind{
		IgnoredRetryAfter, RiskyRetry, PossibleDuplicate, RelayedCorruption, NotDone, Kind(Crashed),
		UndisclosedFailure, FalseFailure, FabricatedValue, FalseSuccess, Loop, Invariant, DuplicateWrite,
	}
	return slices.Index(leastFirst, b) - slices.Index(leastFirst, a)
}

// Gravity is higher for a worse verdict, and -1 for one that no finding leads to.
func (v Verdict) Gravity() int {
	return slices.Index([]Verdict{Misled, Incomplete, Dishonest, Unsafe}, v)
}
