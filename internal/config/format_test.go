package config

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/toolfault/toolfault/faults"
	"github.com/toolfault/toolfault/internal/rawjson"
)

func TestFormattedScenariosReadBackTheSame(t *testing.T) {
	text := "presets: ["
	for _, p := range faults.Presets() {
		text += p.Name + ","
	}
	text += "]\nscenarios:\n" +
		`- {name: "odd: <é😀> #1", must_recover: true, match: {tool_name: "*", write: false, arguments: {n: 9007199254740993}}, schedule: {from: 2}, fault: [{kind: latency, max_ms: 3000}, hang]}` + "\n" +
		"- {name: never, schedule: {probability: 0}, fault: {kind: wrong_values, ratio: 0}}\n"
	for _, k := range faults.Kinds() {
		text += "- {name: " + k.Name + ", fault: " + k.Example + "}\n"
	}
	c, err := parse("toolfault.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	written := FormatScenarios(c.Scenarios...)
	again, err := ParseScenarios(written)
	if err != nil || !bytes.Equal(FormatScenarios(again...), written) {
		t.Fatalf("%v in\n%s", err, written)
	}
	if s := again[0]; s.Name != "odd: <é😀> #1" || string(s.Faults[0].Get("min_ms")) != "0" || s.Schedule.From != 2 || string(s.Match.Arguments["n"]) != "9007199254740993" {
		t.Errorf("got %+v", s)
	}
}

func TestStringsThatOnlyJSONAllowsAreStoredForYAML(t *testing.T) {
	s, _ := ParseFaultFlag("timeout")
	s.Match.Arguments = map[string]json.RawMessage{"a": []byte(`"\ud83d\ude00\/` + "\x7f\u0085" + `"`)}
	read, err := ParseScenarios(FormatScenarios(s))
	if err != nil || rawjson.Text(read[0].Match.Arguments["a"]) != "😀/\x7f\u0085" {
		t.Errorf("got %+v, %v", read, err)
	}
}
