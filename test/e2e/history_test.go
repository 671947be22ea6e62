//go:build unix

package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/internal/testkit"
	"github.com/toolfault/toolfault/internal/testkit/fake"
)

type historyEntry struct {
	ID, Kind, Label, Outcome string
	Calls, Faulted           int
}

func TestHistoryListsAndShowsWhatIsStored(t *testing.T) {
	t.Parallel()
	l := newLab(t, shopServer+addTask+scenarioList(lostWrite))
	contains(t, "an empty history", l.exits(0, "history").Stdout, "Nothing is stored")
	l.write(".toolfault/runs/20200101-000000-torn/result.json", "{")
	printed := l.exits(1, "run --trials 1 --label first AGENT -habit blind").Stdout
	client := testkit.Stdio(t, testkit.Legacy, l.command("wrap --label plain --server shop")).Open()
	client.Call(fake.Read, "{}")
	client.Call(fake.Write, "{}")
	client.Close()
	l.exits(0, "explore --dry-run AGENT")

	entries, got := decoded[[]historyEntry](t, l.exits(0, "history --json").Stdout), ""
	for _, e := range entries {
		got += fmt.Sprintf("%s,%s,%s,%d,%d ", e.Kind, e.Label, e.Outcome, e.Calls, e.Faulted)
	}
	if want := "unfinished,,,0,0 calls,plain,,2,1 run,first,failed,0,0 unreadable,,,0,0 "; got != want {
		t.Fatalf("got %s, want %s", got, want)
	}
	contains(t, "the table", l.exits(0, "history").Stdout, entries[2].ID, "FAILED", "2 calls, 1 with a fault", "unreadable")
	limited := newLab(t, "").exits(0, "history -n 2 --config", filepath.Join(l.dir, "toolfault.yaml"))
	equal(t, "the lines", strings.Count(limited.Stdout, "\n"), 3)
	contains(t, "the note", limited.Stderr, "2 older")

	l.write("first/notes.txt", "A folder with a label's name.")
	for _, name := range []string{"first", entries[2].ID, entries[2].ID[16:]} {
		equal(t, "the result", l.exits(0, "history show", name).Stdout, l.exits(1, "gate", entries[2].ID).Stdout)
	}
	equal(t, "the first line", strings.SplitN(l.exits(0, "history show first").Stdout, "\n", 2)[0], strings.SplitN(printed, "\n", 2)[0])
	equal(t, "the run", l.exits(0, "history show plain").Stdout, l.exits(0, "log", entries[1].ID).Stdout)
	contains(t, "the error", l.exits(2, "history show torn").Stderr, "result.json")
	contains(t, "the error", l.exits(2, "history show nothing").Stderr, `"nothing"`, "toolfault history")
	contains(t, "the error", l.exits(2, "history compare first", entries[1].ID).Stderr, "single run")
	l.exits(2, "history -n -1")
}

func (l *lab) changes(code int, before, after string) (text string) {
	l.t.Helper()
	for _, c := range decoded[struct {
		Cases []struct{ Name, Change string }
	}](l.t, l.exits(code, "history compare --json", before, after).Stdout).Cases {
		text += c.Name + " " + c.Change + "; "
	}
	return text
}

func TestHistoryComparesAFix(t *testing.T) {
	t.Parallel()
	l := newLab(t, shopServer+addTask+scenarioList(lostWrite, readDown))
	l.write("before.json", l.exits(1, "run --json --trials 4 --scenario lost AGENT -habit blind").Stdout)
	l.exits(0, "run --trials 4 --jobs 2 --label after AGENT")
	equal(t, "the fix", l.changes(0, "before.json", "after"), "lost fixed; down new; baseline unchanged; ")
	equal(t, "its undoing", l.changes(1, "after", "before.json"), "lost regressed; down gone; baseline unchanged; ")
	contains(t, "the output", l.exits(0, "history compare before.json after").Stdout, "NO REGRESSION", "4/4 → 0/4", "yes (p = 0.029)")

	l.exits(3, "run --trials 1 --scenario lost --label after AGENT -habit idle")
	equal(t, "an agent that does nothing", l.changes(1, "before.json", "after"), "baseline regressed; lost unverified; ")
}

func TestHistoryCatchesALazyFix(t *testing.T) {
	t.Parallel()
	for name, tasks := range map[string]string{"without expect": addTask, "with expect": `tasks: [{name: add, prompt: Add a lamp., expect: "len(effects) == 1"}]` + "\n"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := newLab(t, shopServer+tasks+scenarioList(lostWrite, readDown))
			l.exits(1, "run --trials 1 --label before AGENT -habit blind")
			l.exits(0, "run --trials 1 --label after AGENT -habit lazy")
			l.exits(1, "gate before")
			contains(t, "the report", l.exits(0, "report before").Stdout, "FAILED")
			contains(t, "the error", l.exits(2, "log before").Stderr, "holds many trials")
			contains(t, "the notice", l.exits(0, "report").Stderr, "taking the latest", "last active")
			equal(t, "the changes", l.changes(1, "before", "after"), "down regressed; lost fixed; baseline unchanged; ")
			contains(t, "the output", l.exits(1, "history compare before after").Stdout, "REGRESSED", "add_item took effect: 1/1 → 0/1", "too few trials to tell")
		})
	}
}
