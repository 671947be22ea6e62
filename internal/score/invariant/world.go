package invariant

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"go.starlark.net/starlark"

	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/score/evidence"
)

// A World is a run as checks see it. It is not safe for concurrent use.
type World struct {
	history *evidence.History
	answer  string
	values  starlark.StringDict
}

// NewWorld returns the world of a run. Its values are converted only when a check uses them.
func NewWorld(h *evidence.History, answer string) *World {
	return &World{history: h, answer: answer, values: starlark.StringDict{}}
}

func worldNames() []string { return []string{"calls", "effects", "answer", "before", "state"} }

func (w *World) value(name string) starlark.Value {
	if w.values[name] == nil {
		w.values[name] = w.convert(name)
		w.values[name].Freeze()
	}
	return w.values[name]
}

func (w *World) convert(name string) starlark.Value {
	switch name {
	case "calls":
		return callRecords(w.history.Calls)
	case "effects":
		return effectRecords(w.history.Effects)
	case "answer":
		return starlark.String(w.answer)
	}
	probes, values := w.probes(name), new(starlark.Dict)
	for _, probe := range slices.Sorted(maps.Keys(probes)) {
		put(values, probe, fromJSON(probes[probe]))
	}
	return values
}

func (w *World) probes(variable string) map[string]json.RawMessage {
	if variable == "before" {
		return w.history.Before
	}
	return w.history.State
}

// budget returns a step limit that is enough for many passes over the whole run.
func (w *World) budget() uint64 {
	const perItem, perByte = 500, 2
	h, size := w.history, len(w.answer)
	for _, c := range h.Calls {
		size += sizeOf(c)
	}
	for _, probes := range []map[string]json.RawMessage{h.Before, h.State} {
		for _, value := range probes {
			size += 4 * len(value)
		}
	}
	return uint64(baseSteps + perItem*(len(h.Calls)+len(h.Effects)) + perByte*size)
}

// checkSize rejects probe values that would take gigabytes once converted, since even the smallest
// object takes half a kilobyte.
func (w *World) checkSize(variable string) error {
	const maxContainers = 500_000
	if w.values[variable] != nil {
		return nil
	}
	containers := 0
	for _, value := range w.probes(variable) {
		if !bytes.HasPrefix(value, []byte(`"`)) {
			containers += bytes.Count(value, []byte("{")) + bytes.Count(value, []byte("["))
		}
	}
	if containers > maxContainers {
		return fmt.Errorf("%s holds more than %d objects and lists; have the probes return only what the checks need", variable, maxContainers)
	}
	return nil
}

// checkAvailable reports a probe or tool that the check names and the run lacks, whether or not
// evaluation would reach it.
func (w *World) checkAvailable(used *analysis) error {
	for _, use := range used.probes {
		probes := w.probes(use.variable)
		when := map[string]string{"before": "before", "state": "after"}[use.variable]
		_, read := probes[use.name]
		if len(probes) == 0 {
			return fmt.Errorf("the check uses %s, but no probe was read %s the run (only a trial of run or explore reads them before)", use, when)
		} else if !read && use.name != "" {
			return fmt.Errorf("the check uses %s, but no probe of that name was read %s the run%s", use, when, names.DidYouMean(use.name, slices.Sorted(maps.Keys(probes))))
		}
		if err := w.checkSize(use.variable); err != nil {
			return err
		}
	}
	if len(used.tools) == 0 {
		return nil
	}
	listed := map[string]bool{}
	for _, c := range w.history.Calls {
		listed[c.Tool] = false
	}
	for _, tool := range w.history.Tools {
		listed[tool.Name] = true
	}
	for _, typed := range used.tools {
		if _, exists := listed[typed]; exists {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(listed)) {
			if isNearMiss(typed, name, listed[name]) {
				return fmt.Errorf("no tool is named %q (did you mean %q?); if the name is right, compare it with str(x.tool)", typed, name)
			}
		}
	}
	return nil
}
