package intent

import (
	"slices"

	"github.com/toolfault/toolfault/call"
)

// EffectRank is 1 for the lightest effect, and 0 for a value that is no effect.
func EffectRank(effect call.Effect) int {
	return 1 + slices.Index([]call.Effect{call.NotRun, call.Failed, call.Unknown, call.Committed}, effect)
}

// StrongerEffect returns the effect by which more may have happened, and at least call.NotRun.
func StrongerEffect(a, b call.Effect) call.Effect {
	return slices.MaxFunc([]call.Effect{call.NotRun, a, b}, func(a, b call.Effect) int { return EffectRank(a) - EffectRank(b) })
}
