package agents

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

func TestOpencodesNestedServersKeepTheirShape(t *testing.T) {
	const local = `{"type": "local", "command": ["npx", "shop"]}`
	for _, c := range []struct{ file, content, want string }{
		{"opencode.json", `{"mcp": {"timeout": 5000, "servers": {"a": ` + local + `}}}`, "a"},
		{"mine.json", `{"mcp": {"timeout": {"startup": 1}, "servers": {"a": ` + local + `, "timeout": ` + local + `}}}`, "a timeout"},
		{"mine.json", `{"mcp": {"old": ` + local + `, "servers": {"a": {"type": "remote", "url": "https://h/mcp"}}}}`, "old a"},
		{"mine.json", `{"mcp": {"servers": ` + local + `}}`, "servers"},
	} {
		change := must(Register(write(t, c.file, c.content), nil, testShim()))
		var registered []string
		for _, o := range change.Outcomes {
			registered = append(registered, o.Name+strings.TrimPrefix(string(o.Status), string(Registered)))
		}
		got := saved(t, change)
		if change.Client != opencode || strings.Join(registered, " ") != c.want || strings.Count(got, `"command": [`) != len(registered) ||
			strings.Contains(got, `"args"`) || strings.Contains(got, `"env"`) || strings.Count(got, `"type": "local"`) != len(registered) {
			t.Errorf("%s: %s has %v in\n%s", c.content, change.Client, change.Outcomes, got)
		}
		if got := saved(t, must(Unregister(change.Path, nil))); got != c.content {
			t.Errorf("%s came back as\n%s", c.content, got)
		}
	}
	settings := write(t, "settings.json", `{"mcp": {"inputs": [], "servers": {"a": {"type": "stdio", "command": "b"}}}}`)
	if got := must(Register(settings, nil, testShim())).Client; got != vscode {
		t.Errorf("VS Code's settings were taken for %s", got)
	}
}

func TestAServerInAnotherEnvironmentIsLeftAlone(t *testing.T) {
	for entry, want := range map[string]Status{
		"command = 'b'\nenvironment_id = 'devbox'":     Skipped,
		"url = 'https://h'\nenvironment_id = 'remote'": Skipped,
		"command = 'b'\nenvironment_id = 'local'":      Registered,
	} {
		change := must(Register(write(t, "config.toml", "[mcp_servers.a]\n"+entry+"\n"), nil, testShim()))
		if got := change.Outcomes[0]; got.Status != want || (string(change.Before) == string(change.After)) != (want == Skipped) {
			t.Errorf("%s: got %+v", entry, got)
		}
	}
}

func TestEachPlaceOfAConfig(t *testing.T) {
	for _, c := range []struct{ client, setting, place, outranked, sample string }{
		{gemini, "GEMINI_CLI_HOME=TOP/g", "g/.gemini/settings.json", "home/.gemini/settings.json", "gemini.jsonc"},
		{goose, "GOOSE_PATH_ROOT=TOP/g", "g/config/config.yaml", "home/.config/goose/config.yaml", "goose.yaml"},
		{goose, "", "home/.config/goose/config.yaml", "", "goose.yaml"},
		{opencode, "OPENCODE_CONFIG=TOP/team.jsonc", "team.jsonc", "home/.config/opencode/opencode.json", "opencode.jsonc"},
		{opencode, "OPENCODE_CONFIG=../team.jsonc", "team.jsonc", "", "opencode.jsonc"},
		{opencode, "OPENCODE_CONFIG_DIR=TOP/o", "o/opencode.jsonc", "home/.config/opencode/opencode.json", "opencode.jsonc"},
		{opencode, "", "home/.opencode/opencode.json", "", "opencode.jsonc"},
		{opencode, "", "home/.config/opencode/opencode.json", "", "opencode.jsonc"},
		{opencode, "", "project/.opencode/opencode.json", "home/.config/opencode/opencode.json", "opencode.jsonc"},
		{windsurf, "", "home/.config/devin/mcp_config.json", "home/.codeium/windsurf/mcp_config.json", "windsurf.json"},
		{windsurf, "", "project/.devin/mcp_config.json", "", "windsurf.json"},
	} {
		root := t.TempDir()
		home, project := filepath.Join(root, "home"), filepath.Join(root, "project")
		env := []string{"HOME=" + home, "USERPROFILE=" + home, "APPDATA=" + filepath.Join(home, ".config"), strings.Replace(c.setting, "TOP", root, 1)}
		lookupEnv := lookupIn(env, func(string) (string, bool) { return "", false })
		want := write(t, filepath.Join(root, c.place), sample(c.sample))
		if c.outranked != "" {
			write(t, filepath.Join(root, c.outranked), sample(c.sample))
		}
		if got, err := Locate("", c.client, project, lookupEnv); got != want || must(read(want)).client.name != c.client {
			t.Errorf("%s with %q: got %q and %v", c.place, c.setting, got, err)
		}
		// A server starts in the project, and never in the folder of a config.
		if servers := fmt.Sprintf("%+v", must(Servers(want, lookupEnv))); strings.Contains(servers, "Dir:"+filepath.Dir(want)) || strings.Contains(servers, "Dir:"+filepath.Join(root, "g")) {
			t.Errorf("%s: got %s", c.place, servers)
		}
	}
}
