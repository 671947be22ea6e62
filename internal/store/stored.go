package store

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/ledger"
)

// Stored is a directory that toolfault made and named: a run, a result, or the steps of a minimize.
type Stored struct {
	ID      string    `json:"id"`
	Dir     string    `json:"dir"`
	Written time.Time `json:"written"`
	Bytes   int64     `json:"bytes"`
	Steps   bool      `json:"minimize,omitempty"`
}

// isHalfDeleted reports whether this was renamed by an earlier pruning that did not finish.
func (s *Stored) isHalfDeleted() bool { return strings.HasPrefix(filepath.Base(s.Dir), deletingPrefix) }

func lastWrittenFirst(a, b Stored) int {
	return cmp.Or(b.Written.Compare(a.Written), strings.Compare(b.ID, a.ID))
}

// An ownFolder is one in which NewDir makes directories.
type ownFolder struct {
	path  string
	steps bool
}

// ownFolders finds those beside the config and in the state directory, and the
// links that stand in place of others. Unlike a search for a run, it leaves out
// the project that a shim last ran in.
func ownFolders(configDir string) (folders []ownFolder, links []string) {
	isReal := func(path string) bool {
		info, err := os.Lstat(path)
		if err == nil && info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) != 0 && !slices.Contains(links, path) {
			links = append(links, path)
		}
		return err == nil && info.Mode().Type() == fs.ModeDir
	}
	var seen []string
	for _, root := range append([]string{filepath.Join(configDir, projectFolder)}, stateDirs()...) {
		root = filepath.Join(realPath(filepath.Dir(root)), filepath.Base(root))
		if slices.Contains(seen, root) || !isReal(root) {
			continue
		}
		seen = append(seen, root)
		if path := filepath.Join(root, runsFolder); isReal(path) {
			folders = append(folders, ownFolder{path: path})
		}
		if path := filepath.Join(root, stepsFolder, runsFolder); isReal(filepath.Dir(path)) && isReal(path) {
			folders = append(folders, ownFolder{path: path, steps: true})
		}
	}
	return folders, links
}

// stored lists the directories in the folder that toolfault made, and ignores anything else.
func (f ownFolder) stored() (found []Stored, err error) {
	entries, err := os.ReadDir(f.path)
	if err != nil {
		return nil, fmt.Errorf("cannot list the runs: %w", err)
	}
	for _, entry := range entries {
		s := Stored{ID: strings.TrimPrefix(entry.Name(), deletingPrefix), Dir: filepath.Join(f.path, entry.Name()), Steps: f.steps}
		if entry.Type() != fs.ModeDir || !isID(s.ID) {
			continue
		}
		var empty bool
		s.Written, empty = lastWritten(s.Dir)
		// A launch that failed leaves an empty directory, but so does one that is just beginning.
		if s.isHalfDeleted() || holdsRun(s.Dir) || empty && time.Since(s.Written) > time.Minute {
			found = append(found, s)
		}
	}
	return found, nil
}

// holdsRun is also true for a run that is damaged, unfinished or in a later format.
func holdsRun(dir string) bool {
	_, ledgerErr := ledger.Stat(dir)
	_, trialsErr := os.Lstat(filepath.Join(dir, experiment.TrialsFolder))
	return !errors.Is(ledgerErr, fs.ErrNotExist) || trialsErr == nil || IsResult(dir)
}

// lastWritten returns when an entry of dir was last changed. It does not look
// into subdirectories, since a result is saved after its trials.
func lastWritten(dir string) (last time.Time, empty bool) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.ModTime().After(last) {
			last = info.ModTime()
		}
	}
	if info, err := os.Lstat(dir); err == nil && last.IsZero() {
		last = info.ModTime()
	}
	return last, err == nil && len(entries) == 0
}

// sizeOf adds up the files that it can see in a directory, and follows no link.
func sizeOf(dir string) (bytes int64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				bytes += info.Size()
			}
		}
		return nil
	})
	return bytes
}
