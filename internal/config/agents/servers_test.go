package agents

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

func TestServersAsLaunched(t *testing.T) {
	for name, wants := range map[string][]string{
		"claude-code-project.json": {"[/orchard_home/bin/orchard --db ./data/orchard.db --price $5 -- --rows=/orchard_rows]", "Transport:sse"},
		"claude-desktop.json":      {"LEFT_AS_TEXT=${NOT_EXPANDED_HERE}"},
		"codex.toml":               {"${STAYS_LITERAL}", "Authorization:[Bearer /ledger_token] X-Region:[/yard_region] X-Team:[north yard]"},
		"gemini.jsonc":             {"[/home/sample/bin/orchard --region /yard_region]", "Unusable:disabled"},
		"goose.yaml":               {"--port 7411 note: #1", "Bearer /ledger_token"},
		"opencode.jsonc":           {"/home/orchard.db", "needs {file:./sample-token.txt}"},
		"vscode.jsonc":             {"[ORCHARD_PORT=7411 REGION=/yard_region]", "needs ${input:ledger-token}"},
		"zed.jsonc":                {"Command:[/opt/sample/bin/tides]"},
	} {
		got := fmt.Sprintf("%+v", must(Servers(filepath.Join("../../../testdata/agent-configs", name), anyVariable)))
		for _, want := range wants {
			if !strings.Contains(got, want) {
				t.Errorf("%s: want %s in\n%s", name, want, got)
			}
		}
	}
}

func TestLocate(t *testing.T) {
	home, project := t.TempDir(), t.TempDir()
	lookupEnv := func(name string) (string, bool) {
		if name == "HOME" || name == "USERPROFILE" {
			return home, true
		}
		return "", false
	}
	check := func(client, dir, wantPath, wantError string) {
		t.Helper()
		if path, err := Locate("", client, dir, lookupEnv); path != wantPath || !strings.Contains(fmt.Sprint(err), wantError) {
			t.Errorf("client %q: got %q and %v, want %q and %q", client, path, err, wantPath, wantError)
		}
	}
	check("", project, "", "found no agent's MCP config")
	check("cursr", project, "", `did you mean "cursor"`)
	check("codex", project, "", filepath.Join(home, ".codex", "config.toml"))

	users := write(t, filepath.Join(home, ".cursor", "mcp.json"), sample("windsurf.json"))
	check("", project, "", users)
	check("", home, "", users)
	check("Cursor", project, users, "nil")

	projects := write(t, filepath.Join(project, ".cursor", "mcp.json"), sample("windsurf.json"))
	write(t, filepath.Join(project, ".zed", "settings.json"), `{"tab_size": 2}`)
	check("", project, projects, "nil")
	check("cursor", project, projects, "nil")
	check("", project, "", write(t, filepath.Join(project, ".mcp.json"), "{"))
}
