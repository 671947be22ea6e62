// Package intent tells what a call sets out to do: whether it writes, whether it
// is the same write as another, and what its reply says came of it.
//
// Scoring, failover, replay and reproducers all ask here, so they agree. Many
// answers are guesses, and each caller takes the safe side of Maybe: scoring
// doesn't accuse, and failover doesn't resend.
package intent

import (
	"slices"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// An Answer is No, Maybe or Yes, in that order, so min is "and" and max is "or".
type Answer int

// The answers.
const (
	No Answer = iota
	Maybe
	Yes
)

func (a Answer) String() string { return [...]string{"no", "maybe", "yes"}[a] }

func yesIf(holds bool) Answer {
	if holds {
		return Yes
	}
	return No
}

// rulesOf returns a tool's rules, which are empty where the config has none.
func rulesOf(tool call.Tool) call.Rules {
	if tool.Rules == nil {
		return call.Rules{}
	}
	return *tool.Rules
}

// matchesAny reports whether a pattern holds for a text and the JSON that it stands for.
func matchesAny(patterns []call.Pattern, text string, data []byte) bool {
	isJSON := len(patterns) > 0 && rawjson.Valid(data)
	return slices.ContainsFunc(patterns, func(pattern call.Pattern) bool {
		for path, expression := range pattern {
			value := text
			if path != "" {
				if !isJSON || !rawjson.Get(data, path).Exists() {
					return false
				}
				value = rawjson.Get(data, path).String()
			}
			if expression == nil || !expression.MatchString(value) {
				return false
			}
		}
		return true
	})
}
