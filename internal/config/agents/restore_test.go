package agents

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestUnregisterLosesNothingSilently(t *testing.T) {
	for _, c := range []struct{ file, old, edited, want string }{
		{"codex.toml", `"YARD_REGION"]`, `"YARD_REGION", "MINE"]`, "stuck it has gained what Codex refuses beside a URL: MINE in env_vars;"},
		{"codex.toml", `"YARD_REGION"]`, `"YARD_REGION", {name = "MINE"}]`, ": MINE in env_vars;"},
		{"codex.toml", `TOOLFAULT_URL =`, `HTTPS_PROXY = "p", TOOLFAULT_URL =`, ": HTTPS_PROXY in env;"},
		{"claude-code-project.json", `"--url-env"`, `"--header", "A: b", "--url-env"`, "went with the shim: --header}"},
		{"claude-code-project.json", `"TOOLFAULT_URL":`, `"HTTPS_PROXY": "p", "TOOLFAULT_URL":`, `"Bearer ${LEDGER_TOKEN}", "X-Team"`},
	} {
		path := write(t, c.file, sample(c.file))
		write(t, path, strings.Replace(saved(t, must(Register(path, nil, testShim()))), c.old, c.edited, 1))
		change := must(Unregister(path, nil))
		got := fmt.Sprint(change.Outcomes) + string(change.After)
		if !strings.Contains(got, c.want) || c.file == "codex.toml" && !strings.Contains(got, c.edited) {
			t.Errorf("after the edit %s, want %s in\n%s", c.edited, c.want, got)
		}
	}
}

func TestCommandInOneString(t *testing.T) {
	program := filepath.ToSlash(write(t, "server", ""))
	whole := filepath.ToSlash(write(t, program+" two", ""))
	for file, form := range map[string]string{
		".mcp.json":     `{"mcpServers": {"a": {"command": %q}}}`,
		"a.toml":        "[mcp_servers.a]\ncommand = %q\n",
		"opencode.json": `{"mcp": {"a": {"type": "local", "command": [%q]}}}`,
	} {
		for command, want := range map[string][]string{program + " /some/dir": {program, "/some/dir"}, whole: {whole}} {
			content := fmt.Sprintf(form, command)
			path := write(t, file, content)
			for _, state := range []string{"plain", "registered"} {
				if got := must(Servers(path, anyVariable))[0].Command; !slices.Equal(got, want) {
					t.Errorf("%s, %s: got %q, want %q", file, state, got, want)
				}
				if got := saved(t, must(Register(path, nil, testShim()))); !strings.Contains(got, `"--", "`+strings.Join(want, `", "`)+`"]`) {
					t.Errorf("register gave %s", got)
				}
			}
			if got := saved(t, must(Unregister(path, nil))); got != content {
				t.Errorf("%s came back as %s", content, got)
			}
		}
	}
}

func TestUnregisterLeavesAnEntryOfALaterFormat(t *testing.T) {
	const content = `{"mcpServers": {"a": {"command": "toolfault", "args": ["wrap", "--undo", "no-args,v=2", "--", "b"]}}}`
	change := must(Unregister(write(t, "a.json", content), nil))
	if o := change.Outcomes[0]; o.Status != Stuck || !strings.Contains(o.Detail, "upgrade toolfault") || string(change.After) != content {
		t.Errorf("the entry is %s (%s), and became %s", o.Status, o.Detail, change.After)
	}
}
