package store

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/ledger"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// newRun makes a run whose last call was so long ago, or with 0 one that has none.
func newRun(t *testing.T, configDir string, age time.Duration) string {
	dir := must(filepath.EvalSymlinks(must(NewDir(must(Root(configDir))))))
	run := must(ledger.Open(dir, ledger.Options{}))
	defer func() { _ = run.Close() }()
	if age > 0 {
		run.Calls(answer).RoundTrip(t.Context(), &call.Call{})
		if err := os.Chtimes(filepath.Join(dir, "events.jsonl"), time.Time{}, time.Now().Add(-age)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

var answer = call.StageFunc(func(context.Context, *call.Call) call.Reply { return call.Reply{} })

func TestResolve(t *testing.T) {
	scratchProject(t)
	t.Setenv("XDG_STATE_HOME", "")
	project := t.TempDir()
	if _, err := Resolve("", project); !errors.Is(err, ErrNone) {
		t.Fatalf("with no run: %v", err)
	}
	expect := func(arg, want string) {
		t.Helper()
		if got, err := Resolve(arg, project); got != want {
			t.Errorf("Resolve(%q) = %q, %v; want %q", arg, got, err, want)
		}
	}
	expect("", newRun(t, ".", 0))
	bare := newRun(t, "", 3*time.Hour)
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	expect("", bare)
	expect("", newRun(t, "", 2*time.Hour))
	beside := newRun(t, project, time.Hour)
	newRun(t, project, 4*time.Hour)
	expect("", beside)

	id := filepath.Base(bare)
	for _, arg := range []string{bare, id, id[:len(id)-1], id[len(id)-4:]} {
		expect(arg, bare)
	}
	if _, err := Resolve("2", project); err == nil || !strings.Contains(err.Error(), "fits 5 runs") {
		t.Errorf("an ambiguous id: %v", err)
	}
	if ignore := must(os.ReadFile(filepath.Join(project, ".toolfault", ".gitignore"))); !strings.Contains(string(ignore), "/runs/\n/minimize/\n") {
		t.Errorf(".gitignore is %q", ignore)
	}
}
