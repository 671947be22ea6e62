//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/testkit"
	"github.com/toolfault/toolfault/internal/testkit/fake"
)

type registeredEntry struct {
	Command string
	Args    []string
	Env     map[string]string
}

// register writes a client's config and registers the shim in it, and returns
// the entries and the user's bare environment.
func register(t *testing.T, servers, scenarios string) (map[string]registeredEntry, []string) {
	t.Helper()
	project := t.TempDir()
	env := []string{"HOME=" + t.TempDir(), "LOGNAME=u", "PATH=/usr/bin:/bin", "SHELL=/bin/sh", "TERM=dumb", "USER=u"}
	for name, text := range map[string]string{".mcp.json": `{"mcpServers":` + servers + `}`, "toolfault.yaml": scenarios} {
		if err := os.WriteFile(filepath.Join(project, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	cmd := testkit.Command(t, "register")
	cmd.Dir, cmd.Env = project, env
	if ran := testkit.Run(t, cmd); ran.Code != 0 {
		t.Fatalf("register: %+v", ran)
	}
	var file struct{ MCPServers map[string]registeredEntry }
	text, _ := os.ReadFile(filepath.Join(project, ".mcp.json"))
	if err := json.Unmarshal(text, &file); err != nil {
		t.Fatal(err)
	}
	return file.MCPServers, env
}

func (e registeredEntry) launch(t *testing.T, bare []string) *testkit.Client {
	t.Helper()
	cmd := exec.Command(e.Command, e.Args...)
	cmd.Dir, cmd.Env = "/", slices.Clone(bare)
	for name, value := range e.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	return testkit.Stdio(t, testkit.Legacy, cmd).Open()
}

func TestRegisteredServersShareARunThatOutlastsRelaunches(t *testing.T) {
	t.Parallel()
	remote := testkit.NewServer(t, fake.HTTP)
	entries, bare := register(t,
		fmt.Sprintf(`{"local":{"command":%q},"remote":{"type":"http","url":%q,"headers":{"X-Api-Key":"fake-0001"}}}`, testkit.FakeServer(t), remote.Args()[1]),
		"scenarios: [{name: second, fault: network_error, schedule: {calls: [2, 4]}}]")
	if args := strings.Join(entries["remote"].Args, " "); strings.Contains(args, "fake-0001") {
		t.Errorf("a secret is among the arguments: %s", args)
	}
	for _, name := range []string{"local", "local", "remote", "remote", "local"} {
		client := entries[name].launch(t, bare)
		client.Call(fake.Read, "{}")
		client.Close()
	}
	equal(t, "the remote server's header", remote.AwaitCall(fake.Read).Header.Get("X-Api-Key"), "fake-0001")

	log := testkit.Command(t, "log", "--json")
	log.Dir, log.Env = "/", bare
	var got []string
	for line := range strings.Lines(testkit.Run(t, log).Stdout) {
		var record struct {
			Server string
			Effect call.Effect
		}
		if err := json.Unmarshal([]byte(line), &record); err != nil {
			t.Fatal(err)
		}
		got = append(got, record.Server+":"+string(record.Effect))
	}
	equal(t, "the run", strings.Join(got, " "), "local:committed local:not_run remote:committed remote:not_run local:committed")
}

func TestEachAgentProcessHasARunOfItsOwn(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	for range 2 {
		agent := exec.Command("sh", "-c", `"$@" </dev/null; "$@" </dev/null; true`, "sh", testkit.Toolfault(t), "wrap", "--share-run", "--", testkit.FakeServer(t))
		agent.Dir, agent.Env = "/", []string{"HOME=" + home}
		testkit.Run(t, agent)
	}
	runs, _ := filepath.Glob(filepath.Join(home, ".local/state/toolfault/runs/*/run.json"))
	equal(t, "the number of runs", len(runs), 2)
}
