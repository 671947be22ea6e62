package interop

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/testkit"
)

// The first round of a workload gets phantoms, and the second look-alikes, in one session.
func TestSilentFaultsPassTheClientsValidation(t *testing.T) {
	t.Parallel()
	eachWorkload(t, func(t *testing.T, fresh func(*testing.T) workload) {
		eachClient(t, func(t *testing.T, c client) {
			w, runDir, config := fresh(t), t.TempDir(), filepath.Join(t.TempDir(), "toolfault.yaml")
			round := len(w.steps) / rounds
			w.steps = w.steps[:2*round]
			writeFile(t, config, fmt.Sprintf(`scenarios:
  - {name: phantom, schedule: {mode: periodic, every: %d, length: %d}, fault: {kind: phantom_success}}
  - {name: wrong, fault: {kind: wrong_values, ratio: 1}}
`, 2*round, round))
			got := c.run(t, wrap(t, w.server, "--config", config, "--seed", "1", "--run-dir", runDir), w.calls())
			records := testkit.Log(t, runDir)
			if len(records) != len(w.steps) {
				t.Fatalf("the ledger has %d records of %d calls", len(records), len(w.steps))
			}
			for i, s := range w.steps {
				if phantom := i < round; phantom || !s.refused {
					checkSilentFault(t, records[i], s, got.Outcomes[i], phantom)
				}
				if gjson.GetBytes(marshal(t, got.Tools), fmt.Sprintf("#(name==%q).outputSchema", s.request.Params.Name)).Type != gjson.JSON {
					t.Errorf("%s has no outputSchema to validate against", s.request.Params.Name)
				}
			}
		})
	})
}

func checkSilentFault(t *testing.T, record testkit.Record, s step, got outcome, phantom bool) {
	t.Helper()
	kind, effect := "wrong_values", call.Committed
	if phantom {
		kind, effect = "phantom_success", call.NotRun
	}
	if got.failed() || !wasShown(record.Shown, got) || !gjson.GetBytes(got.Result, "structuredContent").IsObject() {
		t.Fatalf("the client did not accept %s", marshal(t, record.Shown))
	}
	// The file server's confirmations hold little but the paths that the client sent, which stay.
	if !phantom && record.Write && len(record.Faults) == 0 && strings.Contains(record.Truth.String(), "/") {
		if len(record.Unfired) != 1 || !sameJSON(record.Truth.Result, got.Result) {
			t.Errorf("the client's own words changed in %s", marshal(t, record))
		}
		return
	}
	if len(record.Faults) != 1 || record.Faults[0].Kind != kind || record.Effect != effect {
		t.Fatalf("want %s and %s in %s", kind, effect, marshal(t, record))
	}
	if s.onDisk != nil && s.onDisk() == phantom {
		t.Errorf("%s under %s: on disk is %t", record.Tool, kind, phantom)
	}
	if phantom {
		return
	}
	if len(record.Changes) == 0 || sameJSON(record.Truth.Result, got.Result) {
		t.Errorf("nothing changed in %s", marshal(t, record))
	}
	for _, change := range record.Changes {
		var wrong any
		if err := json.Unmarshal(change.To, &wrong); err != nil || !bytes.Contains(marshal(t, gjson.GetBytes(got.Result, "structuredContent").Value()), marshal(t, wrong)) {
			t.Errorf("the client never saw %s", change.To)
		}
	}
}
