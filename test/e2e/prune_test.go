//go:build unix

package e2e

import (
	"path/filepath"
	"testing"

	"github.com/toolfault/toolfault/internal/testkit"
	"github.com/toolfault/toolfault/internal/testkit/fake"
)

func TestPruneSparesARunUntilItsProcessHasEnded(t *testing.T) {
	t.Parallel()
	l := newLab(t, shopServer+addTask+scenarioList(lostWrite))
	client := testkit.Stdio(t, testkit.Legacy, l.command("wrap --server shop")).Open()
	client.Call(fake.Read, "{}")
	contains(t, "a pruning beside a shim", l.exits(0, "prune --keep 0").Stdout, "Nothing was deleted; 1 kept", "in use")
	client.Call(fake.Read, "{}")
	client.Close()
	contains(t, "the run", l.exits(0, "log").Stdout, "2 calls")

	// The agent prunes while its own result is under way.
	l.exits(3, "run --trials 1 -- sh -c", `"$0" prune --keep 0 >> pruned.txt`, testkit.Toolfault(t))
	contains(t, "a pruning beside an experiment", textOf(filepath.Join(l.dir, "pruned.txt")), "Deleted 1 run and freed", "1 kept", "in use")
	contains(t, "a pruning afterwards", l.exits(0, "prune --keep 0").Stdout, "Deleted 1 run and freed", "0 kept")
	contains(t, "the history", l.exits(0, "history").Stdout, "Nothing is stored")
}
