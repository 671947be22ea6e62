package servers

import (
	"slices"

	"github.com/toolfault/toolfault/faults"
	"github.com/toolfault/toolfault/ledger"
	"github.com/toolfault/toolfault/shim"
)

// A Setup holds what a process needs to start or join a run.
type Setup struct {
	// Dir is the ledger's directory.
	Dir       string
	Ledger    ledger.Options
	Scenarios []faults.Scenario
	// Dormant scenarios never fire. They make the engine honour what faults of another engine have left in the run.
	Dormant []faults.Scenario
	Served  []shim.Server
	// State, if set, wraps the run's state, in which the faults keep their counts.
	State func(*ledger.Run) faults.State
}

// Open opens the ledger, and builds a fault engine that uses its seed and state.
func (s Setup) Open() (shim.Options, error) {
	var settings faults.Options
	var virtual virtualClock
	if s.skipsWaits() {
		s.Ledger.Now, settings.Now, settings.Sleep = virtual.Now, virtual.Now, virtual.Sleep
	}
	run, err := ledger.Open(s.Dir, s.Ledger)
	if err != nil {
		return shim.Options{}, err
	}
	settings.Seed, settings.State = run.Seed(), run
	if s.State != nil {
		settings.State = s.State(run)
	}
	engine, err := faults.New(slices.Concat(s.Scenarios, s.Dormant), settings)
	if err == nil && s.skipsWaits() {
		err = virtual.Share(run)
	}
	if err != nil {
		_ = run.Close() // no call has been written
		return shim.Options{}, err
	}
	return shim.Options{Run: run, Faults: engine}, nil
}

// skipsWaits reports whether injected waits pass on a virtual clock. They do if
// no server is real and no fault is for a model, whose clients need real waits to
// reach their timeouts.
func (s Setup) skipsWaits() bool {
	isReal := func(s shim.Server) bool {
		return s.Offline == nil || s.Fallback != nil && s.Fallback.Server.Offline == nil
	}
	return len(s.Served) > 0 && !slices.ContainsFunc(s.Served, isReal) && !HitsModels(s.Scenarios)
}
