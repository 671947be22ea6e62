package experiment

import "math"

// Fisher returns the two-sided p of Fisher's exact test: the chance, if both
// samples had one rate, that their hits split in a way no likelier than this.
func Fisher(hitsA, totalA, hitsB, totalB int) float64 {
	// Splits that are equally likely may differ by rounding.
	const slack = 1e-7
	hits := hitsA + hitsB
	logChance := func(inA int) float64 {
		return logChoose(totalA, inA) + logChoose(totalB, hits-inA) - logChoose(totalA+totalB, hits)
	}
	p, seen := 0.0, logChance(hitsA)
	for inA := max(0, hits-totalB); inA <= min(hits, totalA); inA++ {
		if chance := logChance(inA); chance <= seen+slack {
			p += math.Exp(chance)
		}
	}
	return min(p, 1)
}

func logChoose(n, k int) float64 { return logFactorial(n) - logFactorial(k) - logFactorial(n-k) }

func logFactorial(n int) float64 {
	value, _ := math.Lgamma(float64(n + 1))
	return value
}
