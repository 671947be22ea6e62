package config

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/faults"
)

// checkUsable holds a result to the promise that a file is either refused with its lines or fit for use.
func checkUsable(t *testing.T, c *Config, err error) {
	if err != nil {
		if problems, _ := errors.AsType[Problems](err); len(problems) == 0 || problems[0].Line < 1 {
			t.Fatalf("an error with no line: %v", err)
		}
		return
	}
	checkStorable(t, c.Scenarios)
	for _, written := range c.Servers {
		if s, err := c.Server(written.Name, lookupEnv); err == nil && s.Mock+s.Replay == "" && (s.URL == "") == (len(s.Command) == 0) {
			t.Fatalf("a server needs a command or a URL: %+v", s)
		}
	}
}

// checkStorable makes sure that scenarios work, and reach a trial's shims as they are.
func checkStorable(t *testing.T, scenarios []faults.Scenario) {
	if _, err := faults.New(scenarios, faults.Options{}); err != nil {
		t.Fatal(err)
	}
	stored := FormatScenarios(scenarios...)
	read, err := ParseScenarios(stored)
	if again := FormatScenarios(read...); err != nil || !reflect.DeepEqual(again, stored) {
		t.Fatalf("stored %s\nread   %s, %v", stored, again, err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(cleanFile))
	f.Add([]byte(untidyFile))
	f.Add([]byte(`servers: {s: {command: "a '${B:-${A}}'", args: [~]}, r: {url: "${HOST}", headers: ["A: b"]}}`))
	f.Add([]byte("\xff\xfes\x00e\x00e\x00d\x00:\x00 \x001\x00"))
	f.Add([]byte("agent: {command: [a, {prompt}], timeout: 1 min}\ntasks: [{name: t, setup: [a b, [c]], expect: state.p}]\nprobes: {p: {command: x}}"))
	f.Add([]byte("scenarios:\n- &s {name: a, match: {arguments: {a.b: [1, x]}}, fault: {kind: set_fields, set: {a: {b: 1.50}}}}\n- {<<: *s, name: b}"))
	f.Fuzz(func(t *testing.T, data []byte) {
		c, err := parse("toolfault.yaml", data)
		checkUsable(t, c, err)
	})
}

func FuzzAgentBreak(f *testing.F) {
	f.Add([]byte(`llm: {mode: proxy, upstream_url: "http://$HOST:${PORT}/v1", auth: {type: bearer, env: KEY, token: t}}
mcp: {enabled: true, upstream_url: "http://h/mcp", auth: {type: basic, username: u, password_env: P}}
serve: {host: localhost, port: 5005}`), []byte(`preset: standard-all
scenarios:
- {name: a, match: {route: /mcp, tool_name_pattern: "[!a]*"}, fault: timeout, schedule: {mode: periodic, every: 3, probability: 0.5}}
- {name: a, target: llm_chat, match: {method: POST, model: m}, fault: [{kind: latency, min_ms: 1}], schedule: {mode: random}}`))
	f.Add([]byte("mcp: {enabled: true, mode: mock}"), []byte("version: 1"))
	f.Fuzz(func(t *testing.T, application, scenarios []byte) {
		content := map[string][]byte{"a.yaml": application, "s.yaml": scenarios}
		files := AgentBreakFiles{Application: "a.yaml", Scenarios: "s.yaml", Registry: "registry.json"}
		c, err := loadAgentBreak(files, func(path string) ([]byte, error) { return content[path], nil }, func(string) string { return "" })
		checkUsable(t, c, err)
	})
}

func FuzzFaultFlag(f *testing.F) {
	for _, flag := range []string{"latency", "http_500:get_*", "timeout:file:///a", "rate_limit:llm_chat", "hang:[a-z]?", "timeout: ", "timeout: a\x7f ", "hang:\xff"} {
		f.Add(flag)
	}
	f.Fuzz(func(t *testing.T, flag string) {
		s, err := ParseFaultFlag(flag)
		if err != nil {
			return
		}
		if aim := s.Match.ToolName + s.Match.ToolNamePattern; len(s.Faults) != 1 || !strings.HasSuffix(trim(flag), aim) {
			t.Fatalf("got %+v", s)
		}
		checkStorable(t, []faults.Scenario{s})
	})
}

// FuzzSplitCommand checks that the words survive being quoted and split again.
func FuzzSplitCommand(f *testing.F) {
	for _, command := range []string{`npx -y "a b" c\ d ''`, `C:\tools\x.exe --dir=D:\a "${A:-b c}"`, "a \\\n b"} {
		f.Add(command)
	}
	f.Fuzz(func(t *testing.T, command string) {
		words, err := SplitCommand(command)
		if err != nil {
			return
		}
		var quoted []string
		for _, word := range words {
			quoted = append(quoted, "'"+strings.ReplaceAll(word, "'", `'"'"'`)+"'")
		}
		if again, err := SplitCommand(strings.Join(quoted, " ")); err != nil || !reflect.DeepEqual(again, words) {
			t.Fatalf("%q became %q, %v", words, again, err)
		}
	})
}
