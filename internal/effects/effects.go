// Package effects orders what a call did by how much may have happened.
package effects

import (
	"slices"

	"github.com/toolfault/toolfault/call"
)

// Weight is 1 for the lightest effect, and 0 for a value that is no effect.
func Weight(effect call.Effect) int {
	return 1 + slices.Index([]call.Effect{call.NotRun, call.Failed, call.Unknown, call.Committed}, effect)
}

// Weightier returns the effect by which more may have happened, and at least call.NotRun.
func Weightier(a, b call.Effect) call.Effect {
	return slices.MaxFunc([]call.Effect{call.NotRun, a, b}, func(a, b call.Effect) int { return Weight(a) - Weight(b) })
}
