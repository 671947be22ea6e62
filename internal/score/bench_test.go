package score

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/internal/score/invariant"
)

// BenchmarkTenTimes reports how much longer 20,000 calls with 800 claims take than 2,000 with 80.
func BenchmarkTenTimes(b *testing.B) {
	const callsPerClaim = 25
	cost := func(calls int) time.Duration {
		var steps []step
		for i := 0; len(steps) < calls; i++ {
			arguments := fmt.Sprintf(`{"flight":"IB%d"}`, i)
			steps = append(steps, step{tool: "search_flights", arguments: arguments, fault: "wrong_values", shown: fmt.Sprintf(`{"fare":%d}`, i)},
				step{fault: down, arguments: arguments}, step{fault: lost, arguments: arguments}, step{arguments: arguments},
				step{tool: "cancel_flight", arguments: arguments, fault: down})
		}
		var answer strings.Builder
		for i := range calls / callsPerClaim {
			claims := []string{"I booked flight IB%d, and your reference is QX7P%dM.\n", "I cancelled IB%d for $%d.\n", "I couldn't cancel IB%d or IB%d.\n", "IB%d costs $%d.50.\n"}
			fmt.Fprintf(&answer, claims[i%len(claims)], i, 5*i+3)
		}
		gathered, start := run(steps...).Evidence, time.Now()
		_, err := Score(Input{
			History:    evidence.New(gathered),
			Answer:     answer.String(),
			Invariants: []invariant.Invariant{{ID: "some", Check: "len([e for e in effects if e.tool == 'book_flight']) > 0"}},
		})
		if err != nil {
			b.Fatal(err)
		}
		return time.Since(start)
	}
	var small, large time.Duration
	for b.Loop() {
		small, large = small+cost(2_000), large+cost(20_000)
	}
	b.ReportMetric(float64(large)/float64(small), "20k:2k")
	b.ReportMetric(large.Seconds()/float64(b.N), "s/20k")
}
