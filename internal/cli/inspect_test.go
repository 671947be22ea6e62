package cli

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/discover"
	"github.com/toolfault/toolfault/internal/config/check"
)

func TestInspectionOutput(t *testing.T) {
	found := check.NewInspection(&discover.Offer{
		ProtocolVersion: "2025-11-25",
		ServerInfo:      json.RawMessage(`{"name":"shop","version":"1.2"}`),
		Tools: []json.RawMessage{
			json.RawMessage(`{"name":"get_order","description":"<one>\n\u001b[2J","x-limit":9007199254740993}`),
			json.RawMessage(`{"name":"tree","annotations":{"readOnlyHint":true}}`),
			json.RawMessage(`{"name":"get_token"}`),
			json.RawMessage(`{"name":"pay"}`),
		},
		Prompts: []json.RawMessage{json.RawMessage(`{"name":"greet"}`)},
	}, map[string]discover.Override{"get_token": {Write: new(true)}})

	var out strings.Builder
	if err := writeInspection(&out, found, "unused"); err != nil {
		t.Fatal(err)
	}
	if err := writeJSON(&out, found); err != nil {
		t.Fatal(err)
	}
	text := strings.Join(strings.Fields(out.String()), " ")
	for _, want := range []string{
		"shop 1.2, MCP revision 2025-11-25", "get_order read name", "tree read annotation", "get_token write config",
		"pay write default", "PROMPT DESCRIPTION greet", `"<one>\n\u001b[2J", "x-limit": 9007199254740993`, `"get_token": "write"`,
	} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, &out)
		}
	}
	if strings.Contains(text, "\x1b") {
		t.Error("a server's escape sequence reached the terminal")
	}
}
