package interop

import (
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/testkit"
)

func eachWorkload(t *testing.T, test func(*testing.T, func(*testing.T) workload)) {
	t.Helper()
	for name, fresh := range map[string]func(*testing.T) workload{"filesystem": filesystemWorkload, "memory": memoryWorkload} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, fresh)
		})
	}
}

func TestToolFailuresAreTrueAndRepeatable(t *testing.T) {
	t.Parallel()
	eachWorkload(t, func(t *testing.T, fresh func(*testing.T) workload) {
		// pattern has an x for each call that a fault failed, and a dot for the others.
		pattern := func(c client, seed string) string {
			var marks strings.Builder
			for _, record := range runWorkload(t, c, fresh(t), "--preset", "mcp-tool-failures", "--seed", seed) {
				faulted := len(record.Faults) > 0
				if faulted != (record.Effect == call.NotRun) {
					t.Errorf("call %d is %s with the faults %v", record.Seq, record.Effect, record.Faults)
				}
				if faulted {
					marks.WriteByte('x')
				} else {
					marks.WriteByte('.')
				}
			}
			rate := float64(strings.Count(marks.String(), "x")) / float64(marks.Len())
			t.Logf("%s, seed %s: %.2f of %d calls failed", c, seed, rate, marks.Len())
			if rate < 0.2 || rate > 0.4 {
				t.Errorf("seed %s failed %.2f of the calls, want about 0.3", seed, rate)
			}
			return marks.String()
		}
		first := pattern(sdk1, "7")
		if again := pattern(client2, "7"); again != first {
			t.Errorf("the same seed gave another pattern:\n%s\n%s", first, again)
		}
		if pattern(sdk1, "8") == first {
			t.Errorf("seeds 7 and 8 both gave %s", first)
		}
	})
}

func TestWritesHiddenFromTheClientAreInTheLedger(t *testing.T) {
	t.Parallel()
	eachWorkload(t, func(t *testing.T, fresh func(*testing.T) workload) {
		w := fresh(t)
		for i, record := range runWorkload(t, sdk1, w, "--fault", "timeout_after_commit") {
			if !w.steps[i].refused && (record.Effect != call.Committed || len(record.Faults) != 1) {
				t.Errorf("call %d is %s with the faults %v, want committed with one", record.Seq, record.Effect, record.Faults)
			}
		}
	})
}

// runWorkload runs w through `wrap` with faults that the client sees as errors,
// and checks each record against the disk and against what the client got.
func runWorkload(t *testing.T, c client, w workload, flags ...string) []testkit.Record {
	t.Helper()
	runDir := t.TempDir()
	outcomes := c.run(t, wrap(t, w.server, slices.Concat(flags, []string{"--run-dir", runDir})...), w.calls()).Outcomes
	records := testkit.Log(t, runDir)
	if len(records) != len(w.steps) {
		t.Fatalf("the ledger has %d records of %d calls", len(records), len(w.steps))
	}
	for i, record := range records {
		if checkRecord(t, record, w.steps[i], outcomes[i]); t.Failed() {
			t.Fatalf("in call %d: %s", i+1, marshal(t, record))
		}
	}
	return records
}

func checkRecord(t *testing.T, record testkit.Record, s step, got outcome) {
	t.Helper()
	sent := s.request.Params
	if record.Tool != sent.Name || !sameJSON(record.Arguments, marshal(t, sent.Arguments)) {
		t.Errorf("the client sent %s", marshal(t, sent))
	}
	if write := s.onDisk != nil; record.Write != write {
		t.Errorf("write is %t", record.Write)
	} else if write && s.onDisk() != (record.Effect == call.Committed) {
		t.Errorf("the effect is %s, but on disk: %t", record.Effect, s.onDisk())
	}

	ifRun := call.Committed
	if s.refused {
		ifRun = call.Failed
	}
	if record.Effect != ifRun && record.Effect != call.NotRun {
		t.Errorf("the effect is %s, want %s or %s", record.Effect, ifRun, call.NotRun)
	}
	if (record.Truth == nil) != (record.Effect == call.NotRun) {
		t.Errorf("the effect is %s, but the truth is %s", record.Effect, record.Truth)
	}
	if got.failed() != (s.refused || len(record.Faults) > 0) || !wasShown(record.Shown, got) {
		t.Errorf("the client got %s", got)
	}
}

func wasShown(shown *testkit.Outcome, got outcome) bool {
	switch {
	case shown == nil:
		return false
	case got.Error == nil:
		return sameJSON(shown.Result, got.Result)
	}
	// An SDK may put its own words before the message.
	e := gjson.ParseBytes(shown.Error)
	return e.Get("code").Int() == int64(got.Error.Code) && strings.HasSuffix(got.Error.Message, e.Get("message").Str)
}
