package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/discover"
	"github.com/toolfault/toolfault/faults"
)

const cleanFile = `version: 1
seed: 10
preset: mcp-tool-failures
servers:
  travel:
    command: [node, travel.js]
    env: {DB: a.db}
    tools:
      book: {write: true, idempotent: false, read_back: list}
  backup:
    url: https://backup.example/mcp
    transport: http
    auth: {type: api_key, header_name: X-Key, env: KEY}
scenarios:
  - name: flaky
    tags: [a]
    match: {tool_name: book}
    fault: {kind: http_error, status_code: 502, as: rpc_error}
    schedule: {mode: random, probability: 0.07}
    must_recover: true
  - name: once
    match: {tool_name: book}
    fault: [{kind: network_error}]
    schedule: {mode: calls, calls: [2]}
redact: {patterns: ['ACME-\d+']}
`

const untidyFile = "\ufeff---\n" + `Version: "1"
seed: 010
Presets: [" MCP_tool_failures ", mcp-tool-failures]
servers:
  travel:
    command: node   "travel.js"
    env: [DB=a.db]
    tools:
      book: {Write: Yes, idempotent: "no", readBack: "list "}
  backup:
    URL: https://backup.example/mcp` + "\u00a0" + `
    transport: streamable-http
    auth: {type: API-Key, header-name: X-Key, env: KEY}
scenarios:
  - &first
    name: flaky
    tags: a
    match: {tool name: " book"}
    fault: {Kind: HTTP-Error, statusCode: "502", as: RPC error}
    schedule: {probability: 7 %}
    must-recover: on
  - <<: *first
    Name: once
    tags:
    must_recover: no
    fault: Network Error
    schedule: {calls: 2.0}
redact: ACME-\d+
---
`

func mustParse(t *testing.T, text string) *Config {
	t.Helper()
	c, err := parse("toolfault.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// expectProblems takes each problem as "LINE: part of the message".
func expectProblems(t *testing.T, err error, want ...string) {
	t.Helper()
	problems, _ := errors.AsType[Problems](err)
	same := len(problems) == len(want)
	for i := 0; same && i < len(want); i++ {
		line, part, _ := strings.Cut(want[i], ": ")
		same = strings.HasPrefix(problems[i].String(), "toolfault.yaml:"+line+": ") && strings.Contains(problems[i].Message, part)
	}
	if !same {
		t.Errorf("got:\n%v\nwant: %q", err, want)
	}
}

func TestCleanFile(t *testing.T) {
	c := mustParse(t, cleanFile)
	if *c.Seed != 10 || len(c.Servers) != 2 || c.Servers[1].Auth.HeaderName != "X-Key" || c.Redact[0] != `ACME-\d+` ||
		!reflect.DeepEqual(c.Servers[0].Tools["book"], discover.Override{Write: new(true), Idempotent: new(false), ReadBack: "list"}) {
		t.Errorf("got %+v", c)
	}
	if s := c.Scenarios[0]; s.Match.ToolName != "book" || string(s.Faults[0].Get("status_code")) != "502" || s.Schedule.Probability != 0.07 || !s.MustRecover {
		t.Errorf("got %+v", s)
	}
	if preset, _ := faults.Preset("mcp-tool-failures"); !reflect.DeepEqual(c.Scenarios[2:], preset) {
		t.Errorf("the preset should follow the file's own scenarios: %+v", c.Scenarios)
	}
}

func TestUntidyFileMeansTheSame(t *testing.T) {
	want, _ := json.Marshal(mustParse(t, cleanFile))
	got, _ := json.Marshal(mustParse(t, strings.ReplaceAll(untidyFile, "\n", " \r\n")))
	if string(got) != string(want) {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestEveryKindsExampleLoads(t *testing.T) {
	for _, k := range faults.Kinds() {
		c := mustParse(t, "scenarios:\n- name: a\n  fault: "+strings.TrimPrefix(k.Example, "fault: "))
		if got := c.Scenarios[0].Faults[0].Kind().Name; got != k.Name {
			t.Errorf("the example of %s loads as %s", k.Name, got)
		}
	}
}

func TestManualsExamplesLoad(t *testing.T) {
	manual, err := os.ReadFile("../../docs/config.md")
	if err != nil {
		t.Fatal(err)
	}
	blocks := strings.Split(string(manual), "```yaml")[1:]
	if len(blocks) == 0 {
		t.Fatal("no examples found")
	}
	for _, block := range blocks {
		example, _, _ := strings.Cut(block, "```")
		mustParse(t, example)
	}
}

func TestArgumentsKeepTheirDigits(t *testing.T) {
	c := mustParse(t, `scenarios: {name: a, fault: timeout, match: {arguments: {
  x: [12345678901234567890123, 1.0, -.5, 1e400, "7", 007, NO, True, 2026-03-03, null, {b: <, a: !!str 1}]}}}`)
	const want = `[12345678901234567890123,1.0,-0.5,1e400,"7","007","NO",true,"2026-03-03",null,{"b":"<","a":"1"}]`
	if got := string(c.Scenarios[0].Match.Arguments["x"]); got != want {
		t.Errorf("got %s", got)
	}
}

func TestAllProblemsComeAtOnce(t *testing.T) {
	_, err := parse("toolfault.yaml", []byte(`sead: 1
preset: mcp-tool-failure
servers:
  a: {comand: x}
  b: {url: localhost:80, env: {A: b}}
scenarios:
  - name: x
    fault: timout
    schedule: {probability: 30}
  - name: x
    fault: {kind: latency, min_ms: 1.9, max_sm: 2}
redact: ["("]
`))
	expectProblems(t, err, `1: did you mean "seed"`, `2: did you mean "mcp-tool-failures"`, `4: did you mean "command"`,
		"5: env does not apply", "5: http://", `8: did you mean "timeout"`, "9: write 30%", "10: duplicate scenario",
		"11: whole number", `11: did you mean "max_ms"`, "12: missing closing )")
}

func TestOneMistakeGivesOneMessage(t *testing.T) {
	const scenario = "scenarios:\n- name: a\n  fault: timeout\n  "
	const server = "servers:\n  s:\n    "
	bomb := "a0: &a0 [x, x, x, x]\n"
	for i := range 30 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d, *a%[2]d]\n", i+1, i)
	}
	for _, c := range [][2]string{
		{"version: 2\nnovelty: 1", "1: upgrade toolfault"},
		{"version: one", "1: whole number"},
		{"seed: 1\nseed: 2", "2: duplicate key"},
		{"seed: 1\nSeed: 2", "2: duplicate key"},
		{"seed: 1\n---\nseed: 2", "2: second YAML document"},
		{"seed: 2.000", "1: whole number"},
		{"seed: 99999999999999999999", "1: too large"},
		{"```yaml\nseed: 1\n```", "1: code fence"},
		{"seed:1", "1: space missing"},
		{"seed: !env X", "1: tags"},
		{"seed: 1\n# caf\xe9", "2: UTF-8"},
		{"seed: 1\n\x1b", "2: invisible character"},
		{"redact: a*", "1: matches empty"},
		{"redact: &a [*a]", "1: its own anchor"},
		{bomb, "1: too large"},
		{"seed: " + strings.Repeat("[", 100_000), "1: nested more than 1000"},
		{"scenarios: {name: a, fault: hang, match: {arguments: {a: " + strings.Repeat("[", 1001) + strings.Repeat("]", 1001) + "}}}", "1: nested more than 1000"},
		{"scenarios: [" + strings.Repeat("a,", 10_001) + "]", "1: the limit is 10000"},
		{"servers:\n\ts: {}", "2: tab"},
		{"servers:\n\u00a0\u00a0s: {command: x}", "2: U+00A0"},
		{"seed:\u00a01\nversion: 1", "1: U+00A0"},
		{"scenarios:\n-\u00a0name: a", "2: U+00A0"},
		{"preset: “mcp-slow-tools”", "1: curly"},
		{server + "command: x\n    cwd: y\n   env: {}\nseed: 1", "5: indentation"},
		{server + "command: [a, ${B}]", "3: braces in quotes"},
		{server + "command: [npx, @a/b]", "3: in quotes"},
		{server + `command: "C:\Users\a"`, "3: single quotes"},
		{server + `command: [node, "C:\tools\a"]`, "3: single quotes"},
		{server + "command: a | b", "3: shell operator"},
		{server + "command: []", "3: empty"},
		{server + "command: a ${env:B}", "3: ${NAME}"},
		{server + "cwd: x", "2: needs a command or a url"},
		{server + "{command: x, url: 'http://h'}", "2: both"},
		{server + "url: http://h\n    auth: {type: bearer, env: $T}", "4: bare name"},
		{scenario + "match: {tool_name_pattern: *_x}", "4: in quotes"},
		{scenario + "match: {tool_name:x}", "4: space is missing"},
		{scenario + "match:\n    tool_name:", "5: no value"},
		{scenario + "match: {write: maybe}", "4: true or false"},
		{scenario + "schedule: random", "4: keys and values"},
		{scenario + "schedule: {mode: random}", "4: needs a probability"},
		{scenario + "schedule: {mode: always, probability: 0}", "4: belongs to mode random"},
		{scenario + "schedule: {probability: NaN}", "4: from 0 to 1"},
		{scenario + "schedule: {probability: 0,3}", "4: decimal point"},
		{scenario + "schedule: {calls: [0]}", "4: 1 or more"},
		{"scenarios:\n- name: a\n  fault: {kind: ‘timeout’}", "3: curly"},
		{"scenarios:\n- name: a", "2: needs a fault"},
	} {
		_, err := parse("toolfault.yaml", []byte(c[0]))
		expectProblems(t, err, c[1])
	}
}

func TestLoadFindsTheFile(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	write := func(name string) {
		if err := os.WriteFile(name, []byte("# nothing yet\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if c, err := Load(""); err != nil || !reflect.DeepEqual(c, &Config{}) {
		t.Errorf("with no file: %+v, %v", c, err)
	}
	if _, err := Load("gone.yaml"); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("with a missing file: %v", err)
	}
	write("toolfault.yml")
	if c, err := Load(""); err != nil || c.Dir != dir || c.Path != filepath.Join(dir, "toolfault.yml") {
		t.Errorf("with one file: %+v, %v", c, err)
	}
	write("toolfault.yaml")
	if _, err := Load(""); err == nil || !strings.Contains(err.Error(), "both") {
		t.Errorf("with two files: %v", err)
	}
}
