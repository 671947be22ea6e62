package experiment

import (
	"math"
	"slices"
)

// significance is the level below which a p is more than noise. The margin keeps a p of exactly 0.05 from passing by a rounding error.
const significance = 0.05 - 1e-9

// Varies reports whether a case's trials differ in any measure.
func (c *Case) Varies() bool {
	return slices.ContainsFunc(measuresOf(c), func(m measurement) bool {
		s := c.share(m.counted, m.hit)
		return 0 < s.Count && s.Count < s.Total
	})
}

// Varies reports whether the agent is seen to vary in any case.
func (r *Result) Varies() bool {
	return slices.ContainsFunc(r.Cases, func(c Case) bool { return c.Varies() })
}

// IsUnlikelySweep reports whether a change from none to all, or back, is unlikely even at the rate
// that makes it likeliest. In few trials, Fisher's test is too strict for that.
func (d Difference) IsUnlikelySweep() bool {
	isAllOrNone := func(s Share) bool { return s.Count == 0 || s.Count == s.Total }
	a, b := float64(d.Before.Total), float64(d.After.Total)
	return isAllOrNone(d.Before) && isAllOrNone(d.After) && math.Pow(a/(a+b), a)*math.Pow(b/(a+b), b) < significance
}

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
