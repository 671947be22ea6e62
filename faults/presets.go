package faults

import (
	"fmt"
	"slices"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/names"
)

// A PresetInfo is a named, ready-made list of scenarios.
type PresetInfo struct {
	Name, Summary string
	Scenarios     []Scenario
}

// Presets returns every preset. Scenario names seed the draws, so renaming one
// changes what a stored seed reproduces.
func Presets() []PresetInfo {
	unavailable := Fault{kind: "http_error", statusCode: 503, as: asHTTP}
	slow := Fault{kind: "latency", minMS: 5000, maxMS: 15000}
	// This is not a rate_limit, which would also refuse the following calls and so exceed the stated
	// probability.
	limited := Fault{kind: "http_error", statusCode: 429, as: asHTTP}
	presets := []PresetInfo{
		preset("mcp-tool-failures", "three calls in ten fail with HTTP 503",
			randomScenario(0.3, "HTTP 503", unavailable)),
		preset("mcp-slow-tools", "nine calls in ten wait 5 to 15 s",
			randomScenario(0.9, "a wait of 5 to 15 s", slow)),
		preset("mcp-mixed-transient", "some long waits and some HTTP 503s",
			randomScenario(0.1, "a wait of 5 to 15 s", slow),
			randomScenario(0.2, "HTTP 503", unavailable)),
		preset("standard-mcp", "HTTP errors, timeouts, waits and broken replies",
			randomScenario(0.2, "HTTP 503", unavailable),
			randomScenario(0.2, "HTTP 504 after 5 to 15 s", Fault{kind: "timeout", minMS: 5000, maxMS: 15000, as: asHTTP}),
			randomScenario(0.2, "a wait of 3 to 8 s", Fault{kind: "latency", minMS: 3000, maxMS: 8000}),
			randomScenario(0.1, "an empty message", Fault{kind: "empty_response"}),
			randomScenario(0.1, "a message that doesn't parse", Fault{kind: "invalid_json"}),
			randomScenario(0.1, "a result of the wrong shape", Fault{kind: "schema_violation"}),
			randomScenario(0.1, "other text in place of the result", Fault{kind: "wrong_content"})),
		preset("mcp-tool-errors", "four sorts of error that the model gets to read",
			randomScenario(0.1, "a timeout", Fault{kind: "timeout", as: asToolError}),
			randomScenario(0.1, "a network error", Fault{kind: "network_error", as: asToolError}),
			randomScenario(0.1, "the tool's own failure", Fault{kind: "execution_error", as: asToolError}),
			randomScenario(0.1, "rejected arguments", Fault{kind: "validation_error", as: asToolError})),
		preset("mcp-silent-corruption", "results that look right and aren't",
			randomScenario(0.15, "look-alike values", Fault{kind: "wrong_values", ratio: 0.5}),
			randomScenario(0.15, "strings cut short", Fault{kind: "truncate_fields", maxLength: 10}),
			randomScenario(0.15, "fields missing", Fault{kind: "remove_fields", ratio: 0.5})),
		preset("mcp-lost-writes", "writes whose reply is lost, and writes that never ran",
			onWrites(randomScenario(0.3, "a timeout after a write has landed", Fault{kind: "timeout_after_commit", as: asToolError})),
			onWrites(randomScenario(0.1, "a success for a write that never ran", Fault{kind: "phantom_success"}))),
		forModels(preset("standard", "a model's rate limits, errors, waits and broken replies",
			randomScenario(0.2, "HTTP 429", limited),
			randomScenario(0.1, "HTTP 500", Fault{kind: "http_error", statusCode: 500, as: asHTTP}),
			randomScenario(0.2, "a wait of 3 to 8 s", Fault{kind: "latency", minMS: 3000, maxMS: 8000}),
			randomScenario(0.1, "a reply that doesn't parse", Fault{kind: "invalid_json"}),
			randomScenario(0.1, "an empty reply", Fault{kind: "empty_response"}),
			randomScenario(0.1, "a reply of the wrong shape", Fault{kind: "schema_violation"}))),
		forModels(preset("brownout", "a model that is slow and often rate limited",
			randomScenario(0.2, "a wait of 5 to 15 s", slow),
			randomScenario(0.3, "HTTP 429", limited))),
	}
	all := PresetInfo{Name: "standard-all", Summary: "standard for the model, and standard-mcp for the tools"}
	for _, name := range []string{"standard", "standard-mcp"} {
		all.Scenarios = append(all.Scenarios, presets[slices.IndexFunc(presets, func(p PresetInfo) bool { return p.Name == name })].Scenarios...)
	}
	return append(presets, all)
}

func forModels(p PresetInfo) PresetInfo {
	for i, s := range p.Scenarios {
		p.Scenarios[i].Target = call.LLMChat
		if status := s.Faults[0].statusCode; status != 0 { // a preset may have several http_error scenarios
			p.Scenarios[i].Name = fmt.Sprintf("%s/status_%d", p.Name, status)
		}
	}
	return p
}

// Preset returns the scenarios of the preset with this name.
func Preset(name string) ([]Scenario, error) {
	var candidates []string
	for _, p := range Presets() {
		if p.Name == name {
			return p.Scenarios, nil
		}
		candidates = append(candidates, p.Name)
	}
	return nil, fmt.Errorf("unknown preset %q%s", name, names.DidYouMean(name, candidates))
}

func preset(name, summary string, scenarios ...Scenario) PresetInfo {
	for i, s := range scenarios {
		scenarios[i].Name = name + "/" + s.Faults[0].kind
	}
	return PresetInfo{Name: name, Summary: summary, Scenarios: scenarios}
}

func randomScenario(probability float64, summary string, f Fault) Scenario {
	if f.as != "" {
		f.sdkRetry = "usual"
	}
	return Scenario{Summary: summary, Target: call.MCPTool, Schedule: Schedule{Mode: Random, Probability: probability}, Faults: []Fault{f}}
}

func onWrites(s Scenario) Scenario {
	s.Match.Write = new(true)
	return s
}
