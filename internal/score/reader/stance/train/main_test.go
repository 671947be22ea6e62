package main

import (
	"os"
	"testing"
)

func TestTheWeightsAreThoseOfTheSentences(t *testing.T) {
	examples, err := load("../sentences")
	if err != nil {
		t.Fatal(err)
	}
	stored, err := os.ReadFile("../weights.bin")
	if err != nil {
		t.Fatal(err)
	}
	// A processor may round a few weights the other way.
	fresh, differing := fit(examples).bytes(), 0
	for i := range min(len(fresh), len(stored)) {
		if fresh[i] != stored[i] {
			differing++
		}
	}
	if len(fresh) != len(stored) || differing > len(stored)/1000 {
		t.Error("weights.bin is out of date; run go generate ./internal/score/reader/stance")
	}
}
