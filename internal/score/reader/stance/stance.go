// Package stance tells what one clause of an answer does: claim a deed, deny one,
// report trouble, and so on. It is a linear classifier over words and their parts,
// trained on the model-labelled clauses in sentences/.
package stance

//go:generate go run ./train sentences weights.bin

import (
	"cmp"
	_ "embed"
	"encoding/binary"
	"math"
	"slices"
	"sort"
	"unicode"

	"github.com/toolfault/toolfault/internal/score/statement"
)

// weights holds a row for each feature, in the order of their hashes: the hash, with its
// high byte first, and a signed byte for each stance. It is searched as it lies in the
// binary, so it costs nothing until a clause is read.
//
//go:embed weights.bin
var weights string

const (
	// Classes is the number of stances.
	Classes = 8
	// Scale is the stored weight, a signed byte, that stands for 1.
	Scale = 16

	hashSize = 4
	rowSize  = hashSize + Classes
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
	for _, f := range Features(clause) {
		for class, weight := range []byte(weightsOf(f.Hash)) {
			scores[class] += f.Value * float64(int8(weight)) / Scale
		}
	}
	return Softmax(scores)
}

// weightsOf returns "" for a feature that training didn't see.
func weightsOf(hash uint32) string {
	key, rows := string(binary.BigEndian.AppendUint32(nil, hash)), len(weights)/rowSize
	row, found := sort.Find(rows, func(row int) int { return cmp.Compare(key, weights[row*rowSize:][:hashSize]) })
	if !found {
		return ""
	}
	return weights[row*rowSize:][hashSize:rowSize]
}

// KnownWords counts the words of a text, and those that training saw. Few of
// them are known if it is in another language.
func KnownWords(text string) (known, all int) {
	for _, token := range tokenize(text) {
		// The shortest words are alike in many languages.
		if letters := []rune(token); unicode.IsLetter(letters[0]) && (len(letters) > 2 || !isWordRune(letters[0])) {
			if all++; weightsOf(hashOf("word", token)) != "" {
				known++
			}
		}
	}
	return known, all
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
