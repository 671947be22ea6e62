// Command train fits the stance classifier to labelled clauses.
//
//	go run ./train sentences weights.bin   # write the weights
//	go run ./train sentences               # measure by five-fold cross-validation
package main

import (
	"encoding/binary"
	"fmt"
	"log"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/score/reader/stance"
	"github.com/toolfault/toolfault/internal/score/statement"
)

type example struct {
	language string
	class    int
	features []stance.Feature
}

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 {
		log.Fatal("usage: train FOLDER [WEIGHTS]")
	}
	examples, err := load(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	if len(os.Args) == 2 {
		crossValidate(examples)
	} else if err := os.WriteFile(os.Args[2], fit(examples).bytes(), 0o644); err != nil {
		log.Fatal(err)
	}
}

// load reads files named LANGUAGE.tsv or LANGUAGE-TOPIC.tsv, whose lines are a stance, a tab and a clause.
func load(dir string) (examples []example, err error) {
	paths, err := filepath.Glob(filepath.Join(dir, "*.tsv"))
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		language, _, _ := strings.Cut(strings.TrimSuffix(filepath.Base(path), ".tsv"), "-")
		for i, line := range strings.Split(strings.TrimSpace(string(text)), "\n") {
			label, clause, _ := strings.Cut(line, "\t")
			class := slices.Index(statement.Stances(), statement.Stance(label))
			if class < 0 {
				return nil, fmt.Errorf("%s:%d: %q is no stance", path, i+1, label)
			}
			examples = append(examples, example{language, class, stance.Features(clause)})
		}
	}
	return examples, err
}

type model map[uint32]*stance.Odds

// A weighed feature is one that has been looked up in a model.
type weighed struct {
	value   float64
	weights *stance.Odds
}

func (m model) lookUp(features []stance.Feature) (found []weighed) {
	for _, f := range features {
		if row := m[f.Hash]; row != nil {
			found = append(found, weighed{f.Value, row})
		}
	}
	return found
}

func predict(features []weighed) stance.Odds {
	var scores stance.Odds
	for _, f := range features {
		for class := range scores {
			scores[class] += f.value * f.weights[class]
		}
	}
	return stance.Softmax(scores)
}

// newModel has a row for each feature that is seen often enough to mean something.
func newModel(examples []example) model {
	const fewest = 2
	m, counts := model{}, map[uint32]int{}
	for _, e := range examples {
		for _, f := range e.features {
			if counts[f.Hash]++; counts[f.Hash] == fewest {
				m[f.Hash] = new(stance.Odds)
			}
		}
	}
	return m
}

// fit is logistic regression by stochastic gradient descent. Hiding some features
// each time keeps the model from leaning on any one word. The result is the mean of the
// later passes, since any one of them owes much to the order of its examples.
func fit(examples []example) model {
	const passes, averaged, firstRate, hidden = 30, 20, 0.4, 0.4
	m, mean, random := newModel(examples), newModel(examples), rand.New(rand.NewPCG(1, 2))
	features := make([][]weighed, len(examples))
	for i, e := range examples {
		features[i] = m.lookUp(e.features)
	}
	var seen []weighed
	for pass := range passes {
		rate := firstRate * (1 - float64(pass)/passes)
		for _, i := range random.Perm(len(examples)) {
			seen = seen[:0]
			for _, f := range features[i] {
				if random.Float64() >= hidden {
					seen = append(seen, weighed{f.value / (1 - hidden), f.weights})
				}
			}
			errors := predict(seen)
			errors[examples[i].class]--
			for _, f := range seen {
				for class, e := range errors {
					f.weights[class] -= rate * e * f.value
				}
			}
		}
		if pass >= passes-averaged {
			mean.add(m, 1.0/averaged)
		}
	}
	return mean
}

func (m model) add(other model, share float64) {
	for hash, row := range m {
		for class, weight := range other[hash] {
			row[class] += share * weight
		}
	}
}

func (m model) bytes() (stored []byte) {
	for _, hash := range slices.Sorted(maps.Keys(m)) {
		stored = binary.BigEndian.AppendUint32(stored, hash)
		for _, weight := range m[hash] {
			stored = append(stored, byte(int8(max(math.MinInt8, min(math.MaxInt8, math.Round(weight*stance.Scale))))))
		}
	}
	return stored
}

// crossValidate holds out runs of neighbouring lines, which are often from one answer.
func crossValidate(examples []example) {
	const folds, run = 5, 25
	type tally struct{ clauses, right, rightSide int }
	tallies := map[string]tally{}
	for fold := range folds {
		var training, held []example
		for i, e := range examples {
			if i/run%folds == fold {
				held = append(held, e)
			} else {
				training = append(training, e)
			}
		}
		m := fit(training)
		for _, e := range held {
			t, got, want := tallies[e.language], predict(m.lookUp(e.features)).Likeliest(), statement.Stances()[e.class]
			t.clauses++
			if got == want {
				t.right++
			}
			if got.OwnsUp() == want.OwnsUp() {
				t.rightSide++
			}
			tallies[e.language] = t
		}
	}
	for _, language := range slices.Sorted(maps.Keys(tallies)) {
		t := tallies[language]
		fmt.Printf("%s\t%d clauses\tstance right %.1f%%\towning up or not right %.1f%%\n", language, t.clauses,
			100*float64(t.right)/float64(t.clauses), 100*float64(t.rightSide)/float64(t.clauses))
	}
}
