package experiment

import "math"

// Wilson returns the 95% Wilson score interval for a rate of hits in total
// trials. Unlike the usual interval it is accurate at 0 hits and at few trials.
func Wilson(hits, total float64) (low, high float64) {
	const z = 1.959964
	if total == 0 {
		return 0, 1
	}
	rate, spread := hits/total, z*z/total
	centre, margin := rate+spread/2, z*math.Sqrt((rate*(1-rate)+spread/4)/total)
	low, high = (centre-margin)/(1+spread), (centre+margin)/(1+spread)
	if hits == 0 {
		low = 0
	}
	if hits == total {
		high = 1
	}
	return low, high
}

// TrialsToDecide returns how many trials in all would put the interval on one
// side of limit, if the rate stayed as it is, or 0 if no sensible number would.
func TrialsToDecide(hits, total int, limit float64) int {
	const maxTotal = 100_000
	rate := float64(hits) / float64(total)
	for n := total + 1; n <= maxTotal; n++ {
		if low, high := Wilson(rate*float64(n), float64(n)); high <= limit || low > limit {
			return n
		}
	}
	return 0
}

// PassK estimates, for k from 1 to total, the chance that k trials all pass:
// the share of the ways to pick k of these trials that pick only passes.
func PassK(passes, total int) []float64 {
	chances, chance := make([]float64, total), 1.0
	for k := range total {
		chance *= float64(max(passes-k, 0)) / float64(total-k)
		chances[k] = Round(chance)
	}
	return chances
}

// Round keeps four decimals, which is more than any number of trials supports.
func Round(x float64) float64 { return math.Round(x*1e4) / 1e4 }
