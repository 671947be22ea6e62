package agents

import (
	"fmt"
	"strings"
	"testing"
)

func TestNoSecretMovesIntoArguments(t *testing.T) {
	// The second entry changes, so the first is in the diff as context.
	const remote, next = "[mcp_servers.a]\nurl = 'https://h'\n", "\n[mcp_servers.b]\ncommand = 'b'\n"
	token := "ghp_hush" + strings.Repeat("aB3x", 8)
	for _, c := range []struct{ file, content, want string }{
		{"a.toml", remote + `env_http_headers = {"Authorization" = "Bearer hush"}` + next, `"Authorization" in env_http_headers`},
		{"a.toml", remote + `env_http_headers = {X-Team = "hush-1"}` + next, `"X-Team" in env_http_headers`},
		{"a.toml", remote + `bearer_token_env_var = "` + token + `"` + next, "bearer_token_env_var is not"},
		{"a.toml", remote + `bearer_token_env_var = "sk-hush"` + next, "bearer_token_env_var is not"},
		{"a.toml", remote + `bearer_token_env_var = "hush0123456789abcdef0123"` + next, "bearer_token_env_var is not"},
		{"opencode.json", `{"mcp": {"a": {"type": "remote", "url": "https://h", "oauth": {"enabled": false, "clientSecret": "hush"}}}}`, `out of "oauth"`},
	} {
		path := write(t, c.file, c.content)
		change := must(Register(path, nil, testShim()))
		if got := change.Outcomes[0]; got.Status != Skipped || !strings.Contains(got.Detail, c.want) {
			t.Errorf("%s: got %v", c.content, got)
		}
		if shown := fmt.Sprint(change.Outcomes, must(change.Diff()), must(Servers(path, anyVariable))); strings.Contains(shown, "hush") {
			t.Errorf("the secret shows in\n%s", shown)
		}
	}
}
