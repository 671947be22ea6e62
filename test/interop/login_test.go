package interop

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/internal/testkit"
)

func TestLoginConformance(t *testing.T) {
	t.Parallel()
	// The extensions are other grants than the browser's, or other kinds of token.
	extension := regexp.MustCompile(`client-credentials|enterprise|dpop|wif`)
	user := testkit.Build(t, "github.com/toolfault/toolfault/internal/testkit/loginuser") + " " + testkit.Toolfault(t)
	for selection, want := range map[string]int{"--requirements 2026-07-28": 25, "--requirements 2025-11-25": 14, "--suite backcompat": 2} {
		dir := t.TempDir()
		args := append([]string{"client", "--command", user, "--output-dir", dir, "--timeout", fmt.Sprint(testkit.LongPatience.Milliseconds())}, strings.Fields(selection)...)
		// It exits with 1, since the scenarios that are not about logins fail.
		out, _ := batch(t, npmProgram(t, "conformance", args...)).CombinedOutput()
		folders, _ := filepath.Glob(filepath.Join(dir, "auth", "*"))
		folders = slices.DeleteFunc(folders, func(folder string) bool { return extension.MatchString(filepath.Base(folder)) })
		if len(folders) != want {
			t.Fatalf("%s ran %d scenarios, want %d:\n%s", selection, len(folders), want, out[max(0, len(out)-3000):])
		}
		for _, folder := range folders {
			var checks []check
			text, _ := os.ReadFile(filepath.Join(folder, "checks.json"))
			err := json.Unmarshal(text, &checks)
			checks = slices.DeleteFunc(checks, func(c check) bool { return c.Status == "INFO" || c.Status == "SKIPPED" })
			if err != nil || len(checks) == 0 || slices.ContainsFunc(checks, func(c check) bool { return c.Status != "SUCCESS" }) {
				stderr, _ := os.ReadFile(filepath.Join(folder, "stderr.txt"))
				t.Errorf("%s: %s: %s\n%s", selection, filepath.Base(folder), marshal(t, checks), stderr)
			}
		}
	}
}

// A hostedUser has a home of their own, and a server behind oidc-provider.
type hostedUser struct {
	t        *testing.T
	env      []string
	dir, url string
}

func (u hostedUser) command(args ...string) *exec.Cmd {
	cmd := testkit.Command(u.t, args...)
	cmd.Env, cmd.Dir = u.env, u.dir
	return cmd
}

func (u hostedUser) expect(line string, code int, text string) {
	u.t.Helper()
	got := testkit.Run(u.t, u.command(strings.Fields(line)...))
	if got.Code != code || !strings.Contains(got.Stdout+got.Stderr, text) {
		u.t.Fatalf("%s: want exit code %d and %q, got %+v", line, code, text, got)
	}
}

// logIn fills in the provider's two forms, as a browser would.
func (u hostedUser) logIn(args ...string) {
	u.t.Helper()
	var out testkit.Output
	cmd := u.command(append([]string{"login", "--no-browser"}, args...)...)
	cmd.Stdout = &out
	login := testkit.Start(u.t, cmd)
	out.Await(u.t, "\n")
	jar, _ := cookiejar.New(nil)
	browser := &http.Client{Jar: jar}
	page, err := browser.Get(strings.TrimSpace(out.String()))
	for _, form := range []url.Values{{"prompt": {"login"}, "login": {"user-1"}}, {"prompt": {"consent"}}} {
		if err == nil {
			_ = page.Body.Close()
			page, err = browser.PostForm(page.Request.URL.String(), form)
		}
	}
	if err != nil {
		u.t.Fatal(err)
	}
	_ = page.Body.Close()
	if code := login.Wait(); code != 0 || !strings.HasSuffix(out.String(), "Logged in to "+u.url+".\n") {
		u.t.Fatalf("login exited with %d: %s", code, &out)
	}
}

func (u hostedUser) hasExpired(token string) bool {
	request, _ := http.NewRequest(http.MethodPut, u.url, nil)
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		u.t.Fatal(err)
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusUnauthorized
}

func tokenIn(t *testing.T, reply testkit.Received) string {
	t.Helper()
	token, found := strings.CutPrefix(reply.Text("result.content.0.text"), "user-1 ")
	if !found {
		t.Fatalf("whoami gave %s", reply)
	}
	return token
}

func TestALoginOutlastsItsTokens(t *testing.T) {
	t.Parallel()
	peer := exec.Command(node(t), local(t, "peers/oidc.ts"))
	peer.Env = testkit.Env(t)
	hosted := testkit.StartShim(t, peer)
	u := hostedUser{t: t, env: testkit.Env(t), dir: t.TempDir(), url: hosted.URL + "/mcp"}
	for name, content := range map[string]string{
		"toolfault.yaml": "servers: {hosted: {url: " + u.url + "}}",
		".mcp.json":      `{"mcpServers": {"mine": {"type": "http", "url": "` + u.url + `", "oauth": {}}}}`,
	} {
		if err := os.WriteFile(filepath.Join(u.dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	u.expect("inspect", 3, "toolfault login --url "+u.url)
	u.expect("register --json", 0, `"needs_login": true`)
	u.logIn("--server", "mine")
	u.expect("register", 0, "it uses your login")

	clients := []*testkit.Client{testkit.Dial(t, testkit.Legacy, testkit.StartShim(t, u.command("serve", "--listen", "127.0.0.1:0")).URL+"/mcp").Open()}
	for range 3 {
		clients = append(clients, testkit.Stdio(t, testkit.Legacy, u.command("wrap", "--url", u.url)).Open())
	}
	// A token lasts only a second or two, so on a busy machine it can expire on its way.
	whoami := func(c *testkit.Client, id string) string {
		reply := c.Reply(id)
		for tries := 0; reply.Get("result") == "" && tries < 2; tries++ {
			reply = c.Call("whoami", "{}")
		}
		return tokenIn(t, reply)
	}
	tokens := []string{whoami(clients[1], clients[1].Begin("whoami", "{}"))}
	testkit.Eventually(t, "the token's expiry", func() bool { return u.hasExpired(tokens[0]) })
	var ids []string
	for _, c := range clients {
		ids = append(ids, c.Begin("whoami", "{}"))
	}
	for i, c := range clients {
		tokens = append(tokens, whoami(c, ids[i]))
	}
	u.expect("inspect --from .mcp.json", 0, "whoami")
	if log := hosted.Stderr.String(); strings.Contains(log, "refused a grant") || strings.Contains(log, "revoked a login") {
		t.Errorf("a refresh token was used twice:\n%s", log)
	}
	ledgers, _ := filepath.Glob(filepath.Join(u.dir, ".toolfault", "runs", "*", "events.jsonl"))
	if len(ledgers) != len(clients) {
		t.Errorf("the runs are %v", ledgers)
	}
	for _, path := range ledgers {
		text, _ := os.ReadFile(path)
		if !strings.Contains(string(text), "user-1 [REDACTED:") || slices.ContainsFunc(tokens, func(token string) bool { return strings.Contains(string(text), token) }) {
			t.Errorf("want the call without its token in\n%s", text)
		}
	}

	u.expect("logout --server hosted", 0, "deleted and revoked")
	hosted.Stderr.Await(t, "revoked a login")
	if reply := clients[1].Call("whoami", "{}"); reply.Get("error.data.status") != "401" {
		t.Errorf("after logout, a running shim got %s", reply)
	}
	u.expect("logout --url "+u.url, 0, "not logged in")
}
