package experiment

import (
	"math"
	"math/big"
	"testing"
)

func TestFisherAgreesWithWholeNumbers(t *testing.T) {
	ways := func(n, k int) int64 { return new(big.Int).Binomial(int64(n), int64(k)).Int64() }
	for _, n := range [][2]int{{0, 3}, {1, 1}, {3, 3}, {4, 4}, {3, 20}, {12, 7}, {20, 20}} {
		for a := range n[0] + 1 {
			for b := range n[1] + 1 {
				var extreme int64
				for x := range min(n[0], a+b) + 1 {
					if w := ways(n[0], x) * ways(n[1], a+b-x); w <= ways(n[0], a)*ways(n[1], b) {
						extreme += w
					}
				}
				want := float64(extreme) / float64(ways(n[0]+n[1], a+b))
				if got := Fisher(a, n[0], b, n[1]); math.Abs(got-want) > 1e-9 {
					t.Errorf("%d/%d against %d/%d: got %g, want %g", a, n[0], b, n[1], got, want)
				}
			}
		}
	}
}

func TestFisherOnTheTeaTasting(t *testing.T) {
	if got := Round(Fisher(3, 4, 1, 4)); got != 0.4857 {
		t.Errorf("got %g, want 0.4857", got)
	}
}
