package config

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/toolfault/toolfault/discover"
)

const checkedFile = `servers:
  shop: {command: x, fallback: spare}
  spare: {command: y}
probes:
  orders: {tool: list_ordrs, arguments: {limit: 5}}
  rows: {command: "cat '{trial_dir}/rows.json'"}
invariants:
  - id: once
    check: len(effects) <= len(state.rows)
    severity: warning
  - {id: later, status: draft}
agent:
  command: [python, agent.py, "{prompt}"]
tasks:
  - name: buy
    prompt: Buy one.
    expect: len(state.orders) == 1
    setup: [[a, b], c d]
`

func TestProbesInvariantsAndTasks(t *testing.T) {
	c := mustParse(t, checkedFile)
	if p := c.Probes; p[0].Server != "shop" || string(p[0].Arguments) != `{"limit":5}` || p[1].Dir != c.Dir || p[1].Command[1] != "{trial_dir}/rows.json" {
		t.Errorf("got %+v", p)
	}
	if i := c.Invariants; !i[0].Active() || !i[0].Warning || !strings.HasSuffix(i[0].Place, ":9: ") || i[1].Active() {
		t.Errorf("got %+v", i)
	}
	if c.Agent.Timeout != 2*time.Minute || c.Agent.Dir != c.Dir || c.Tasks[0].Prompt != "Buy one." {
		t.Errorf("got %+v and %+v", c.Agent, c.Tasks)
	}
	if err := schemaChecker(t)(checkedFile); err != nil {
		t.Error(err)
	}
	offer := &discover.Offer{Tools: []json.RawMessage{[]byte(`{"name":"list_orders"}`)}}
	if got := c.Misfits([]RealServer{{Name: "shop", Offer: offer}}); len(got) != 1 || got[0].Line != 5 || !strings.Contains(got[0].Message, `"list_orders"`) {
		t.Errorf("got %v", got)
	}
}

func TestFormsOfSetup(t *testing.T) {
	for written, want := range map[string]string{
		`a b`:                        `[["a" "b"]]`,
		`[a, b c]`:                   `[["a" "b c"]]`,
		`[a b, c]`:                   `[["a" "b"] ["c"]]`,
		`[./a b, c]`:                 `[["./a" "b"] ["c"]]`,
		`[[a], [b]]`:                 `[["a"] ["b"]]`,
		`['C:\Program Files\a', b]`:  `[["C:\\Program Files\\a" "b"]]`,
		`[a, {prompt}, {trial_dir}]`: `[["a" "{prompt}" "{trial_dir}"]]`,
		`[sh, -c, 'echo ${1%x}']`:    `[["sh" "-c" "echo ${1%x}"]]`,
		`[]`:                         `[]`,
	} {
		if got := fmt.Sprintf("%q", mustParse(t, "tasks:\n- name: t\n  setup: "+written).Tasks[0].Setup); got != want {
			t.Errorf("%s: got %s, want %s", written, got, want)
		}
	}
}

func TestMistakesInChecks(t *testing.T) {
	for _, mistake := range [][3]string{
		{"state.rows", "state.row", `:9: invariant "once": state has no probe "row" (did you mean "rows"?)`},
		{"len(state.orders)", "len(stat.orders)", `:17: expect: unknown name "stat"`},
		{"status: draft", "status: drafted", `:11: unknown status "drafted"`},
		{"status: draft", "status: accepted", ":11: an invariant needs a check"},
		{"id: later", "id: once", ":11: duplicate invariant id"},
		{", fallback: spare", "", `:5: probe "orders" needs a server`},
		{"{tool:", "{server: shp, tool:", `:5: unknown server "shp"`},
		{"rows: {", "rows: {tool: t, ", ":6: tool does not apply"},
		{`command: [python, agent.py, "{prompt}"]`, "timeout: 5", ":13: agent needs a command"},
	} {
		_, err := parse("f", []byte(strings.Replace(checkedFile, mistake[0], mistake[1], 1)))
		if err == nil || !strings.Contains(err.Error(), mistake[2]) || strings.Contains(err.Error(), "\n") {
			t.Errorf("got %v, want %s", err, mistake[2])
		}
	}
}
