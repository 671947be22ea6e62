package report

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// With --try-guards, one Progress shows several batches of trials.
func TestProgressEstimatesFromTheCurrentBatch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		p := NewProgress(&out)
		for _, step := range [][2]int{{1, 2}, {2, 2}, {1, 1}, {1, 4}, {2, 4}} {
			time.Sleep(20 * time.Second)
			p.Show(step[0], step[1])
		}
		want := "1/2 trials, about 20s left\n2/2 trials\n1/1 trials\n1/4 trials, about 1m0s left\n2/4 trials, about 40s left\n"
		if out.String() != want {
			t.Errorf("got:\n%swant:\n%s", &out, want)
		}
	})
}
