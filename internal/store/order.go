package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/ledger"
)

// NewestFirst lists the stored directories. An id tells the time only to the
// second, so those of one second are read to order them.
func NewestFirst(configDir string) []string {
	dirs, started := All(configDir), map[string]time.Time{}
	for from, to := 0, 0; from < len(dirs); from = to {
		for to < len(dirs) && sameSecond(dirs[to], dirs[from]) {
			to++
		}
		if tied := dirs[from:to]; len(tied) > 1 {
			for _, dir := range tied {
				started[dir] = Describe(dir).Started
			}
			slices.SortStableFunc(tied, func(a, b string) int { return started[a].Compare(started[b]) })
		}
	}
	slices.Reverse(dirs)
	return dirs
}

// LatestRunOrResult returns the newer of the latest result and the latest run that has calls.
// If there is no result, it returns the latest run of any kind.
func LatestRunOrResult(configDir string) (string, error) {
	run, runErr := Locate("", configDir)
	result, err := ResolveResult("", configDir)
	if err != nil {
		if runErr != nil {
			return "", err
		}
		return run, nil
	}
	stored, err := os.Stat(filepath.Join(result, experiment.ResultFile))
	if err != nil || runErr != nil {
		return result, err
	}
	if info, err := ledger.Stat(run); err == nil && info.HasCalls && info.Active.After(stored.ModTime()) {
		return run, nil
	}
	return result, nil
}

// LatestRecording returns the result, or the run with calls, that was last active.
// It leaves out the runs that have skipLabel.
func LatestRecording(configDir, skipLabel string) (latest string, err error) {
	var latestActive time.Time
	for _, dir := range All(configDir) {
		var active time.Time
		if stat, err := os.Stat(dir); err == nil && IsResult(dir) {
			active = stat.ModTime()
		} else if info, err := ledger.Stat(dir); err == nil && info.HasCalls && info.Label != skipLabel {
			active = info.Active
		} else {
			continue
		}
		if !active.Before(latestActive) {
			latest, latestActive = dir, active
		}
	}
	if latest == "" {
		return "", fmt.Errorf("%w to replay; record one with 'toolfault wrap' or 'toolfault serve', or name its directory", ErrNone)
	}
	return latest, nil
}

// latest returns the run that was last active, preferring one that has calls.
func latest(dirs, roots []string) (string, error) {
	var best string
	var bestInfo ledger.Info
	for _, dir := range dirs {
		info, err := ledger.Stat(dir)
		if errors.Is(err, os.ErrNotExist) {
			continue
		}
		if err != nil {
			// If an unreadable run is the latest, its reader must say so. To show an
			// older one in its place would mislead.
			stat, err := os.Stat(dir)
			if err != nil {
				continue
			}
			info = ledger.Info{Active: stat.ModTime(), HasCalls: true}
		}
		if best == "" || supersedes(info, bestInfo) {
			best, bestInfo = dir, info
		}
	}
	if best == "" {
		return "", fmt.Errorf("%w in %s; start one with 'toolfault wrap' or 'toolfault serve', or name its directory. For trials, see 'toolfault history'",
			ErrNone, strings.Join(roots, " or "))
	}
	return best, nil
}

// supersedes reports whether run a is a better choice for the latest run than b.
func supersedes(a, b ledger.Info) bool {
	if a.HasCalls != b.HasCalls {
		return a.HasCalls
	}
	return !a.Active.Before(b.Active)
}
