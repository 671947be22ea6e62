package cli

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/proxy/servers"
)

// project makes a scratch folder the working directory and the home, and returns the
// addresses of a server and of one that is down.
func project(t *testing.T) (up, down string) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"HOME", "USERPROFILE", "APPDATA", "XDG_CONFIG_HOME"} {
		t.Setenv(name, t.TempDir())
	}
	shop := server.NewMCPServer("shop", "1")
	shop.AddTool(mcp.NewTool("create_order"), nil)
	shop.AddTool(mcp.NewTool("list_orders", mcp.WithReadOnlyHintAnnotation(true)), nil)
	live := httptest.NewServer(server.NewStreamableHTTPServer(shop))
	t.Cleanup(live.Close)
	broken := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(broken.Close)
	return live.URL, broken.URL
}

func save(t *testing.T, path, format string, args ...any) {
	t.Helper()
	if err := os.WriteFile(path, fmt.Appendf(nil, format, args...), 0o600); err != nil {
		t.Fatal(err)
	}
}

// expectRun returns stdout, and looks for each wanted text in both streams.
func expectRun(t *testing.T, line string, code int, want ...string) string {
	t.Helper()
	var out, both strings.Builder
	root := newRoot()
	root.SetArgs(strings.Fields(line))
	root.SetOut(io.MultiWriter(&out, &both))
	root.SetErr(&both)
	if got := execute(t.Context(), root); got != code {
		t.Errorf("%s: exit %d, want %d:\n%s", line, got, code, &both)
	}
	for _, text := range want {
		if !strings.Contains(both.String(), text) {
			t.Errorf("%s: no %q in:\n%s", line, text, &both)
		}
	}
	return out.String()
}

func TestInitFromTheProjectsConfig(t *testing.T) {
	up, down := project(t)
	t.Setenv("SHOP_KEY", "hush-1")
	save(t, ".mcp.json", `{"mcpServers":{"down":{"type":"http","url":%q},
		"shop":{"type":"http","url":%q,"headers":{"X-Key":"${SHOP_KEY}","Authorization":"Bearer hush-2"}}}}`, down, up)
	expectRun(t, "init", 0, "left out down", "1 server and 3 scenarios", "SHOP_TOKEN")
	written, _ := os.ReadFile(defaultConfig)
	if text := string(written); strings.Contains(text, "hush") || !strings.Contains(text, "${SHOP_KEY}") || !strings.Contains(text, "read_back: list_orders") {
		t.Errorf("got:\n%s", text)
	}
	expectRun(t, "init --url "+up, 2, "already exists")
	if again := expectRun(t, "init .mcp.json --server shop -o -", 0); again != string(written) {
		t.Errorf("got:\n%s", again)
	}
	expectRun(t, "validate", 0, "warning", "SHOP_TOKEN")
	expectRun(t, "validate --test-connection", 2, "SHOP_TOKEN")
	expectRun(t, "validate --test-connection --server shop", 2, "SHOP_TOKEN")
	t.Setenv("SHOP_TOKEN", "hush-2")
	expectRun(t, "validate --test-connection", 0, "shop: connected, 2 tools")
}

func TestTheStartersModelScenariosAreNotCalledMistyped(t *testing.T) {
	project(t)
	expectRun(t, "init", 0)
	var stderr strings.Builder
	cfg, err := config.Load("")
	if err != nil {
		t.Fatal(err)
	}
	cmd, flags := &cobra.Command{}, shimFlags{}
	cmd.SetErr(&stderr)
	opened, err := flags.open(cmd, cfg, servers.Setup{})
	if err != nil {
		t.Fatal(err)
	}
	server := call.StageFunc(func(context.Context, *call.Call) call.Reply { return call.Reply{} })
	opened.Faults.Stage(server).RoundTrip(t.Context(), &call.Call{Method: "ping"})
	opened.close()
	if text := stderr.String(); !strings.Contains(text, "lost-reply") || strings.Contains(text, "standard/") {
		t.Errorf("got:\n%s", text)
	}
}

func TestInitWithoutAServer(t *testing.T) {
	up, down := project(t)
	expectRun(t, "init --url "+down, 3, "nothing was written")
	expectRun(t, "validate", 2, "toolfault init")
	expectRun(t, "init", 0, "0 servers and 8 scenarios")
	expectRun(t, "validate --test-connection", 2, "--from")
	expectRun(t, "validate --test-connection --url "+up, 0, "is valid")
}

func TestValidateAccusesOnlyWhatItKnows(t *testing.T) {
	up, down := project(t)
	save(t, "a.yaml", "seed: x\nscenarios:\n- {name: a, fault: timout}\n")
	if out := expectRun(t, "validate a.yaml --json", 2); gjson.Get(out, "problems.#.line").Raw != "[1,3]" {
		t.Errorf("got %s", out)
	}
	const file = "servers:\n  shop: {url: %q}\n  other: {url: %q}\nscenarios:\n- {name: a, fault: hang, match: {tool_name: list_ordrs}}\n"
	save(t, "a.yaml", file, up, up)
	expectRun(t, "validate a.yaml", 0)
	expectRun(t, "validate a.yaml --test-connection", 2, "a.yaml:5:", `did you mean "list_orders"`)
	expectRun(t, "validate a.yaml --test-connection --server shop", 0, "unchecked")
	save(t, "a.yaml", file, up, down)
	expectRun(t, "validate --config a.yaml --test-connection", 3, "no answer from other")
}

func TestInspectAnAgentsConfig(t *testing.T) {
	up, down := project(t)
	save(t, "agent.conf", `{"mcpServers":{"down":{"type":"http","url":%q},"a":{"type":"http","url":%[2]q},"b":{"type":"http","url":%[2]q}}}`, down, up)
	for _, source := range []string{"agent.conf", "--from agent.conf", "--config agent.conf"} {
		out := expectRun(t, "inspect "+source+" --json", 3, "inspect down")
		if gjson.Get(out, "[tools.#,servers.a.tools.#,servers.b.access.create_order]").Raw != `[4,2,"write"]` || !gjson.Get(out, "servers.down.error").Exists() {
			t.Errorf("got %s", out)
		}
	}
	expectRun(t, "inspect agent.conf", 3, "== a ==", "== b ==", "create_order")
	expectRun(t, "inspect agent.conf --server a", 0, "create_order")
	expectRun(t, "inspect agent.conf --server dwon", 2, `did you mean "down"`)
	expectRun(t, "validate agent.conf", 2, "--from agent.conf")
}
