package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/faults"
)

func runFaultsCommand(args ...string) (string, error) {
	var out strings.Builder
	cmd := newFaultsCommand()
	cmd.SetOut(&out)
	cmd.SetErr(&out)
	cmd.SetArgs(append([]string{}, args...))
	err := cmd.Execute()
	return out.String(), err
}

func TestFaultsCommand(t *testing.T) {
	for args, wants := range map[string][]string{
		"":                     faultNames(),
		"http_502":             {"http_error", "status_code", "400 to 599", "503"},
		"standard-mcp":         {"standard-mcp/timeout", "HTTP 504"},
		"remove_fields --json": {`"tool_runs": true`, `"remove_ratio"`},
	} {
		out, err := runFaultsCommand(strings.Fields(args)...)
		for _, want := range wants {
			if err != nil || !strings.Contains(out, want) {
				t.Errorf("faults %s: error %v, and want %q in\n%s", args, err, want, out)
			}
		}
	}
	if _, err := runFaultsCommand("timout"); err == nil || !strings.Contains(err.Error(), `did you mean "timeout"`) {
		t.Errorf("a mistyped kind gave %v", err)
	}
	out, _ := runFaultsCommand("--json")
	var catalog faultCatalog
	if err := json.Unmarshal([]byte(out), &catalog); err != nil || len(catalog.Kinds) != len(faults.Kinds()) || len(catalog.Presets) != len(faults.Presets()) {
		t.Errorf("--json: error %v in\n%s", err, out)
	}
}

func TestFaultsPageIsCurrent(t *testing.T) {
	const (
		page   = "../../docs/faults.md"
		update = "UPDATE_DOCS=1 go test ./internal/cli -run FaultsPage"
		marker = "<!-- The rest is generated from the table in faults/kinds.go: " + update + " -->\n"
	)
	raw, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	current := strings.ReplaceAll(string(raw), "\r\n", "\n")
	written, _, _ := strings.Cut(current, marker)
	want := written + marker + faultsReference(newFaultCatalog())
	if os.Getenv("UPDATE_DOCS") != "" {
		if err := os.WriteFile(page, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if current != want {
		t.Errorf("docs/faults.md is out of date; run: %s", update)
	}
}

func faultsReference(c faultCatalog) string {
	var page strings.Builder
	page.WriteString("\n## Kinds\n\n`toolfault faults KIND` gives a kind's other names, and all its options with their defaults.\n")
	for _, part := range []struct {
		title    string
		toolRuns bool
	}{{"The tool does not run", false}, {"The tool runs", true}} {
		fmt.Fprintf(&page, "\n### %s\n\n| Kind | The agent sees | It stands for | Example |\n|---|---|---|---|\n", part.title)
		for _, k := range c.Kinds {
			if k.ToolRuns == part.toolRuns {
				fmt.Fprintf(&page, "| `%s` | %s | %s | `%s` |\n", k.Name, k.Summary, k.StandsFor, k.Example)
			}
		}
	}
	page.WriteString("\n## Presets\n\n`toolfault faults PRESET` lists its scenarios and their probabilities.\n\n| Preset | What happens |\n|---|---|\n")
	for _, p := range c.Presets {
		fmt.Fprintf(&page, "| `%s` | %s |\n", p.Name, p.Summary)
	}
	return page.String()
}
