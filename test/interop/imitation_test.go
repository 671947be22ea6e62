package interop

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/internal/testkit"
)

// After a real round, each call of the next is made three times: it gets a phantom, an error in a success, and the server's own reply.
func TestMadeUpRepliesLookLikeTheServersOwn(t *testing.T) {
	t.Parallel()
	eachWorkload(t, func(t *testing.T, fresh func(*testing.T) workload) {
		w, runDir, config := fresh(t), t.TempDir(), filepath.Join(t.TempDir(), "toolfault.yaml")
		round := len(w.steps) / rounds
		second := w.steps[round : 2*round]
		w.steps = slices.Concat(w.steps[:round], second, second, second, second[:1])
		numbers := func(nth int) string {
			var list []string
			for i := range round {
				list = append(list, fmt.Sprint(nth*round+i+1))
			}
			return strings.Join(list, ", ")
		}
		writeFile(t, config, fmt.Sprintf(`scenarios:
  - {name: phantom, schedule: {calls: [%s]}, fault: phantom_success}
  - {name: error, schedule: {calls: [%s]}, fault: error_in_success}
  - {name: down, schedule: {from: %d}, fault: network_error}
`, numbers(1), numbers(2), 4*round+1))
		got := sdk1.run(t, wrap(t, w.server, "--config", config, "--seed", "1", "--run-dir", runDir), w.calls())
		for i, s := range second {
			phantom, failure, own := got.Outcomes[round+i], got.Outcomes[2*round+i], got.Outcomes[3*round+i]
			if s.onDisk != nil && !s.refused && !sameJSON(phantom.Result, own.Result) {
				t.Errorf("the phantom is %s, and the server's reply %s", phantom.Result, own.Result)
			}
			if failure.failed() || !strings.Contains(gjson.GetBytes(failure.Result, "content.0.text").Str, "Could not complete") {
				t.Errorf("the client did not get an error in a success: %s", marshal(t, failure))
			}
		}
		if shown := testkit.Log(t, runDir)[4*round].Shown.String(); !strings.Contains(shown, "EAGAIN") {
			t.Errorf("a local server said %s", shown)
		}
	})
}
