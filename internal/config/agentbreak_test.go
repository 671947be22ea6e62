package config

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func loadProject(t *testing.T, application, scenarios string) (*Config, error) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{"a.yaml": application, "s.yaml": scenarios} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return LoadAgentBreak(AgentBreakFiles{Application: "a.yaml", Scenarios: "s.yaml"}, func(string) string { return "" })
}

func TestAgentBreakKeepsItsMeaningAndWarnsOfWhatItIgnores(t *testing.T) {
	c, err := loadProject(t, `llm: {mode: proxy, upstream_url: "http://$HOST:${PORT}/v1", auth: {type: bearer, env: KEY, token: t}}
mcp: {enabled: true, upstream_url: "http://h/mcp", transport: x, auth: {type: bearer, env: KEY}}
`, `scenarios:
  - {name: a, owner: me, match: {route: /mcp, model: null}, fault: {kind: timeout, min_ms: 1, max_ms: 2, size_bytes: 3}, schedule: {probability: 0.5}}
  - {name: a, target: llm_chat, match: {method: POST}, fault: {kind: empty_response}, schedule: {mode: random}}
  - {name: never, target: llm_chat, match: {tool_name: x}, fault: {kind: empty_response}}
presets: [mcp-slow-tools]
preset: mcp-tool-failures
`)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, s := range c.Scenarios {
		got = append(got, fmt.Sprint(s.Name, " ", s.Schedule.Mode, " ", s.Schedule.Probability, " ", strings.Trim(string(s.Faults[0].Get("as")), `"`)))
	}
	if want := "mcp-tool-failures/http_error random 0.3 http|mcp-slow-tools/latency random 0.9 |a always 0 http|a-2 random 1 "; strings.Join(got, "|") != want {
		t.Errorf("got %q", got)
	}
	if up := c.LLM.Upstream; up.URL != "http://${HOST}:${PORT}/v1" || up.Auth.Env != "" || up.Auth.Token != "t" || c.Servers[0].Auth.Type != "" {
		t.Errorf("got %+v and %+v", up, c.Servers)
	}
	for _, want := range []string{`a.yaml:2: unknown key "transport"`, "a.yaml:2: KEY is not set", `s.yaml:2: unknown key "owner"`, "size_bytes", "s.yaml:2: probability is ignored", "s.yaml:3: the name", `s.yaml:4: scenario "never"`} {
		if !strings.Contains(c.Warnings.Error(), want) {
			t.Errorf("no %q in:\n%v", want, c.Warnings)
		}
	}
}

func TestAgentBreakMistakesHaveTheirOwnFileAndLine(t *testing.T) {
	_, err := loadProject(t, "serve: {port: 70000}\nmcp:\n  enabled: true\n", "version: 1\npreset: standrd\nscenarios:\n  - name: a\n    fault: {kind: timout}\n  - {name: b, target: llm, match: {method: POST}, fault: latency}\n")
	for _, want := range []string{"a.yaml:1: port", "a.yaml:3: mcp: mode proxy needs", "s.yaml:2: unknown preset", "s.yaml:5: unknown fault kind", "s.yaml:6: unknown target"} {
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("no %q in:\n%v", want, err)
		}
	}
}

func TestAgentBreakIsToldByContent(t *testing.T) {
	t.Chdir(t.TempDir())
	for text, want := range map[string]bool{
		"llm: {enabled: true}": true, "mcp: {}": true, "serve: {port: 1}": true,
		"llm: {mode: mock}": false, "mcp: {}\npreset: standard": false, "": false, "[": false,
	} {
		if err := os.WriteFile("c.yaml", []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := IsAgentBreak("c.yaml"); got != want {
			t.Errorf("%q: got %t", text, got)
		}
	}
}
