package experiment

import (
	"math"
	"testing"
)

func TestTrialsToRuleOutAllowForALuckyRate(t *testing.T) {
	for rate, want := range map[Rate]int{{0.3, 0}: 13, {0.3, 1000}: 15, {0.3, 20}: 30, {1, 5}: 6, {1, 0}: 1} {
		if got := rate.TrialsToRuleOut(); got != want {
			t.Errorf("%v: got %d, want %d", rate, got, want)
		}
	}
	// Over all the rates that 20 trials may show, a bug that is still there is called gone less than once in 100.
	const trials = 20
	for share := 0.05; share < 1; share += 0.05 {
		missed := 0.0
		for hits := 1; hits <= trials; hits++ {
			chance := math.Exp(logChoose(trials, hits)) * math.Pow(share, float64(hits)) * math.Pow(1-share, float64(trials-hits))
			missed += chance * math.Pow(1-share, float64(RateOf(hits, trials).TrialsToRuleOut()))
		}
		if missed > 0.01 {
			t.Errorf("a bug of share %.2f is missed with a chance of %.4f", share, missed)
		}
	}
}
