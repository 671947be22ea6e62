package config

import (
	"encoding/json"
	"regexp"
	"slices"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/faults"
	"github.com/toolfault/toolfault/internal/config/edit"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
)

type scenarioJSON struct {
	Name     string          `json:"name"`
	Summary  string          `json:"summary,omitempty"`
	Tags     []string        `json:"tags,omitempty"`
	Target   call.Target     `json:"target,omitempty"`
	Match    matchJSON       `json:"match,omitzero"`
	Schedule scheduleJSON    `json:"schedule,omitzero"`
	Fault    json.RawMessage `json:"fault"`
	Recover  bool            `json:"must_recover,omitempty"`
	Dice     diceJSON        `json:"dice,omitzero"`
}

type diceJSON struct {
	Scenario string `json:"scenario"`
	Call     int    `json:"call"`
}

type matchJSON struct {
	Server          string                     `json:"server,omitempty"`
	ToolName        string                     `json:"tool_name,omitempty"`
	ToolNamePattern string                     `json:"tool_name_pattern,omitempty"`
	Method          string                     `json:"method,omitempty"`
	Write           *bool                      `json:"write,omitempty"`
	Arguments       map[string]json.RawMessage `json:"arguments,omitempty"`
	Route           string                     `json:"route,omitempty"`
	Model           string                     `json:"model,omitempty"`
	Reworded        bool                       `json:"reworded,omitempty"`
}

type scheduleJSON struct {
	Mode        string   `json:"mode,omitempty"`
	Probability *float64 `json:"probability,omitempty"`
	Every       int      `json:"every,omitempty"`
	Length      int      `json:"length,omitempty"`
	Calls       []int    `json:"calls,omitempty"`
	From        int      `json:"from,omitempty"`
}

// FormatScenarios writes scenarios as the value of a config's scenarios key. It
// is JSON, which is YAML too.
func FormatScenarios(scenarios ...faults.Scenario) json.RawMessage {
	if len(scenarios) == 0 {
		return nil
	}
	written := make([]scenarioJSON, len(scenarios))
	for i, s := range scenarios {
		w := scenarioJSON{Name: s.Name, Summary: s.Summary, Tags: s.Tags, Match: matchJSON(s.Match), Fault: formatFaults(s.Faults), Recover: s.MustRecover, Dice: diceJSON(s.Dice)}
		if s.Target != call.MCPTool {
			w.Target = s.Target
		}
		if when := s.Schedule; when.Mode != faults.Always {
			w.Schedule = scheduleJSON{Mode: when.Mode, Every: when.Every, Length: when.Length, Calls: when.Calls, From: when.From}
		}
		if s.Schedule.Mode == faults.Random {
			w.Schedule.Probability = &s.Schedule.Probability
		}
		written[i] = w
	}
	text, _ := json.Marshal(written) // the values were read as JSON
	return jsonAsYAML(text)
}

// jsonAsYAML quotes the strings again, since YAML refuses those with a pair of surrogates or a raw
// control character.
func jsonAsYAML(text []byte) []byte {
	return regexp.MustCompile(`"(?:[^"\\]|\\.)*"`).ReplaceAllFunc(text, func(raw []byte) []byte { return []byte(edit.Quote(rawjson.Text(raw))) })
}

// formatFaults leaves out options that have their default. min_ms and max_ms are written together,
// since either alone would change the other's default.
func formatFaults(list []faults.Fault) []byte {
	var written [][]byte
	for _, f := range list {
		kind := f.Kind()
		members := []rawjson.Member{{Key: "kind", Value: rawjson.Quote(kind.Name)}}
		defaults, _ := faults.NewFault(kind.Name)
		differs := func(option string) bool { return string(f.Get(option)) != string(defaults.Get(option)) }
		wait := []string{"min_ms", "max_ms"}
		for _, o := range kind.Options {
			if differs(o.Name) || slices.Contains(wait, o.Name) && slices.ContainsFunc(wait, differs) {
				members = append(members, rawjson.Member{Key: o.Name, Value: f.Get(o.Name)})
			}
		}
		written = append(written, rawjson.Object(members))
	}
	if len(written) == 1 {
		return written[0]
	}
	return wire.Array(written)
}

// ParseScenarios reads what FormatScenarios wrote.
func ParseScenarios(list json.RawMessage) ([]faults.Scenario, error) {
	if list == nil {
		return nil, nil
	}
	c, err := parse("the stored scenarios", rawjson.WithField(nil, "scenarios", wire.OneLine(list)))
	if err != nil {
		return nil, err
	}
	return c.Scenarios, nil
}
