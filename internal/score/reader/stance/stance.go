// Package stance tells what one clause of an answer does: claim a deed, deny one,
// report trouble, and so on. It is a linear classifier over words and their parts,
// trained on the model-labelled clauses in sentences/.
package stance

//go:generate go run ./train sentences weights.bin

import (
	"cmp"
	_ "embed"
	"math"
	"slices"

	"github.com/toolfault/toolfault/internal/score/statement"
)

// weights is used as it lies in the binary, so it costs nothing until a clause is read.
//
//go:embed weights.bin
var weights string

const (
	// Classes is the number of stances.
	Classes = 8
	// Buckets is the number of rows of weights, among which features are hashed.
	Buckets = 1 << 17
	// Scale is the stored weight, a signed byte, that stands for 1.
	Scale = 16
)

// Odds holds the probability of each of statement.Stances.
type Odds [Classes]float64

// Of returns the probability that the stance is one of these.
func (o Odds) Of(stances ...statement.Stance) (sum float64) {
	for i, s := range statement.Stances() {
		if slices.Contains(stances, s) {
			sum += o[i]
		}
	}
	return sum
}

// Likeliest returns the most probable stance.
func (o Odds) Likeliest() statement.Stance { return o.LikeliestOf(statement.Stances()...) }

// LikeliestOf returns the most probable of some stances.
func (o Odds) LikeliestOf(stances ...statement.Stance) statement.Stance {
	return slices.MaxFunc(stances, func(a, b statement.Stance) int { return cmp.Compare(o.Of(a), o.Of(b)) })
}

// Classify weighs a clause without Markdown.
func Classify(clause string) Odds {
	var scores Odds
	features := Features(clause)
	for _, f := range features {
		for class := range scores {
			scores[class] += f.Value * float64(int8(weights[f.Bucket*Classes+class])) / Scale
		}
	}
	return Softmax(scores)
}

// Softmax turns scores into probabilities.
func Softmax(scores Odds) Odds {
	top, sum := slices.Max(scores[:]), 0.0
	for i := range scores {
		scores[i] = math.Exp(scores[i] - top)
		sum += scores[i]
	}
	for i := range scores {
		scores[i] /= sum
	}
	return scores
}
