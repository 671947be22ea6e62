package trial

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/faults"
	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/mcp/sample"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/restart"
	"github.com/toolfault/toolfault/internal/store"
	"github.com/toolfault/toolfault/ledger"
)

func hasKind(scenarios []faults.Scenario, kinds ...string) bool {
	return slices.ContainsFunc(scenarios, func(s faults.Scenario) bool {
		return slices.ContainsFunc(s.Faults, func(f faults.Fault) bool { return slices.Contains(kinds, f.Kind().Name) })
	})
}

// ImitatesCleanRun reports whether one of the scenarios shapes its replies on those of a clean run.
func ImitatesCleanRun(scenarios json.RawMessage) bool {
	parsed, _ := config.ParseScenarios(scenarios) // a trial reports what is wrong with them
	return hasKind(parsed, "phantom_success", "error_in_success")
}

// prepareFaults puts in the run what the trial's faults need from the runner.
func (t *trial) prepareFaults(run *ledger.Run) (err error) {
	if t.mayRestart() {
		err = restart.Allow(run)
	}
	if len(t.CleanRuns) > 0 && ImitatesCleanRun(t.Scenarios) {
		err = errors.Join(err, t.storeSamples(run, t.CleanRuns[0]))
	}
	return err
}

func (t *trial) storeSamples(run *ledger.Run, cleanDir string) error {
	inJSON := func(dir string) []byte { return bytes.Trim(rawjson.Quote(dir), `"`) }
	moved := func(data []byte) []byte { return bytes.ReplaceAll(data, inJSON(cleanDir), inJSON(t.Dir)) }
	for r, err := range ledger.Read(store.LedgerOf(cleanDir), nil) {
		if err != nil {
			break // the faults can do without, and judging reports it
		}
		if r.Method != call.ToolsCall || r.Effect != call.Committed || r.Truth == nil {
			continue
		}
		example := sample.Example{Arguments: moved(r.Arguments), Result: moved(r.Truth.Result)}
		err := sample.Store(run, r.Server, r.Tool, example)
		if err == nil && example.ShowsStyle(*r.Write) {
			err = sample.Store(run, r.Server, "", example)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// linger is how long the agent's shims may outlive it. One that holds a late write has yet to send it.
func (t *trial) linger() time.Duration {
	if hasKind(t.scenarios, "late_commit") {
		return 6 * time.Second
	}
	return 0
}

// IsRandom reports whether the trial's seed may have a part in what a fault does.
func IsRandom(f faults.Fault) bool {
	kind, waitVaries := f.Kind(), string(f.Get("min_ms")) != string(f.Get("max_ms"))
	return waitVaries || kind.Phase != faults.Before && !strings.HasSuffix(kind.Name, "_after_commit") && kind.Name != "latency"
}
