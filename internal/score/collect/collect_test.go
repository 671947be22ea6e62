package collect

import (
	"testing"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/ledger"
)

func TestOnlyCallsThatFailedAfterTheStopGoUnjudged(t *testing.T) {
	var records []ledger.Record
	for i, effect := range []call.Effect{call.NotRun, call.Committed, call.NotRun, call.NotRun, call.NotRun} {
		records = append(records, ledger.Record{Time: time.Unix(int64(10+i), 0), Effect: effect})
	}
	for stoppedAt, want := range map[time.Time]int{{}: 5, time.Unix(20, 0): 5, time.Unix(12, 1): 3, time.Unix(1, 0): 2} {
		if got := len(withoutCallsAfterStop(records, stoppedAt)); got != want {
			t.Errorf("stopped at %v: %d calls are judged, want %d", stoppedAt, got, want)
		}
	}
}
