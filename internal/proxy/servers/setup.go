package servers

import (
	"slices"

	"github.com/toolfault/toolfault/faults"
	"github.com/toolfault/toolfault/ledger"
	"github.com/toolfault/toolfault/shim"
)

// A Setup is all that one process brings to a run.
type Setup struct {
	// Dir is the ledger's directory.
	Dir       string
	Ledger    ledger.Options
	Scenarios []faults.Scenario
	Served    []shim.Server
	// State, if set, stands between the faults and the counts that the run keeps.
	State func(*ledger.Run) faults.State
}

// Open opens the ledger, and puts the scenarios under its seed and counts.
func (s Setup) Open() (shim.Options, error) {
	var settings faults.Options
	var virtual VirtualClock
	if s.skipsWaits() {
		s.Ledger.Now, settings.Now, settings.Sleep = virtual.Now, virtual.Now, virtual.Sleep
	}
	run, err := ledger.Open(s.Dir, s.Ledger)
	if err != nil {
		return shim.Options{}, err
	}
	if settings.Seed, settings.State = run.Seed(), run; s.State != nil {
		settings.State = s.State(run)
	}
	engine, err := faults.New(s.Scenarios, settings)
	if err == nil && s.skipsWaits() {
		err = virtual.Share(run)
	}
	if err != nil {
		_ = run.Close() // no call has been written
		return shim.Options{}, err
	}
	return shim.Options{Run: run, Faults: engine}, nil
}

// skipsWaits reports whether injected waits pass on a virtual clock: if no server
// is real, and no fault is for a model, whose clients must meet their own timeouts.
func (s Setup) skipsWaits() bool {
	isReal := func(s shim.Server) bool {
		return s.Offline == nil || s.Fallback != nil && s.Fallback.Server.Offline == nil
	}
	return len(s.Served) > 0 && !slices.ContainsFunc(s.Served, isReal) && !HitsModels(s.Scenarios)
}
