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
	page.WriteString("\n## Presets\n\nEach entry is a `random` scenario. They are tried in order, so a later one fires only on calls that the earlier ones spared.\n\n")
	page.WriteString("| Preset | Scenarios and their probabilities |\n|---|---|\n")
	for _, p := range c.Presets {
		var entries []string
		for _, s := range p.Scenarios {
			entries = append(entries, fmt.Sprintf("%s (%v)", s.Summary, s.Probability))
		}
		fmt.Fprintf(&page, "| `%s` | %s |\n", p.Name, strings.Join(entries, "; "))
	}
	page.WriteString("\n## Kinds\n\n| Kind | Tool runs | The agent sees |\n|---|---|---|\n")
	for _, k := range c.Kinds {
		fmt.Fprintf(&page, "| [`%s`](#%[1]s) | %s | %s |\n", k.Name, yesOrNo(k.ToolRuns), k.Summary)
	}
	for _, k := range c.Kinds {
		runs := map[bool]string{true: "runs", false: "does not run"}[k.ToolRuns]
		fmt.Fprintf(&page, "\n### %s\n\nThe tool %s, and the agent sees %s. It stands for %s.\n", k.Name, runs, k.Summary, k.StandsFor)
		if k.ChangesState {
			page.WriteString("**It changes what a real server stores.**\n")
		}
		if len(k.Aliases) > 0 {
			fmt.Fprintf(&page, "Also called %s.\n", k.aliases("`%s`"))
		}
		fmt.Fprintf(&page, "\n```yaml\nfault: %s\n```\n", k.Example)
		if len(k.Options) > 0 {
			page.WriteString("\n| Option | Values | Default | Meaning |\n|---|---|---|---|\n")
		}
		for _, o := range k.Options {
			fmt.Fprintf(&page, "| `%s` | %s | %s | %s |\n", strings.Join(optionNames(o), "`, `"), optionValues(o), optionDefault(o), o.Summary)
		}
	}
	return page.String()
}
