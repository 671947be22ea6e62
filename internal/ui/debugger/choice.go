package debugger

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/faults"
)

const (
	// scenarioName is the scenario under which the ledger records a chosen fault.
	scenarioName = "debug"
	rateLimit    = "rate_limit"
)

// A choice is what the user wants done to a held call.
type choice struct {
	ID int `json:"id"`
	// Kind is "" for no fault.
	Kind string `json:"kind"`
	// Options are as typed. An empty one keeps its default.
	Options map[string]string `json:"options"`
}

func (c choice) fault() (faults.Fault, error) {
	fault, err := faults.NewFault(c.Kind)
	if err != nil {
		return fault, err
	}
	types := map[string]faults.ValueType{}
	for _, option := range fault.Kind().Options {
		types[option.Name] = option.Type
	}
	for _, name := range slices.Sorted(maps.Keys(c.Options)) {
		if typed := c.Options[name]; strings.TrimSpace(typed) != "" {
			if err := fault.Set(name, asJSON(typed, types[name])); err != nil {
				return fault, err
			}
		}
	}
	return fault, fault.Validate()
}

// asJSON reads a field of the page. A list is JSON, or has commas between its entries.
func asJSON(typed string, valueType faults.ValueType) (value json.RawMessage) {
	switch {
	case valueType == faults.String:
		value, _ = json.Marshal(typed)
	case valueType == faults.Strings && !strings.HasPrefix(typed, "["):
		entries := strings.Split(typed, ",")
		for i := range entries {
			entries[i] = strings.TrimSpace(entries[i])
		}
		value, _ = json.Marshal(entries)
	default:
		value = json.RawMessage(typed)
	}
	return value
}

// engines returns the engine that applies a choice, and a replacement for the standing engine if the
// choice needs one. Either may be nil.
func (d *Debugger) engines(c choice) (chosen, standing *faults.Engine, err error) {
	if c.Kind == "" {
		return nil, nil, nil
	}
	fault, err := c.fault()
	if err == nil {
		chosen, err = d.engine(faults.Scenario{Name: scenarioName, Schedule: faults.Schedule{Mode: faults.OnCalls, From: 1}, Faults: []faults.Fault{fault}})
	}
	if err == nil && fault.Kind().Name == rateLimit {
		standing, err = d.newStandingEngine(fault)
	}
	return chosen, standing, err
}

// newStandingEngine returns the engine that every call goes through. Its scenarios never fire, but
// they make it refuse calls after a chosen rate limit or expiry, and keep the results that a later
// stale_result or phantom_success needs.
func (d *Debugger) newStandingEngine(limit faults.Fault) (*faults.Engine, error) {
	limiting := faults.Scenario{Name: scenarioName, Schedule: never(), Faults: []faults.Fault{limit}}
	return d.engine(append(dormant("stale_result", "phantom_success", "session_expired", "token_expired"), limiting)...)
}

// Dormant returns scenarios that the shim's own engine needs, since only that one sees tools/list. They
// never fire, but make it keep a tool removed or changed after a chosen fault.
func Dormant() []faults.Scenario { return dormant("tool_removed", "tool_changed") }

func dormant(kinds ...string) (scenarios []faults.Scenario) {
	for _, kind := range kinds {
		fault, _ := faults.NewFault(kind) // it is one of ours
		scenarios = append(scenarios, faults.Scenario{Name: scenarioName + " " + kind, Schedule: never(), Faults: []faults.Fault{fault}})
	}
	return scenarios
}

func never() faults.Schedule { return faults.Schedule{Mode: faults.Random, Probability: 0} }

// engine returns an engine that waits in real time, since a user who chooses a wait wants to see how
// the agent handles it.
func (d *Debugger) engine(scenarios ...faults.Scenario) (*faults.Engine, error) {
	return faults.New(scenarios, faults.Options{Seed: d.Run.Seed(), State: d.Run})
}
