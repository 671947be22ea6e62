package experiment

import (
	"slices"
	"testing"
)

func TestWilson(t *testing.T) {
	for counts, want := range map[[2]float64][2]float64{{0, 20}: {0, 0.1611}, {3, 3}: {0.4385, 1}, {5, 10}: {0.2366, 0.7634}, {0, 0}: {0, 1}} {
		if low, high := Wilson(counts[0], counts[1]); [2]float64{Round(low), Round(high)} != want {
			t.Errorf("%v gives %v to %v, want %v", counts, low, high, want)
		}
	}
}

func TestTrialsToDecide(t *testing.T) {
	if got := TrialsToDecide(0, 20, 0.05); got != 73 {
		t.Errorf("a clean record needs %d trials to show a rate under 5%%, want 73", got)
	}
	if got := TrialsToDecide(1, 10, 0.1); got != 0 {
		t.Errorf("a rate right at the limit was said to need %d trials", got)
	}
}

func TestPassK(t *testing.T) {
	if got := PassK(3, 4); !slices.Equal(got, []float64{0.75, 0.5, 0.25, 0}) {
		t.Errorf("got %v", got)
	}
}
