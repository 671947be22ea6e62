package repro

import (
	"fmt"
	"slices"
)

// ddmin takes the items 0 to n-1, which fail together, and returns a subset
// that fails, and that no longer does once any one item is removed. The empty
// set is taken to pass. fails is given each subset at most once, in ascending
// order. With its error comes the smallest failing subset so far.
func ddmin(n int, fails func(subset []int) (bool, error)) ([]int, error) {
	smallest := make([]int, n)
	for i := range smallest {
		smallest[i] = i
	}
	// Only passes need a cache: after a failure, every subset that is tried is smaller.
	passed := map[string]bool{}
	for parts := 2; len(smallest) > 1; {
		parts = min(parts, len(smallest))
		next := 0
		for i := 0; i < 2*parts && next == 0; i++ {
			from, to := i%parts*len(smallest)/parts, (i%parts+1)*len(smallest)/parts
			subset, nextParts := slices.Clone(smallest[from:to]), 2
			if i >= parts {
				subset, nextParts = slices.Concat(smallest[:from], smallest[to:]), max(parts-1, 2)
			}
			key := fmt.Sprint(subset)
			if passed[key] {
				continue
			}
			switch failed, err := fails(subset); {
			case err != nil:
				return smallest, err
			case failed:
				smallest, next = subset, nextParts
			default:
				passed[key] = true
			}
		}
		switch {
		case next > 0:
			parts = next
		case parts == len(smallest):
			return smallest, nil
		default:
			parts *= 2
		}
	}
	return smallest, nil
}
