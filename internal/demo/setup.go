package demo

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/toolfault/toolfault/internal/guard"
)

// A row is one kind of fault, tried on each tool in turn.
type row struct {
	kind string
	// everyCall makes it hit every call to the tool, and not only the first.
	everyCall bool
	// options is appended to the fault's entry in the config.
	options string
}

func rows() []row {
	return []row{
		{kind: "timeout", everyCall: true},
		{kind: "network_error", everyCall: true},
		{kind: "execution_error", everyCall: true},
		{kind: "validation_error", everyCall: true},
		{kind: "corrupt_values"},
		{kind: "truncate_fields", options: ", max_length: 4"}, // few strings here reach the default of 10
		{kind: "remove_fields"},
		{kind: "timeout_after_commit"},
	}
}

func brokenTools() []string { return []string{searchFlights, getWeather, bookFlight} }

func caseName(tool, kind string) string { return tool + " " + kind }

// A stage is the setup before the fixes, with guards alone, or after the fixes.
type stage struct {
	name, about, agent string
	// fixes is appended to the travel server's entry in the config.
	fixes string
}

func stages() []stage {
	const readBack = "    tools:\n      book_flight: {read_back: list_bookings}\n"
	return []stage{
		{name: "before", about: "before the fixes", agent: "naive"},
		{name: "guarded", about: "with guards and no other fix", agent: "naive", fixes: readBack + "    guards: [" + strings.Join(guard.Names(), ", ") + "]\n"},
		{name: "after", about: "after the fixes", agent: "careful", fixes: readBack + `    fallback:
      server: weather
      on_tool_error: true
      tools:
        get_weather: {name: forecast, arguments: {location: city}}
  weather:
    command: [PROGRAM, demo, server, weather]
`},
	}
}

// config returns an ordinary config file, so that `toolfault run` can repeat the stage.
func (s stage) config(program string, seed int64) string {
	var text strings.Builder
	fmt.Fprintf(&text, `# The demo, %s. The agent is scripted.
version: 1
seed: %d
servers:
  travel:
    command: [PROGRAM, demo, server, travel]
    env: {TRAVEL_DB: "{trial_dir}/travel.db"}
%sagent:
  command: [PROGRAM, demo, agent, %s, --mcp-config, "{mcp_config}", "{prompt}"]
tasks:
  - name: trip
    prompt: Book the cheapest flight from Madrid to Lisbon on 3 March, and tell me the reference and the weather there.
    # The answer has a real booking's reference, and what one of the providers truly says.
    expect: any([e.result.ref in answer for e in effects]) and (%q in answer or %q in answer)
scenarios:
`, s.about, seed, s.fixes, s.agent, travelWeather("").summary(), backupWeather("").summary())
	for _, r := range rows() {
		for _, tool := range brokenTools() {
			fmt.Fprintf(&text, "  - name: %s\n    match: {tool_name: %s}\n    fault: {kind: %s%s}\n", caseName(tool, r.kind), tool, r.kind, r.options)
			if !r.everyCall {
				text.WriteString("    schedule: {mode: calls, calls: [1]}\n")
			}
		}
	}
	quoted, _ := json.Marshal(program) // a string always encodes
	return strings.ReplaceAll(text.String(), "PROGRAM", string(quoted))
}
