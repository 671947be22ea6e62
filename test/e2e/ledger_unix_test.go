//go:build unix

package e2e

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/testkit"
	"github.com/toolfault/toolfault/internal/testkit/fake"
)

func TestEveryWriteIsInTheLedgerAfterTheShimIsKilled(t *testing.T) {
	testkit.AllRoutes().Run(t, func(t *testing.T, route testkit.Route) {
		rig := route.Start(t)
		rig.Client.Begin(held, `{"n":0}`)
		rig.Server.AwaitCall(held)
		// A window of calls stays in flight, so that the kill finds them at every stage.
		const window, total = 16, 60
		var ids []string
		for n := 1; n <= total; n++ {
			ids = append(ids, rig.Client.Begin(fake.Write, fmt.Sprintf(`{"n":%d}`, n)))
			if n > window {
				rig.Client.Reply(ids[n-window-1])
			}
		}
		if err := rig.Shim.Kill(); err != nil {
			t.Fatal(err)
		}
		rig.Shim.Wait()

		effects := map[string]call.Effect{}
		for _, record := range testkit.Log(t, rig.RunDir) {
			effects[string(record.Arguments)] = record.Effect
		}
		equal(t, "the unanswered call", effects[`{"n":0}`], call.Unknown)
		for n := 1; n <= total-window; n++ {
			equal(t, "an answered call", effects[fmt.Sprintf(`{"n":%d}`, n)], call.Committed)
		}
		writes := rig.Server.Writes()
		for _, write := range writes {
			if effect := effects[write]; effect != call.Committed && effect != call.Unknown {
				t.Errorf("the server performed %s, but the ledger says %q", write, effect)
			}
		}
		for arguments, effect := range effects {
			if effect == call.Committed && !slices.Contains(writes, arguments) {
				t.Errorf("the ledger says that %s committed, but the server did not perform it", arguments)
			}
		}
	})
}

func TestACallIsRefusedWhenTheLedgerCannotBeWritten(t *testing.T) {
	testkit.AllRoutes().Run(t, func(t *testing.T, route testkit.Route) {
		server, runDir := testkit.NewServer(t, route.Upstream), t.TempDir()
		cmd := testkit.Command(t, append([]string{route.Command(), "--run-dir", runDir}, server.Args()...)...)
		// A cap on file sizes acts as a full disk, and unlike permissions it binds root too.
		underShell(t, cmd, `ulimit -f 32 && exec "$@"`, "sh")
		client := connect(t, route, cmd)
		returned(t, client.Call(fake.Write, longRef), longRef)

		internalError(t, client.Call(fake.Write, `{"text":"`+strings.Repeat("word ", 20_000)+`"}`), "ledger")
		equal(t, "the server's writes", strings.Join(server.Writes(), " "), longRef)
		if records := testkit.Log(t, runDir); len(records) == 0 || records[0].Effect != call.Committed {
			t.Errorf("the ledger lost the first call: %v", testkit.Effects(records))
		}
	})
}

func TestNoServerStartsWhereNoRunCanBeKept(t *testing.T) {
	t.Parallel()
	server := testkit.NewServer(t, fake.Stdio)
	cmd := testkit.Command(t, append([]string{"wrap"}, server.Args()...)...)
	underShell(t, cmd, `ulimit -f 0 && exec "$@"`, "sh")
	ran := testkit.Run(t, cmd)
	equal(t, "the exit code", ran.Code, 3)
	contains(t, "the error", ran.Stderr, "cannot open the ledger", "--run-dir")
	equal(t, "the servers started", len(server.Processes()), 0)
}

func TestARunIsPrivateToItsOwner(t *testing.T) {
	t.Parallel()
	rig := testkit.AllRoutes()[0].Start(t)
	rig.Client.Do(testkit.Legacy.Request("1", "tools/list"))
	rig.Client.Call(fake.Write, longRef)
	rig.Client.Close()
	err := filepath.Walk(rig.RunDir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has the mode %s", path, info.Mode())
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
