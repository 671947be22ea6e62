package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/experiment"
)

// ErrNone means that no run was found, though one may yet appear.
var ErrNone = errors.New("no run found")

// Resolve returns the ledger that arg names: that of a run or a trial, or a file
// of records. For "" it is the run that was last active, among those with calls
// if there are any.
func Resolve(arg, configDir string) (string, error) {
	path, err := locate(arg, configDir, func(dir string) bool { return !IsResult(dir) })
	if err == nil && IsResult(path) {
		return "", fmt.Errorf("%s holds many trials; name one of those in %s, or use 'toolfault history show'",
			arg, filepath.Join(path, experiment.TrialsFolder))
	}
	return LedgerOf(path), err
}

// Locate returns what arg names: a path, an id, a label, or the start or the
// random ending of just one id, in that order. For "" it returns the latest run.
func Locate(arg, configDir string) (string, error) {
	return locate(arg, configDir, func(string) bool { return true })
}

// locate is Locate for a caller that can use only some of those that share a label.
func locate(arg, configDir string, usable func(dir string) bool) (string, error) {
	info, statErr := os.Stat(arg)
	if statErr == nil && (!info.IsDir() || holdsRun(LedgerOf(arg))) {
		return arg, nil
	}
	roots := searchRoots(configDir)
	if arg == "" {
		return latest(list(roots), roots)
	}
	dirs := All(configDir)
	var matches []string
	for _, dir := range dirs {
		if id := filepath.Base(dir); id == arg {
			return dir, nil
		} else if strings.HasPrefix(id, arg) || strings.HasSuffix(id, "-"+arg) {
			matches = append(matches, dir)
		}
	}
	// A label outranks a folder that merely has the same name.
	if dir := newestWithLabel(dirs, arg, usable); dir != "" {
		return dir, nil
	} else if statErr == nil {
		return arg, nil
	}
	switch len(matches) {
	case 0:
		return "", fmt.Errorf("%w: %q is no file or directory, and no run's id or label in %s; 'toolfault history' lists the ids and labels",
			ErrNone, arg, strings.Join(roots, " or "))
	case 1:
		return matches[0], nil
	default:
		return "", fmt.Errorf("%q fits %d runs, such as %s and %s; give more of the id",
			arg, len(matches), filepath.Base(matches[0]), filepath.Base(matches[len(matches)-1]))
	}
}

func searchRoots(configDir string) []string {
	var roots []string
	candidates := append([]string{filepath.Join(configDir, projectFolder), projectFolder}, stateDirs()...)
	if _, err := os.Stat(candidates[0]); err != nil && filepath.Clean(configDir) == "." {
		candidates = append(candidates, lastProjects()...)
	}
	for _, root := range candidates {
		root = realPath(root)
		if !slices.Contains(roots, root) {
			roots = append(roots, root)
		}
	}
	return roots
}

// realPath makes path absolute and free of links, as far as it can.
func realPath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return path
}

func list(roots []string) []string {
	var dirs []string
	for _, root := range roots {
		entries, _ := os.ReadDir(filepath.Join(root, runsFolder)) // most roots don't exist
		for _, entry := range entries {
			if entry.IsDir() && entry.Name() != agentsFolder && !strings.HasPrefix(entry.Name(), deletingPrefix) {
				dirs = append(dirs, filepath.Join(root, runsFolder, entry.Name()))
			}
		}
	}
	return dirs
}
