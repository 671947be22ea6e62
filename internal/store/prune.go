package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/toolfault/toolfault/internal/fileio"
)

// deletingPrefix renames a run before it is deleted, so that no reader finds half of one.
const deletingPrefix = ".deleting-"

// A Pruning chooses the runs to delete: those that neither Before nor Keep protects.
type Pruning struct {
	// Before, unless zero, protects the runs that were written to at or after it.
	Before time.Time
	// Keep protects that many of the runs and results that were last written to.
	Keep int
	// Recordings name runs that the config replays, as Locate takes them.
	Recordings []string
	DryRun     bool
}

// Pruned is what a pruning did, or in a dry run would do.
type Pruned struct {
	// Folders are those that were looked through.
	Folders []string `json:"folders"`
	Deleted []Stored `json:"deleted"`
	// Spared were chosen but are still needed, or are links.
	Spared []Spared `json:"spared"`
	Freed  int64    `json:"freed_bytes"`
	// Kept counts the runs and results that are left.
	Kept int `json:"kept"`
}

// Spared says why a directory stays.
type Spared struct {
	Dir    string `json:"dir"`
	Reason string `json:"reason"`
}

// Prune deletes runs beside the config and in the state directory. It goes on
// after one that it can't delete, and returns what it did beside the error.
func Prune(configDir string, p Pruning) (Pruned, error) {
	pruned := Pruned{Folders: []string{}, Deleted: []Stored{}, Spared: []Spared{}}
	folders, links := ownFolders(configDir)
	for _, link := range links {
		pruned.Spared = append(pruned.Spared, Spared{link, "it is a link, and no link is followed"})
	}
	var all []Stored
	var shared []string
	var problems []error
	for _, folder := range folders {
		found, err := folder.stored()
		all, shared, problems = append(all, found...), append(shared, runsOfLiveAgents(folder.path)...), append(problems, err)
		pruned.Folders = append(pruned.Folders, folder.path)
		if !p.DryRun {
			problems = append(problems, forgetEndedAgents(folder.path))
		}
	}
	slices.SortFunc(all, lastWrittenFirst)

	recordings := locateAll(p.Recordings, configDir)
	for _, run := range all {
		saved := pruned.Kept < p.Keep || !p.Before.IsZero() && !run.Written.Before(p.Before)
		switch {
		case saved && !run.isHalfDeleted():
			pruned.keep(run, "")
		case slices.ContainsFunc(recordings, func(path string) bool { return isWithin(path, run.Dir) }):
			pruned.keep(run, "the config replays it")
		case slices.Contains(shared, run.Dir):
			pruned.keep(run, "its agent is still running")
		default:
			problems = append(problems, pruned.delete(run, p.DryRun))
		}
	}
	return pruned, errors.Join(problems...)
}

// keep counts a run as kept. If it was chosen for deletion, reason says why it stays.
func (p *Pruned) keep(run Stored, reason string) {
	if reason != "" {
		p.Spared = append(p.Spared, Spared{run.Dir, reason})
	}
	if !run.Steps && !run.isHalfDeleted() {
		p.Kept++
	}
}

func (p *Pruned) delete(run Stored, dryRun bool) error {
	run.Bytes = sizeOf(run.Dir)
	renamed := filepath.Join(filepath.Dir(run.Dir), deletingPrefix+run.ID)
	err := fileio.ClaimDir(run.Dir, func() error {
		if dryRun || run.isHalfDeleted() {
			return nil
		}
		return os.Rename(run.Dir, renamed)
	})
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil // another pruning was quicker
	case errors.Is(err, fileio.ErrHeld):
		p.keep(run, "it is in use")
		return nil
	case err != nil:
		p.keep(run, "")
	case !dryRun:
		err = os.RemoveAll(renamed)
	}
	if err != nil {
		return fmt.Errorf("cannot delete the run %s: %w; check its permissions, and prune again", run.ID, err)
	}
	p.Deleted, p.Freed = append(p.Deleted, run), p.Freed+run.Bytes
	return nil
}

// locateAll returns real paths, and leaves out what it can't find.
func locateAll(names []string, configDir string) (paths []string) {
	for _, name := range names {
		if path, err := Locate(name, configDir); err == nil {
			paths = append(paths, realPath(path))
		}
	}
	return paths
}

func isWithin(path, dir string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}
