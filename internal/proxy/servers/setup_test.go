package servers

import (
	"testing"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/faults"
	"github.com/toolfault/toolfault/ledger"
	"github.com/toolfault/toolfault/shim"
)

func TestWaitsAreSkippedOnlyWhenNothingRealWouldNotice(t *testing.T) {
	replayed := shim.Server{Offline: func(*ledger.Run) call.Stage { return nil }}
	backedByALiveOne := replayed
	backedByALiveOne.Fallback = &shim.Fallback{}
	for name, c := range map[string]struct {
		scenarios []faults.Scenario
		served    []shim.Server
		want      bool
	}{
		"a replay":             {nil, []shim.Server{replayed}, true},
		"no server":            {nil, nil, false},
		"a live one beside it": {nil, []shim.Server{replayed, {}}, false},
		"a live secondary":     {nil, []shim.Server{backedByALiveOne}, false},
		"a fault for a model":  {[]faults.Scenario{{Target: call.LLMChat}}, []shim.Server{replayed}, false},
	} {
		if got := (Setup{Scenarios: c.scenarios, Served: c.served}).skipsWaits(); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
