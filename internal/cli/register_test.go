package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

// inScratchProject moves to an empty project and home, and returns the samples' folder.
func inScratchProject(t *testing.T) string {
	t.Helper()
	samples, err := filepath.Abs("../../testdata/agent-configs")
	if err != nil {
		t.Fatal(err)
	}
	home := t.TempDir()
	for _, name := range []string{"HOME", "USERPROFILE", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "APPDATA", "LOCALAPPDATA", "CODEX_HOME", "CLAUDE_CONFIG_DIR"} {
		t.Setenv(name, home)
	}
	t.Chdir(t.TempDir())
	return samples
}

func runOnConfig(cmd *cobra.Command, args ...string) (string, error) {
	var out strings.Builder
	cmd.SetOut(&out)
	cmd.SetErr(new(strings.Builder))
	cmd.SetArgs(append([]string{}, args...))
	cmd.SilenceUsage = true
	err := cmd.Execute()
	return out.String(), err
}

func saveConfig(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func configText(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestRegisterKeepsFileModeAndLink(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("modes and links differ on Windows")
	}
	samples, _ := filepath.Glob(filepath.Join(inScratchProject(t), "[a-z]*"))
	if len(samples) == 0 {
		t.Fatal("no samples")
	}
	for _, sample := range samples {
		original, name := configText(t, sample), filepath.Base(sample)
		target := filepath.Join(t.TempDir(), name)
		saveConfig(t, target, original)
		if os.Chmod(target, 0o640) != nil || os.Symlink(target, name) != nil {
			t.Fatal("can't make the link")
		}
		var reports [3]registerReport
		for i, extra := range []string{"--dry-run", "--json", "--json"} {
			out, err := runOnConfig(newRegisterCommand(), name, "--fault", "timeout", "--json", extra)
			if err != nil || json.Unmarshal([]byte(out), &reports[i]) != nil {
				t.Fatalf("%s: %v\n%s", name, err, out)
			}
		}
		dry, first, second := reports[0], reports[1], reports[2]
		files, _ := os.ReadDir(filepath.Dir(target))
		if dry.Diff == "" || !first.Changed || second.Changed || len(files) != 2 || configText(t, first.Backup) != original {
			t.Errorf("%s: got %+v and the files %v", name, reports, files)
		}
		if out, err := runOnConfig(newUnregisterCommand(), name); err != nil || configText(t, target) != original {
			t.Errorf("%s: unregister: %v\n%s", name, err, out)
		}
		link, _ := os.Readlink(name)
		if info, err := os.Stat(target); err != nil || info.Mode().Perm() != 0o640 || link != target {
			t.Errorf("%s: the mode or the link is lost", name)
		}
	}
}

func TestRegisterInProject(t *testing.T) {
	inScratchProject(t)
	const content = `{"mcpServers": {"travel": {"command": "a"}, "other": {"command": "b"}}}`
	for _, c := range []struct{ content, args, want string }{
		{content, "--preset mcp-tool-failure", "did you mean"},
		{content, "--fault timout", "did you mean"},
		{content, "--server travl", `did you mean "travel"`},
		{content, "--config missing.yaml", "missing.yaml"},
		{content, "cursor", "use --client cursor"},
		{"{\n\"mcpServers\": {\n\"a\" 1}}", "", ".mcp.json:3"},
		{`{"mcpServers": {"a": {"command": "a", "disabled": true}}}`, "", "no server"},
	} {
		saveConfig(t, ".mcp.json", c.content)
		_, err := runOnConfig(newRegisterCommand(), strings.Fields(c.args)...)
		if err == nil || !strings.Contains(err.Error(), c.want) || configText(t, ".mcp.json") != c.content {
			t.Errorf("register %s: got %v, want %s and no change", c.args, err, c.want)
		}
	}

	saveConfig(t, ".mcp.json", content)
	saveConfig(t, "toolfault.yaml", "version: 1\n")
	out, err := runOnConfig(newRegisterCommand(), "--server", "travel", "--run-dir", "run", "--seed", "0")
	if err != nil || !strings.Contains(out, "Restart Claude Code") || !strings.Contains(out, "--server travel\n") {
		t.Errorf("got %v\n%s", err, out)
	}
	dir, _ := os.Getwd()
	flags, _ := json.Marshal([]string{"--config", filepath.Join(dir, "toolfault.yaml"), "--seed", "0", "--run-dir", filepath.Join(dir, "run")})
	want := strings.ReplaceAll(strings.Trim(string(flags), "[]"), `","`, `", "`)
	if got := configText(t, ".mcp.json"); !strings.Contains(got, want) || !strings.Contains(got, `"other": {"command": "b"}`) {
		t.Errorf("want %s in %s", want, got)
	}
}

func TestSeveralClientConfigs(t *testing.T) {
	inScratchProject(t)
	const content = `{"mcpServers": {"travel": {"command": "a"}}}`
	cursor := filepath.Join(".cursor", "mcp.json")
	if err := os.Mkdir(".cursor", 0o700); err != nil {
		t.Fatal(err)
	}
	saveConfig(t, ".mcp.json", content)
	saveConfig(t, cursor, content)
	saveConfig(t, "opencode.json", `{"mcp": {"travel": {"type": "local", "command": ["a"]}}}`)
	expectRun(t, "init -o -", 0, "\n  --from ", "# claude-code", "# cursor")
	expectRun(t, "unregister", 2, "the shim in no config")

	saveConfig(t, "toolfault.yaml", "scenarios:\n  - {name: slow, fault: {kind: timeout}}\n")
	expectRun(t, "register .mcp.json --preset mcp-tool-failures", 0, "include 1 scenario from ", "toolfault.yaml")
	expectRun(t, "register --client cursor", 0)
	if _, err := runOnConfig(newUnregisterCommand()); err == nil || !strings.Contains(err.Error(), cursor) || strings.Contains(err.Error(), "opencode") {
		t.Errorf("want just the two that have the shim, got %v", err)
	}
	expectRun(t, "unregister .mcp.json", 0)
	expectRun(t, "unregister", 0, cursor)
	if got := configText(t, cursor); got != content {
		t.Errorf("not restored: %s", got)
	}
}

func TestUnknownServerPointsToAgentConfig(t *testing.T) {
	inScratchProject(t)
	saveConfig(t, "toolfault.yaml", "servers:\n  other:\n    command: [b]\n")
	saveConfig(t, ".mcp.json", `{"mcpServers": {"fs": {"command": "b"}}}`)
	for server, want := range map[string]string{"fs": "add --from .mcp.json", "none": "add --from FILE"} {
		if _, err := runOnConfig(newInspectCommand(), "--server", server); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("--server %s: got %v, want %s", server, err, want)
		}
	}
}
