package e2e

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/internal/testkit"
	"github.com/toolfault/toolfault/internal/testkit/fake"
)

// An oldProject is a folder that may hold AgentBreak's files.
type oldProject struct {
	t   *testing.T
	dir string
	env []string
}

func newOldProject(t *testing.T, files map[string]string) *oldProject {
	p := &oldProject{t: t, dir: t.TempDir(), env: testkit.Env(t)}
	for name, text := range files {
		path := filepath.Join(p.dir, ".agentbreak", name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return p
}

func (p *oldProject) command(line string) *exec.Cmd {
	cmd := testkit.Command(p.t, strings.Fields(line)...)
	cmd.Dir, cmd.Env = p.dir, p.env
	return cmd
}

func (p *oldProject) expect(line string, code int, parts ...string) {
	p.t.Helper()
	got := testkit.Run(p.t, p.command(line))
	equal(p.t, line+": exit code", got.Code, code)
	contains(p.t, line, got.Stdout+got.Stderr, parts...)
}

// asCurl sends what curl does by default: no session, and Accept: */*. With a body it is a POST.
func (p *oldProject) asCurl(url, body string) (status int, reply string) {
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	request, _ := http.NewRequestWithContext(p.t.Context(), method, url, strings.NewReader(body))
	request.Header = http.Header{"Accept": {"*/*"}, "Content-Type": {"application/json"}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		p.t.Error(err)
		return 0, ""
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(text)
}

func TestTheCIRecipeNeedsNoKey(t *testing.T) {
	t.Parallel()
	for name, files := range map[string]map[string]string{
		"empty folder": nil,
		"AgentBreak project": {
			"application.yaml": "llm:\n  enabled: true\n  mode: mock\nmcp:\n  enabled: false\nserve:\n  port: 5005\nhistory:\n  enabled: true\n",
			"scenarios.yaml":   "version: 1\npreset: standard\nscenarios:\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newOldProject(t, files)
			p.expect("init", 0)
			_, err := os.Stat(filepath.Join(p.dir, "toolfault.yaml"))
			equal(t, "init wrote a config", err == nil, files == nil)
			shim := testkit.StartShim(t, p.command("serve --listen 127.0.0.1:0 --seed 3"))
			var calls sync.WaitGroup
			for i := range 10 {
				calls.Go(func() {
					p.asCurl(shim.URL+"/v1/chat/completions", fmt.Sprintf(`{"model":"gpt-4o","messages":[{"role":"user","content":"Question %d"}]}`, i))
				})
			}
			calls.Wait()
			_, text := p.asCurl(shim.URL+"/_agentbreak/scorecard", "")
			card := gjson.Parse(text)
			equal(t, "requests", card.Get("requests_seen").Int(), 10)
			if score := card.Get("score"); score.Type != gjson.Number || score.Int() >= 100 || card.Get("injected_faults").Int() == 0 {
				t.Errorf("got %s", text)
			}
		})
	}
}

func TestAnAgentBreakProjectIsInspectedAndThenMocked(t *testing.T) {
	t.Parallel()
	p := newOldProject(t, map[string]string{
		"application.yaml": "llm: {enabled: false}\nmcp: {enabled: true, mode: mock, upstream_url: $TOOLS_URL}\nserve: {host: 0.0.0.0, port: 0}\n",
		"history.db":       "theirs",
		"other.yaml": `scenarios:
  - {name: slow, summary: s, target: mcp_tool, match: {route: /mcp}, fault: {kind: timeout, min_ms: 0, max_ms: 0}, schedule: {mode: periodic, every: 9, length: 1}}
  - {name: down, summary: s, target: mcp_tool, fault: {kind: http_error, status_code: 503}, schedule: {mode: periodic, every: 9, length: 1}}
`,
	})
	p.env = append(p.env, "TOOLS_URL="+testkit.NewServer(t, fake.HTTP).Args()[1])
	p.expect("validate --test-connection", 0, "the MCP mock needs", "scenarios.yaml:1: warning")
	p.expect("serve", 2, "toolfault inspect")
	p.expect("inspect --config .agentbreak/application.yaml", 0, "registry.json")
	registry, _ := os.ReadFile(filepath.Join(p.dir, ".agentbreak", "registry.json"))
	equal(t, "the registry's keys", gjson.GetBytes(registry, "@keys|@ugly").Raw, `["version","tools","resources","prompts"]`)
	tool := gjson.GetBytes(registry, "tools.0.name").Raw

	shim := testkit.StartShim(t, p.command("serve -v -l before --scenarios .agentbreak/other.yaml"))
	contains(t, "the address", shim.URL, "127.0.0.1")
	contains(t, "stderr", shim.Stderr.String(), "needs a token")
	_, list := p.asCurl(shim.URL+"/mcp", `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`)
	equal(t, "the first tool", gjson.Get(list, "result.tools.0.name").Raw, tool)
	for _, want := range []int{504, 503, 200} {
		status, reply := p.asCurl(shim.URL+"/mcp", `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":`+tool+`,"arguments":{}}}`)
		equal(t, "the status", status, want)
		equal(t, "a result in "+reply, gjson.Get(reply, "result.content").Exists(), want == 200)
	}
	shim.Stderr.Await(t, "http_error (down)")
	p.expect("history -n 1", 0, "before")
	theirs, _ := os.ReadFile(filepath.Join(p.dir, ".agentbreak", "history.db"))
	equal(t, "history.db", string(theirs), "theirs")
}

func TestValidateTriesTheModelsCredentials(t *testing.T) {
	t.Parallel()
	upstream := testkit.Listen(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/v1/models" || r.Header.Get("Authorization") != "Bearer right" {
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
	p := newOldProject(t, map[string]string{"application.yaml": "llm:\n  mode: proxy\n  upstream_url: " + upstream.URL + "\n  auth: {type: bearer, env: MODEL_KEY}\n"})
	p.env = append(p.env, "MODEL_KEY=wrong")
	p.expect("validate --test-connection", 3, "401")
	p.env = append(p.env, "MODEL_KEY=right")
	p.expect("validate --test-connection", 0, "llm: connected")
}
