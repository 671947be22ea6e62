package config

import (
	"testing"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/discover"
	"github.com/toolfault/toolfault/internal/mcp/intent"
	"github.com/toolfault/toolfault/internal/rawjson"
)

func toolFile(keys string) string {
	return "servers:\n  s:\n    command: x\n    tools:\n      do:\n        " + keys + "\n"
}

func configuredTool(t *testing.T, keys string) call.Tool {
	t.Helper()
	if err := schemaChecker(t)(toolFile(keys)); err != nil {
		t.Errorf("the schema refuses %s: %v", keys, err)
	}
	tool, _ := discover.NewCatalog(mustParse(t, toolFile(keys)).Servers[0].Tools).Tool("do")
	return tool
}

func TestArgumentPatterns(t *testing.T) {
	for _, c := range []struct {
		keys, arguments string
		write           bool
	}{
		{"read_when: {what: peek}", `{"what":"Peek"}`, false},
		{"read_when: {what: peek}", `{"what":"peek and poke"}`, true},
		{"read_when: {what: [peek, '^look ']}", `{"what":"look up"}`, false},
		{"read_when: {what: [peek, '^look ']}", `{"what":"lookout"}`, true},
		{"read_when: [{what: peek}, {options.dry: true}]", `{"options":{"dry":true}}`, false},
		{"read_when: {what: peek, depth: 0}", `{"what":"peek","depth":10}`, true},
		{"read_when: {depth: 0.5}", `{"depth":10.5}`, true},
		{"write_when: {sql: 'charge\\('}", `{"sql":"SELECT charge(4)"}`, true},
		{"write_when: {sql: 'charge\\('}", `{"sql":"SELECT 4"}`, false},
		{"{write: false, write_when: {save: '.'}}", `{"save":"a"}`, true},
		{"{write: false, write_when: {save: '.'}}", `{}`, false},
	} {
		if got := intent.ForCall(configuredTool(t, c.keys), []byte(c.arguments)).Write; got != c.write {
			t.Errorf("with %s, %s writes: %t", c.keys, c.arguments, got)
		}
	}
}

func TestReplyPatterns(t *testing.T) {
	for _, c := range []struct {
		keys, text string
		want       call.Effect
	}{
		{"error_when: Sorry", "Sorry, no seats", call.Failed},
		{"error_when: ['^Sorry', {rc: '[^0]'}]", `{"rc":7}`, call.Failed},
		{"error_when: ['^Sorry', {rc: '[^0]'}]", `{"rc":0}`, call.Committed},
		{"error_when: |\n          ^Sorry", "Sorry.", call.Failed},
		{"{error_when: Sorry, timeout_when: still working}", "Sorry, still working", call.Unknown},
		{"success_when: {success: false, queued: true}", `{"success":false,"queued":true}`, call.Committed},
	} {
		reply := intent.Reply{Result: []byte(`{"content":[{"type":"text","text":` + string(rawjson.Quote(c.text)) + `}]}`)}
		if got := intent.EffectOf(configuredTool(t, c.keys), []byte("{}"), reply, call.Committed); got != c.want {
			t.Errorf("with %s, %s is %s", c.keys, c.text, got)
		}
	}
}

func TestMistakesInAToolsRules(t *testing.T) {
	for keys, want := range map[string]string{
		"read_when: '^SELECT'":         "needs the argument",
		"read_when: {}":                "would match everything",
		"read_when: [~]":               "would match everything",
		"read_when: {sql: }":           "sql has no value",
		"read_when: {sql: []}":         "sql has no value",
		"read_when: {sql: 'get|'}":     "matches any text",
		"read_when: {a: {b: c}}":       "must be text",
		`read_when: {sql: "\bSELECT"}`: "single quotes",
		"write_when: {$.a.b: c}":       "write a.b",
		"error_when: '(a'":             "missing closing )",
		"error_when: ''":               "is empty",
		"eror_when: a":                 `did you mean "error_when"`,
		"identity: to, subject":        "write [to, subject]",
		"identity: 'items[0].sku'":     "write items.0.sku",
		"identity: {to: a}":            "must be text",
	} {
		_, err := parse("toolfault.yaml", []byte(toolFile(keys)))
		expectProblems(t, err, "6: "+want)
	}
}
