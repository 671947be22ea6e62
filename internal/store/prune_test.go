package store

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/proc"
	"github.com/toolfault/toolfault/ledger"
)

const day = 24 * time.Hour

func scratchProject(t *testing.T) string {
	for _, name := range []string{"HOME", "USERPROFILE", "LOCALAPPDATA", "XDG_STATE_HOME"} {
		t.Setenv(name, t.TempDir())
	}
	project := realPath(t.TempDir())
	t.Chdir(project)
	return project
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func put(t *testing.T, elements ...string) string {
	path := filepath.Join(elements...)
	check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	check(t, os.WriteFile(path, []byte("12345"), 0o600))
	return path
}

// aged makes all of dir as old as age.
func aged(t *testing.T, dir string, age time.Duration) string {
	check(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		return os.Chtimes(path, time.Time{}, time.Now().Add(-age))
	}))
	return dir
}

func expectPruned(t *testing.T, project string, p Pruning, want ...string) Pruned {
	t.Helper()
	pruned, err := Prune(project, p)
	var got []string
	for _, run := range pruned.Deleted {
		got = append(got, run.Dir)
		if _, err := os.Lstat(run.Dir); (err == nil) != p.DryRun {
			t.Errorf("%+v: afterwards %s gives %v", p, run.Dir, err)
		}
	}
	if err != nil || !slices.Equal(got, want) {
		t.Fatalf("%+v deleted %q, %v; want %q", p, got, err, want)
	}
	return pruned
}

func TestPruneDeletesWhatBothLimitsAllow(t *testing.T) {
	project := scratchProject(t)
	newDir := func(create func(string) (string, io.Closer, error), file string, age time.Duration) string {
		dir, hold, err := create(project)
		check(t, err)
		check(t, hold.Close())
		put(t, dir, file)
		return aged(t, dir, age)
	}
	oldest := aged(t, newRun(t, "", 0), 50*day)
	result := newDir(NewResultDir, experiment.ResultFile, 40*day)
	steps := newDir(NewStepsDir, "trials/0001/db", 35*day)
	newSteps := newDir(NewStepsDir, "trials/0001/db", day)
	recent := aged(t, newRun(t, project, 0), 60*day)
	put(t, recent, "events.jsonl")

	month := time.Now().Add(-30 * day)
	expectPruned(t, project, Pruning{Before: month, DryRun: true}, steps, result, oldest)
	expectPruned(t, project, Pruning{Keep: 1, DryRun: true}, newSteps, steps, result, oldest)
	expectPruned(t, project, Pruning{Before: month, Keep: 2}, oldest)
	if pruned := expectPruned(t, project, Pruning{Before: month}, steps, result); pruned.Freed != 10 || pruned.Kept != 1 {
		t.Errorf("freed %d bytes and kept %d; want 10 and 1", pruned.Freed, pruned.Kept)
	}
	if left := All(project); !slices.Equal(left, []string{recent}) {
		t.Errorf("%q is left", left)
	}
}

func TestPruneSparesWhatIsNeeded(t *testing.T) {
	project := scratchProject(t)
	root := must(Root(project))
	share := func(agent string, age time.Duration) string {
		dir := must(SharedDir(root, agent))
		check(t, must(ledger.Open(dir, ledger.Options{})).Close())
		return aged(t, dir, age)
	}
	const endedAgent = "1-another-boot"
	share(proc.Name(os.Getpid()), day)
	ofEndedAgent := share(endedAgent, day)
	open := newRun(t, project, 0)
	writer := must(ledger.Open(open, ledger.Options{}))
	aged(t, open, 2*day)
	underWay, hold, err := NewResultDir(project)
	check(t, err)
	put(t, underWay, experiment.TrialsFolder, "001", "db")
	aged(t, underWay, 3*day)
	replayed := aged(t, newRun(t, project, 0), 4*day)
	id := filepath.Base(replayed)

	if pruned := expectPruned(t, project, Pruning{Recordings: []string{id[len(id)-4:]}}, ofEndedAgent); len(pruned.Spared) != 4 || pruned.Kept != 4 {
		t.Errorf("spared %q, and kept %d", pruned.Spared, pruned.Kept)
	}
	if _, err := os.Stat(filepath.Join(root, runsFolder, agentsFolder, endedAgent)); err == nil {
		t.Error("the marker of an agent that has ended is still there")
	}
	check(t, errors.Join(writer.Close(), hold.Close()))
	expectPruned(t, project, Pruning{}, open, underWay, replayed)
}

func TestPruneTouchesNothingElse(t *testing.T) {
	project, other := scratchProject(t), realPath(t.TempDir())
	outside := newRun(t, other, 0)
	rememberProject(must(Root(other)))
	expectPruned(t, "", Pruning{})

	run := newRun(t, project, 0)
	folder := filepath.Dir(run)
	renamed := filepath.Join(folder, "incident")
	check(t, os.Rename(newRun(t, project, 0), renamed))
	beginning := must(NewDir(must(Root(project))))
	staying := []string{
		filepath.Join(outside, "run.json"), renamed, beginning,
		put(t, folder, "20260303-100000-note", "notes.txt"), put(t, folder, "20260303-100000-file"),
	}
	for link, target := range map[string]string{
		filepath.Join(run, "link"):                         outside,
		filepath.Join(folder, "20260303-100000-link"):      outside,
		filepath.Join(project, projectFolder, stepsFolder): filepath.Join(other, projectFolder),
	} {
		if err := os.Symlink(target, link); err != nil {
			t.Skip("links can't be made here:", err)
		}
	}
	check(t, os.Symlink(filepath.Dir(outside), filepath.Join(must(Root("")), runsFolder)))
	remnant := aged(t, filepath.Dir(put(t, folder, deletingPrefix+"20260303-100000-half", "counts")), day)
	failedLaunch := aged(t, must(NewDir(must(Root(project)))), 2*day)
	if slices.Contains(All(project), remnant) {
		t.Error("half a run is listed")
	}

	if pruned := expectPruned(t, project, Pruning{}, run, remnant, failedLaunch); len(pruned.Spared) != 2 {
		t.Errorf("want a word on the two folders that are links, got %q", pruned.Spared)
	}
	for _, path := range staying {
		if _, err := os.Lstat(path); err != nil {
			t.Error(err)
		}
	}
}
