package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/testkit"
	"github.com/toolfault/toolfault/internal/testkit/fake"
)

func TestTheLedgerAgreesWithTheServerAndTheClient(t *testing.T) {
	testkit.AllRoutes().Run(t, func(t *testing.T, route testkit.Route) {
		// The server is a program of its own here, and only its journal says what it did.
		journal := filepath.Join(t.TempDir(), "journal")
		server := []string{testkit.FakeServer(t), "-journal", journal, "-transport", string(route.Upstream)}
		upstream := append([]string{"--"}, server...)
		if route.Upstream != fake.Stdio {
			cmd := exec.Command(server[0], server[1:]...)
			cmd.Env = testkit.Env(t)
			upstream = []string{"--url", testkit.StartShim(t, cmd).URL + "/mcp"}
		}
		config := testkit.Config(t, "scenarios:\n  - {name: lost, fault: {kind: timeout_after_commit}, schedule: {mode: random, probability: 0.3}}")
		rig := route.Launch(t, append([]string{"--config", config, "--preset", "mcp-tool-failures", "--seed", "7"}, upstream...)...)
		rig.Client.Open()
		replies := make([]testkit.Received, 40)
		for n := range replies {
			replies[n] = rig.Client.Call(fake.Write, fmt.Sprintf(`{"n":%d}`, n))
		}

		writes, err := os.ReadFile(journal)
		records := testkit.Log(t, rig.RunDir)
		if err != nil || len(records) != len(replies) {
			t.Fatalf("%d records for %d calls; reading the journal: %v", len(records), len(replies), err)
		}
		outcomes := map[string]bool{}
		for n, record := range records {
			want, times := call.NotRun, strings.Count(string(writes), fmt.Sprintf(`{"n":%d}`, n))
			if times > 0 {
				want = call.Committed
			}
			equal(t, "the effect", record.Effect, want)
			equal(t, "the presence of a truth", record.Truth != nil, times == 1)
			equal(t, "success", replies[n].Get("result.structuredContent") != "", len(record.Faults) == 0)
			if record.Shown == nil {
				t.Fatalf("call %d was answered, but nothing is recorded as shown", n)
			}
			equal(t, "what was shown", string(record.Shown.Result)+string(record.Shown.Error), replies[n].Get("result")+replies[n].Get("error"))
			if seen := strings.ToLower(fmt.Sprint(replies[n].Raw, replies[n].Header)); strings.Contains(seen, "fault") || strings.Contains(seen, "inject") {
				t.Errorf("the agent can tell: %s", seen)
			}
			outcomes[fmt.Sprint(record.Effect, len(record.Faults))] = true
		}
		equal(t, "the sorts of outcome: clean, refused and lost", len(outcomes), 3)
	})
}

func TestACallIsInTheLedgerBeforeTheServerHasIt(t *testing.T) {
	testkit.AllRoutes().Run(t, func(t *testing.T, route testkit.Route) {
		rig := route.Start(t)
		id := rig.Client.Begin(held, longRef)
		request := rig.Server.AwaitCall(held)
		equal(t, "the arguments", string(rig.Expect(call.Unknown)[0].Arguments), longRef)
		request.Refuse(-32603, "Database timed out")
		rig.Client.Reply(id)
		contains(t, "the truth", rig.Expect(call.Unknown)[0].Truth.String(), "Database timed out")
	})
}

// pattern makes calls through each client in turn, and marks those that failed.
func pattern(calls int, clients ...*testkit.Client) string {
	marks := []byte(strings.Repeat(".", calls))
	for n := range marks {
		if clients[n%len(clients)].Call(fake.Write, "{}").Get("result.structuredContent") == "" {
			marks[n] = 'x'
		}
	}
	return string(marks)
}

func TestProcessesThatShareARunShareItsSeedAndCounts(t *testing.T) {
	t.Parallel()
	config := testkit.Config(t, "scenarios:\n  - {name: coin, fault: {kind: network_error}, schedule: {mode: random, probability: 0.5}}")
	start := func(front fake.Transport, runDir string, flags ...string) *testkit.Rig {
		route := testkit.Route{Front: front, Upstream: fake.Stdio, Era: testkit.Legacy}
		return route.Start(t, append(flags, "--config", config, "--name", "shop", "--run-dir", runDir)...)
	}
	alone := pattern(48, start(fake.Stdio, t.TempDir(), "--seed", "11").Client)
	if other := pattern(48, start(fake.Stdio, t.TempDir(), "--seed", "12").Client); other == alone {
		t.Fatalf("two seeds both give %s", alone)
	}

	runDir := t.TempDir()
	first, second := start(fake.Stdio, runDir, "--seed", "11"), start(fake.HTTP, runDir)
	shared := pattern(24, first.Client, second.Client)
	first.Client.Close()
	_ = second.Shim.Kill()
	for range 3 {
		restarted := start(fake.Stdio, runDir)
		shared += pattern(8, restarted.Client)
		restarted.Client.Close()
	}
	equal(t, "the pattern", shared, alone)

	records := testkit.Log(t, runDir)
	if len(records) != len(alone) {
		t.Fatalf("the ledger has %d records, want %d", len(records), len(alone))
	}
	for n, record := range records {
		equal(t, "seq", record.Seq, n+1)
		equal(t, "not_run", record.Effect == call.NotRun, alone[n] == 'x')
	}
}

func TestProcessesRacingInOneRunCountEachCallOnce(t *testing.T) {
	t.Parallel()
	config := testkit.Config(t, "scenarios:\n  - {name: third, fault: {kind: network_error}, schedule: {mode: periodic, every: 3, length: 1}}")
	route, runDir := testkit.Route{Front: fake.Stdio, Upstream: fake.Stdio, Era: testkit.Stateless}, filepath.Join(t.TempDir(), "run")
	server := testkit.NewServer(t, fake.Stdio)
	var clients []*testkit.Client
	for range 3 {
		clients = append(clients, route.Before(t, server, "--config", config, "--run-dir", runDir).Client)
	}
	for n := range 90 {
		clients[n%3].Begin(fake.Write, "{}")
	}
	for _, client := range clients {
		equal(t, "the exit code", client.Close(), 0)
		equal(t, "the number of replies", len(client.Unread()), 30)
	}
	equal(t, "the number of writes", len(server.Writes()), 60)
	records := testkit.Log(t, runDir)
	equal(t, "the number of records", len(records), 90)
	for n, record := range records {
		equal(t, "seq", record.Seq, n+1)
	}
}

// stored returns the content of every file in a run.
func stored(t *testing.T, runDir string) string {
	t.Helper()
	var all []byte
	err := filepath.WalkDir(runDir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		all = append(all, content...)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return string(all)
}

func TestSecretsAreOnTheWireButNotOnDisk(t *testing.T) {
	testkit.AllRoutes().Run(t, func(t *testing.T, route testkit.Route) {
		key, password, credential := "ghp_"+strings.Repeat("aB3dE6", 6), "plum-kettle", "walnut-ladder"
		payload := `{"ref":"QX7P2M","note":"use ` + key + `","password":"` + password + `"}`
		server := testkit.NewServer(t, route.Upstream)
		flags := []string{testkit.Scenario(t, fake.Write, "{kind: truncate_fields, max_length: 3}")}
		if route.Upstream == fake.Stdio {
			server.Command = append(server.Command, "--", "--api-key", credential, key)
		} else {
			server.URL += "?api_key=" + credential
			flags = append(flags, "--header", "Authorization: Bearer "+credential)
		}
		rig := route.Before(t, server, flags...)
		returned(t, rig.Client.Open().Call(fake.Read, payload), payload)
		rig.Client.Call(fake.Write, payload)
		equal(t, "the server's writes", strings.Join(server.Writes(), " "), payload)

		records := rig.Expect(call.Committed, call.Committed)
		contains(t, "the recorded arguments", string(records[0].Arguments), "[REDACTED:", "QX7P2M")
		equal(t, "equal secrets, redacted", string(records[1].Arguments), string(records[0].Arguments))
		disk := stored(t, rig.RunDir)
		for _, secret := range []string{key, password, credential} {
			if before, _, found := strings.Cut(disk, secret); found {
				t.Errorf("%s is on disk, after %s", secret, before[max(0, len(before)-120):])
			}
		}
	})
}
