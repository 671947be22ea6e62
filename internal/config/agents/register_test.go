package agents

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"
)

func testShim() Shim {
	return Shim{Program: "/opt/bin/toolfault", Flags: []string{"--preset", "mcp-tool-failures"}}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func sample(name string) string {
	return string(must(os.ReadFile(filepath.Join("../../../testdata/agent-configs", name))))
}

func write(t *testing.T, path, content string) string {
	t.Helper()
	if !filepath.IsAbs(path) {
		path = filepath.Join(t.TempDir(), path)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// saved writes a change, and returns the new content.
func saved(t *testing.T, c *Change) string {
	t.Helper()
	write(t, c.Path, string(c.After))
	return string(c.After)
}

func statuses(c *Change) string {
	var all []string
	for _, o := range c.Outcomes {
		all = append(all, string(o.Status[0]))
	}
	return strings.Join(all, "")
}

func anyVariable(name string) (string, bool) { return "/" + strings.ToLower(name), true }

func TestSamplesRoundTrip(t *testing.T) {
	crlf := func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") }
	wide := func(order binary.ByteOrder) func(string) string {
		return func(s string) string {
			return string(must(binary.Append(nil, order, utf16.Encode([]rune("\ufeff"+crlf(s))))))
		}
	}
	forms := map[string]func(string) string{
		"plain": strings.Clone, "CRLF": crlf, "BOM": func(s string) string { return "\ufeff" + s },
		"UTF-16LE": wide(binary.LittleEndian), "UTF-16BE": wide(binary.BigEndian), "no last newline": strings.TrimSpace,
	}
	// A letter for each server: registered or skipped.
	for name, want := range map[string]string{
		"claude-code-project.json": "generic rrr", "claude-code-user.json": "claude-code rrr", "claude-desktop.json": "claude-desktop rrr",
		"codex.toml": "codex rrrs", "gemini.jsonc": "gemini rrrs", "goose.yaml": "goose srrs", "opencode.jsonc": "opencode rrss",
		"vscode.jsonc": "vscode rrs", "windsurf.json": "windsurf rrs", "zed.jsonc": "zed rrrss",
	} {
		for form, convert := range forms {
			t.Run(name+"/"+form, func(t *testing.T) {
				original := convert(sample(name))
				path := write(t, name, original)
				servers := must(Servers(path, anyVariable))
				change := must(Register(path, nil, testShim()))
				if got := change.Client + " " + statuses(change); got != want {
					t.Fatalf("got %s, want %s: %v", got, want, change.Outcomes)
				}
				if diff := must(change.Diff()); strings.Contains(diff, "fake-") || !strings.Contains(diff, "--share-run") {
					t.Errorf("the diff shows a secret, or no change:\n%s", diff)
				}
				once := saved(t, change)
				if form == "CRLF" && strings.Count(once, "\n") != strings.Count(once, "\r\n") {
					t.Errorf("mixed line ends in %q", once)
				}
				if got := must(Servers(path, anyVariable)); !reflect.DeepEqual(got, servers) {
					t.Errorf("the servers were\n%+v\nand now are\n%+v", servers, got)
				}
				if twice := saved(t, must(Register(path, nil, testShim()))); twice != once {
					t.Errorf("registering again gave\n%s", twice)
				}
				if form == "plain" {
					moved := saved(t, must(Register(path, nil, Shim{Program: "/moved/tf", Flags: []string{"--fault", "timeout"}})))
					if strings.Contains(moved, "mcp-tool-failures") || strings.Count(moved, "/moved/tf") != strings.Count(once, "/opt/bin/toolfault") {
						t.Errorf("other flags gave\n%s", moved)
					}
				}
				if got := saved(t, must(Unregister(path, nil))); got != original {
					t.Errorf("unregister gave\n%s", got)
				}
			})
		}
	}
}

func TestShapes(t *testing.T) {
	const ext, list = "extensions:\n  a:\n", `{"mcpServers": {"a": `
	for _, c := range []struct{ file, content, want string }{
		{".cursor/mcp.json", list + `{"command": "npx -y \"two words\""}}}`, `"--", "npx", "-y", "two words"]`},
		{".cursor/mcp.json", list + `{"command": "/no such/server"}}}`, `"--", "/no such/server"]`},
		{".cursor/mcp.json", list + `{"command": "a | b"}}}`, "shell operator"},
		{".cursor/mcp.json", list + `{"command": "toolfault wrap -- b"}}}`, "already runs the shim"},
		{".cursor/mcp.json", list + `{"url": "https://h/mcp", "auth": {"CLIENT_ID": "x"}}}}`, "--server a --client-id x"},
		{".mcp.json", list + `{"type": "http", "url": "https://h/mcp", "oauth": {"callbackPort": 8080}}}}`, "it needs a login: toolfault login --from"},
		{".mcp.json", list + `{"type": "http", "url": "https://h/mcp"}}}`, "if it needs a browser login: toolfault login --from"},
		{"opencode.json", `{"mcp": {"a": {"type": "remote", "url": "https://h", "oauth": {"scope": "read"}}}}`, "it needs a login"},
		{"a.toml", "[mcp_servers.a]\nurl = 'https://h'\nauth = 'oauth'\noauth_resource = 'https://h'\nscopes = ['read']\n", "it needs a login"},
		{"a.toml", "[mcp_servers.a]\nurl = 'https://h'\noauth_resource = 'https://h'\nauth = 'oauth'\noauth = {client_id = 'x'}\n", "--client-id x"},
		{"a.toml", "[mcp_servers.a]\nurl = 'https://h'\nauth = 'chatgpt'\n", "logs in through the agent"},
		{".gemini/settings.json", list + `{"httpUrl": "https://h", "authProviderType": "google_credentials"}}}`, "logs in through the agent"},
		{".gemini/settings.json", `{"mcpServers": {"$a": {"command": "b"}}}`, `"--name", "_a"`},
		{"a.json", list + `{"command": "b", "args": null}}}`, `"--", "b"]`},
		{"a.json", list + `{"command": "b", "args": "c"}}}`, "not a list"},
		{"a.json", list + `{"command": "b", "command": "c"}}}`, "twice"},
		{"a.json", list + `3}}`, "unknown shape"},
		{"a.json", list + `{"url": "https://h", "headers": {}}}}`, "TOOLFAULT_URL"},
		{"a.json", list + `{"url": "https://h", "transport": "sse", "env": {"A": "b"}, "headers": {"K": "v"}}}}`, `"--transport", "sse"`},
		{"a.json", `{"mcpServers":{"a":{"url":"https://h","transport":"sse"}}}`, `"--transport", "sse"`},
		{"a.json", `{"mcpServers":{"a":{"transport":"sse","url":"https://h","headers":{"K":"v"}}}}`, `"--transport", "sse"`},
		{"a.json", `{"mcpServers":{"a":{"url":"https://h", "transport":"sse", "headers":{"K":"v"}}}}`, `"--transport", "sse"`},
		{"a.json", "{\n \"mcpServers\" : {\n  \"a\" : {\n   \"transport\" : \"sse\",\n   \"url\" : \"https://h\"\n  }\n }\n}", `"--transport", "sse"`},
		{"opencode.json", `{"mcp":{"a":{"type":"remote","url":"https://h","oauth":false}}}`, "TOOLFAULT_URL"},
		{"a.json", list + `{"url": "https://h", "headers": {"A-B": "1", "A_B": "2"}}}}`, `"A_B=TOOLFAULT_HEADER_A_B_2"`},
		{"a.json", list + `{"url": "https://h", "env": {"TOOLFAULT_HEADER_K": "0"}, "headers": {"K": "1", "k": "2"}}}}`, `"TOOLFAULT_HEADER_K_3": "2"`},
		{"a.json", list + `{"url": "https://h", "env": {"TOOLFAULT_URL": "x"}}}}`, "}line 1: can't edit"},
		{"a.toml", "[mcp_servers.a]\nurl = 'https://h'\nenv_http_headers = {K = 'V'} # mine\n", "write env_http_headers as one line"},
		{"a.toml", "[mcp_servers.a]\nurl = 'https://h'\n[mcp_servers.a.env_http_headers]\nK = 'V'\n", "write env_http_headers as one line"},
		{"a.toml", "[mcp_servers.a]\nurl = 'https://h'\nenv_http_headers = {Authorization = 'MY_AUTH_TOKEN_2', X-Api-Key = 'api_key'}\n", `"X-Api-Key=api_key"`},
		{"a.json", "{\n \"mcpServers\": {\n  \"a\": {\n   \"url\": \"https://h\",\n   \"headers\": {\n    \"K\": \"v\" // mine\n   }\n  }\n }\n}", `"TOOLFAULT_HEADER_K": "v" // mine`},
		{"settings.json", `{"mcp": {"servers": {"a": {"command": "b"}}}}`, `"--", "b"]`},
		{"claude_desktop_config.json", list + `{"url": "https://h"}}}`, "local servers only"},
		{"a.toml", "[mcp_servers.a]\nurl = 'https://h'\nbearer_token_env_var = 'T' # mine\n[mcp_servers.a.http_headers]\nK = 'v'\n", "[mcp_servers.a.env]"},
		{"a.toml", "[mcp_servers.a]\nurl = 'https://h'\nenv_http_headers = {K = 'V'}\n", `env_vars = ["V"]`},
		{"a.toml", "mcp_servers.a.command = 'b'\n", "mcp_servers.a.args"},
		{"a.yaml", ext + "    cmd: /a,b\n    args: []\n", `"--", "/a,b"]`},
		{"a.yaml", ext + "    uri: https://h\n    envs: {}\n    headers: {}\n", "TOOLFAULT_URL"},
		{"a.yaml", ext + "    uri: https://h\n    envs:\n      V: x\n    headers:\n      K: $V\n      L: w\n", `"K=V"`},
		{"a.yaml", ext + "    uri: https://h\n    headers:\n      K: Token ${V}\n", "mixes text and variables"},
	} {
		path := write(t, c.file, c.content)
		change := must(Register(path, nil, testShim()))
		if got := saved(t, change) + change.Outcomes[0].Detail; !strings.Contains(got, c.want) {
			t.Errorf("%s: want %s in\n%s", c.content, c.want, got)
		}
		if got := saved(t, must(Unregister(path, nil))); got != c.content {
			t.Errorf("%s came back as\n%s", c.content, got)
		}
	}
}

func TestUnregisterKeepsEdits(t *testing.T) {
	// Each edit is made to the registered file, and must show in the original.
	for _, c := range []struct{ file, old, edited, originalOld, originalEdited string }{
		{"windsurf.json", `"/srv/sample/orchard.db"`, `"x.db", "--new"`, "", ""},
		{"windsurf.json", `"mcpServers": {`, `"mcpServers": { "new": {"command": "n"},`, "", ""},
		{"windsurf.json", `"disabledTools"`, `"disabled": true, "disabledTools"`, "", ""},
		{"zed.jsonc", "fake-0007", "rotated", "", ""},
		{"vscode.jsonc", "sample/bin/orchard", "other", "", ""},
		{"goose.yaml", "ledger.example.invalid", "other.invalid", "", ""},
		{"codex.toml", "LEDGER_TOKEN", "OTHER_TOKEN", "", ""},
		{"codex.toml", "YARD_REGION", "ZONE", "", ""},
		{"claude-code-project.json", "\t", "    ", "", ""},
		{"claude-desktop.json", `bare-server"]`, `bare-server", "-v"]`, `bare-server"`, `bare-server", "args": ["-v"]`},
		{
			"windsurf.json", `"env": { "TOOLFAULT_URL"`, `"env": { "MINE": "1", "TOOLFAULT_URL"`,
			`"headers"`, `"env": { "MINE": "1" },` + "\n      " + `"headers"`,
		},
		{
			"goose.yaml", "    headers:\n      Authorization: Bearer ${LEDGER_TOKEN}\n", "",
			"\n      Authorization: Bearer ${LEDGER_TOKEN}", ` {Authorization: "Bearer ${LEDGER_TOKEN}"}`,
		},
	} {
		if c.originalOld == "" {
			c.originalOld, c.originalEdited = c.old, c.edited
		}
		path := write(t, c.file, sample(c.file))
		registered := saved(t, must(Register(path, nil, testShim())))
		if !strings.Contains(registered, c.old) {
			t.Fatalf("no %q in\n%s", c.old, registered)
		}
		write(t, path, strings.ReplaceAll(registered, c.old, c.edited))
		change := must(Unregister(path, nil))
		if want := strings.ReplaceAll(sample(c.file), c.originalOld, c.originalEdited); string(change.After) != want {
			t.Errorf("after the edit %q: %v\n%s", c.edited, change.Outcomes, change.After)
		}
	}
}

func TestHandWrittenShim(t *testing.T) {
	path := write(t, "a.json", `{"mcpServers": {"a": {"command": "toolfault", "args": ["wrap", "--fault=timeout", "--max-message-size", "1MiB", "--", "b", "c"]}}}`)
	want := `["wrap", "--share-run", "--name", "a", "--preset", "mcp-tool-failures", "--max-message-size", "1MiB", "--", "b", "c"]`
	if got := must(Register(path, nil, testShim())).After; !bytes.Contains(got, []byte(want)) {
		t.Errorf("register gave %s", got)
	}
	if got := string(must(Unregister(path, nil)).After); got != `{"mcpServers": {"a": {"command": "b", "args": ["c"]}}}` {
		t.Errorf("unregister gave %s", got)
	}
}

func TestOwnPathIsNeverExpanded(t *testing.T) {
	change := must(Register(write(t, "gemini.jsonc", sample("gemini.jsonc")), nil, Shim{Program: "/a/$b/toolfault"}))
	if !bytes.Equal(change.Before, change.After) || !strings.Contains(change.Outcomes[0].Detail, "for a variable") {
		t.Errorf("got %v", change.Outcomes)
	}
}

func TestDiffHidesSecrets(t *testing.T) {
	path := write(t, ".cursor/mcp.json", `{"mcpServers": {
"a": {"command": "npx b --token hush1 --api-key=hush2", "env": {"PIN": 86753, "A": "hush3"}},
// "Authorization": "Bearer hush4hush4hush4",
"b": {"command": "b", "args": ["--password", "hush5", "postgres://u:hush6@h/db"]},
"c": {"url": "https://h/s/hush7/mcp", "headers": {"K": "${K:-hush8}"}}}}`)
	if diff := must(must(Register(path, nil, testShim())).Diff()); strings.Contains(diff, "hush") || strings.Contains(diff, `"PIN": 8`) || diff == "" {
		t.Errorf("got\n%s", diff)
	}
}

func TestLimitsOnServers(t *testing.T) {
	config := func(servers int) string {
		var entries []string
		for i := range servers {
			entries = append(entries, fmt.Sprintf(`"s%d":{"command":"x"}`, i))
		}
		return write(t, "mcp.json", `{"mcpServers":{`+strings.Join(entries, ",")+`}}`)
	}
	if _, err := Register(config(maxServers+1), []string{"s7"}, testShim()); err == nil || !strings.Contains(err.Error(), "the limit is 1000") {
		t.Errorf("got %v", err)
	}
	path := config(maxEdits + 1)
	if _, err := Register(path, nil, testShim()); err == nil || !strings.Contains(err.Error(), "choose some with --server") {
		t.Errorf("got %v", err)
	}
	if got := statuses(must(Register(path, []string{"s7", "s250"}, testShim()))); got != "rr" {
		t.Errorf("got %s", got)
	}
}
