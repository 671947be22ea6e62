package cli

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/store"
	"github.com/toolfault/toolfault/ledger"
)

// labelledRun makes a run whose one call, to the server travel, was three days ago.
func labelledRun(t *testing.T, label string) (id string) {
	dir, hold, err := store.NewResultDir("")
	if err != nil {
		t.Fatal(err)
	}
	_ = hold.Close()
	run, err := ledger.Open(dir, ledger.Options{Label: label})
	if err != nil {
		t.Fatal(err)
	}
	silent := call.StageFunc(func(context.Context, *call.Call) call.Reply { return call.Reply{Effect: call.NotRun} })
	run.Calls(silent).RoundTrip(t.Context(), &call.Call{Server: "travel", Tool: call.Tool{Name: "search"}})
	if run.Close() != nil || os.Chtimes(filepath.Join(dir, "events.jsonl"), time.Time{}, time.Now().Add(-73*time.Hour)) != nil {
		t.Fatal("can't age the run")
	}
	return filepath.Base(dir)
}

func TestTheLatestRunIsNamed(t *testing.T) {
	isolateRuns(t)
	id := labelledRun(t, "")
	stderrOf := func(line string) string {
		var text strings.Builder
		root := newRoot()
		root.SetArgs(strings.Fields(line))
		root.SetOut(io.Discard)
		root.SetErr(&text)
		execute(t.Context(), root)
		return text.String()
	}
	for _, line := range []string{"score", "report -o -", "log --json"} {
		if got := stderrOf(line); !strings.Contains(got, id+" in ") || !strings.Contains(got, "calls to travel, last active 3 days ago") {
			t.Errorf("%s says %q", line, got)
		}
		if got := stderrOf(line + " " + id); got != "" {
			t.Errorf("%s with a RUN says %q", line, got)
		}
	}
}

func TestALabelNamesARun(t *testing.T) {
	isolateRuns(t)
	first, second := labelledRun(t, "before"), labelledRun(t, "before")
	labelledRun(t, first)
	if err := os.Mkdir("before", 0o700); err != nil {
		t.Fatal(err)
	}
	for _, command := range []string{"log ", "report -o - ", "history show "} {
		expectRun(t, command+"before", 0, second)
		expectRun(t, command+first, 0, first)
		expectRun(t, command+"after", 2, "ids and labels")
	}
	expectRun(t, "log "+first, 0, "Run "+first)
	save(t, "calls", "")
	if labelled := labelledRun(t, "calls"); strings.Contains(expectRun(t, "log calls", 0), labelled) {
		t.Error("a label wins over a file")
	}
}
