package store

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/ledger"
)

// TrialFolder holds a trial's ledger and account, apart from the files that its
// servers and its agent make in the trial's directory.
const TrialFolder = ".trial"

// TrialSettings is the file in it that says how the trial was set up.
const TrialSettings = "trial.json"

// LedgerOf returns where the ledger of a run or of a trial is.
func LedgerOf(dir string) string {
	if info, err := os.Stat(filepath.Join(dir, TrialFolder)); err == nil && info.IsDir() {
		return filepath.Join(dir, TrialFolder)
	}
	return dir
}

// IsResult reports whether dir holds the result of run or explore.
func IsResult(dir string) bool { return !finishedAt(dir).IsZero() }

// finishedAt returns when the result in dir was saved, or the zero time if there is none.
func finishedAt(dir string) time.Time {
	info, err := os.Stat(filepath.Join(dir, experiment.ResultFile))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// LastActive returns when a result was finished or a run last written to, or the zero time.
func LastActive(dir string) time.Time {
	if at := finishedAt(dir); !at.IsZero() {
		return at
	}
	info, _ := ledger.Stat(dir)
	return info.Active
}

// All returns the directory of every run and result that can be found from configDir, in the order of their ids.
func All(configDir string) []string {
	dirs := list(searchRoots(configDir))
	slices.SortStableFunc(dirs, func(a, b string) int { return strings.Compare(filepath.Base(a), filepath.Base(b)) })
	return dirs
}

// ResolveResult is Resolve for the results of run and explore.
func ResolveResult(arg, configDir string) (string, error) {
	if arg != "" {
		return locate(arg, configDir, IsResult)
	}
	results := slices.DeleteFunc(All(configDir), func(dir string) bool { return !IsResult(dir) })
	if len(results) == 0 {
		return "", fmt.Errorf("%w in %s; make one with 'toolfault run' or 'toolfault explore', or name its directory",
			ErrNone, strings.Join(searchRoots(configDir), " or "))
	}
	return slices.MaxFunc(results, func(a, b string) int { return finishedAt(a).Compare(finishedAt(b)) }), nil
}

// UseResultDir creates the directory that a user chose for a result, and returns its
// absolute path. Trials need fresh directories, so one that holds an earlier experiment is refused.
func UseResultDir(dir string) (string, error) {
	if _, err := os.Stat(filepath.Join(dir, experiment.TrialsFolder)); err == nil {
		return "", fmt.Errorf("%s already holds trials; remove it, or choose another --run-dir", dir)
	}
	if info, err := os.Stat(filepath.Join(dir, experiment.ResultFile)); err == nil && info.Size() > 0 {
		return "", fmt.Errorf("%s already holds a result; remove it, or choose another --run-dir", dir)
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	return dir, os.MkdirAll(dir, 0o700)
}
