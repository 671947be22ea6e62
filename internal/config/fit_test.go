package config

import (
	"encoding/json"
	"testing"

	"github.com/toolfault/toolfault/discover"
)

func TestMisfits(t *testing.T) {
	c := mustParse(t, `preset: mcp-tool-failures
servers:
  shop:
    command: x
    tools:
      pay: {read_back: get_ordr}
      pai: {write: true}
    fallback:
      server: spare
      tools: {get_order: lookop, pay: lookup}
  spare: {command: y}
scenarios:
  - {name: a, fault: hang, match: {tool_name: pay, arguments: {n: 1}}}
  - {name: b, fault: hang, match: {tool_name: greet}}
  - {name: c, fault: hang, match: {tool_name: "shop://orders/7"}}
  - {name: d, fault: hang, match: {tool_name_pattern: "shop://*"}}
  - {name: e, fault: hang, match: {method: tools/list}}
  - {name: f, fault: hang, match: {server: spare, tool_name: lookup}}
  - name: g
    fault: hang
    match:
      Tool-Name: get_ordr
  - {name: h, fault: hang, match: {tool_name_pattern: "gett_*"}}
  - {name: i, fault: hang, match: {tool_name: get_order, write: true}}
  - {name: j, fault: hang, match: {server: shpo}}
  - {name: k, fault: hang, match: {tool_name: lookup}}
  - {name: l, fault: hang, match: {tool_name: "get_*"}}
  - {name: m, fault: hang, match: {tool_name: "other://7"}}
`)
	offer := func(text string) (o *discover.Offer) {
		if err := json.Unmarshal([]byte(text), &o); err != nil {
			t.Fatal(err)
		}
		return o
	}
	shop := offer(`{"tools":[{"name":"pay"},{"name":"get_order"}],"prompts":[{"name":"greet"}],"resourceTemplates":[{"uriTemplate":"shop://orders/{id}"}]}`)
	spare := RealServer{"spare", offer(`{"tools":[{"name":"lookup"}]}`), true}
	expectProblems(t, c.Misfits([]RealServer{{Name: "shop", Offer: shop}, spare}),
		`6: mean "get_order"`, `7: mean "pay"`, `10: mean "lookup"`, `22: mean "get_order"`, `23: mean "get_*"`, "24: write is true",
		`25: mean "shop"`, `26: only the server "spare"`, "27: tool_name_pattern", "28: nothing is named")
	expectProblems(t, c.Misfits([]RealServer{{Name: "shop"}, spare}), `10: mean "lookup"`, `25: mean "shop"`)
}

func TestMisfitsOfAToolThatReadsAndWrites(t *testing.T) {
	c := mustParse(t, `servers:
  db:
    command: x
    tools:
      execute:
        identity: [sql, params.0, databse]
        read_when: {sqll: '^SHOW '}
scenarios:
  - {name: a, fault: hang, match: {tool_name: execute, write: false}}
  - {name: b, fault: hang, match: {tool_name: execute, write: true}}
`)
	offer := &discover.Offer{Tools: []json.RawMessage{[]byte(`{"name":"execute","inputSchema":{"properties":{"sql":{},"params":{},"database":{}}}}`)}}
	expectProblems(t, c.Misfits([]RealServer{{Name: "db", Offer: offer}}), `6: mean "database"`, `7: mean "sql"`)
}
