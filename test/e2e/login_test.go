//go:build unix

package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/toolfault/toolfault/internal/testkit"
	"github.com/toolfault/toolfault/internal/testkit/fake"
)

// hostedServer is its own issuer. Its tokens are walnut-tree-1, walnut-tree-2 and so on, and it takes the one that accepted names.
func hostedServer(t *testing.T, accepted *atomic.Int32) *testkit.Server {
	var issued atomic.Int32
	server := testkit.NewServer(t, fake.HTTP)
	origin := strings.TrimSuffix(server.URL, "/mcp")
	server.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		w.Header().Set("Content-Type", "application/json")
		switch r.URL.Path {
		case "/.well-known/oauth-protected-resource/mcp":
			fmt.Fprintf(w, `{"resource":"%s/","authorization_servers":[%[1]q]}`, origin)
		case "/register":
			w.WriteHeader(http.StatusCreated)
			fmt.Fprint(w, `{"client_id":"app","token_endpoint_auth_method":"none"}`)
		case "/token":
			equal(t, "the resource", r.FormValue("resource"), origin+"/")
			fmt.Fprintf(w, `{"access_token":"walnut-tree-%d","refresh_token":"walnut-root"}`, issued.Add(1))
		case "/mcp":
			if r.Header.Get("Authorization") == fmt.Sprint("Bearer walnut-tree-", accepted.Load()) {
				return false
			}
			w.WriteHeader(http.StatusUnauthorized)
		default:
			w.WriteHeader(http.StatusNotFound)
		}
		return true
	})
	return server
}

func TestALoginServesTrialsAndReachesNoRun(t *testing.T) {
	t.Parallel()
	var accepted atomic.Int32
	server, dir, env := hostedServer(t, &accepted), t.TempDir(), testkit.Env(t)
	logins, opened := filepath.Join(t.TempDir(), "logins"), filepath.Join(t.TempDir(), "opened")
	agent := testkit.Build(t, "github.com/toolfault/toolfault/internal/testkit/trialagent")
	for name, content := range map[string]string{
		"browser": "#!/bin/sh\necho \"$1\" > " + opened,
		"toolfault.yaml": fmt.Sprintf("servers: {shop: {url: %q}}\nagent: {command: [%q, -suffix, ' walnut-tree-2'], env: {HOME: %q, TOOLFAULT_LOGIN_DIR: ''}}\n"+
			"tasks: [{name: buy, prompt: Buy tea}]\nscenarios: [{name: slow, fault: {kind: latency, min_ms: 1, max_ms: 1}}]", server.URL, agent, t.TempDir()),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	env = append(env, "BROWSER="+filepath.Join(dir, "browser"), "TOOLFAULT_LOGIN_DIR="+logins)
	command := func(line string) *exec.Cmd {
		cmd := testkit.Command(t, strings.Fields(line)...)
		cmd.Dir, cmd.Env = dir, env
		return cmd
	}
	logIn := func(answer string) *testkit.Process {
		_ = os.Remove(opened)
		login := testkit.Start(t, command("login --server shop"))
		testkit.Eventually(t, "the browser", func() bool { return strings.HasSuffix(textOf(opened), "\n") })
		link, _ := url.Parse(strings.TrimSpace(textOf(opened)))
		for _, visit := range []struct {
			query  string
			status int
		}{{"code=c&state=stale", http.StatusBadRequest}, {answer + "&state=" + link.Query().Get("state"), http.StatusOK}} {
			response, err := http.Get(link.Query().Get("redirect_uri") + "?" + visit.query)
			if err != nil {
				t.Fatal(err)
			}
			_ = response.Body.Close()
			equal(t, visit.query, response.StatusCode, visit.status)
		}
		return login
	}
	equal(t, "login's exit code", logIn("code=c").Wait(), 0)
	denied := logIn("error=access_denied")
	equal(t, "a denied login's exit code", denied.Wait(), 3)
	contains(t, "its error", denied.Stderr.String(), "access_denied")

	accepted.Store(2) // so the first shim has to refresh
	run := testkit.Run(t, command("run --trials 1"))
	equal(t, "the writes, after "+run.Stdout+run.Stderr, len(server.Writes()), 2)
	equal(t, "a token in the runs", strings.Contains(stored(t, filepath.Join(dir, ".toolfault")), "walnut"), false)
	files, _ := filepath.Glob(filepath.Join(logins, "*"))
	for _, path := range append(files, logins) {
		info, err := os.Stat(path)
		equal(t, "whether "+path+" is private", err == nil && info.Mode()&0o077 == 0, true)
	}

	contains(t, "logout", testkit.Run(t, command("logout --server shop")).Stdout, "did not revoke")
	equal(t, "a token after logout", strings.Contains(stored(t, logins), "walnut"), false)
	open := testkit.NewServer(t, fake.HTTP).URL
	for line, want := range map[string]string{
		"login":                            "2 which server?",
		"login " + open:                    "2 goes after --url",
		"login --server shap":              `2 did you mean "shop"`,
		"login --server shop --port 70000": "2 --port is 70000",
		"login --server shop --timeout 100ms --no-browser": "3 raise --timeout",
		"login --url " + open:                              "0 needs no login",
		"login --url " + testkit.DeadURL(t):                "3 cannot reach",
	} {
		got := testkit.Run(t, command(line))
		contains(t, line, fmt.Sprint("exit ", got.Code, " ", got.Stdout, got.Stderr), "exit "+want[:1], want[2:])
	}
}
