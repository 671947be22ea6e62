package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/store"
	"github.com/toolfault/toolfault/internal/ui/report"
	"github.com/toolfault/toolfault/ledger"
)

// newestFirst lists the stored directories. An id tells the time only to the
// second, so those of one second are read to order them.
func newestFirst(configDir string) []string {
	dirs, started := store.All(configDir), map[string]time.Time{}
	for from, to := 0, 0; from < len(dirs); from = to {
		for to < len(dirs) && store.SameSecond(dirs[to], dirs[from]) {
			to++
		}
		if tied := dirs[from:to]; len(tied) > 1 {
			for _, dir := range tied {
				started[dir] = describeStored(dir).Started
			}
			slices.SortStableFunc(tied, func(a, b string) int { return started[a].Compare(started[b]) })
		}
	}
	slices.Reverse(dirs)
	return dirs
}

// describeStored reads all of an entry but a plain run's calls.
func describeStored(dir string) report.HistoryEntry {
	e := report.HistoryEntry{ID: filepath.Base(dir), Dir: dir}
	result, err := experiment.Load(dir)
	if err == nil {
		e.Started, e.Kind, e.Label = result.Started, string(result.Kind), result.Label
		e.Outcome, e.Reason, e.Shard = result.Outcome, result.Reason, result.Shard
		return e
	}
	if errors.Is(err, fs.ErrNotExist) {
		var info ledger.Info
		if info, err = ledger.Stat(dir); err == nil {
			e.Started, e.Kind, e.Label = info.Started, report.PlainRun, info.Label
			return e
		}
	}
	e.Kind, e.Reason = report.Unreadable, err.Error()
	if _, noTrials := os.Stat(filepath.Join(dir, experiment.TrialsFolder)); noTrials == nil && errors.Is(err, fs.ErrNotExist) {
		e.Kind, e.Reason = report.Unfinished, "no result: it is under way, was killed, or was a dry run"
	}
	if info, err := os.Stat(dir); err == nil {
		e.Started = info.ModTime()
	}
	return e
}

func withCallCounts(e report.HistoryEntry) report.HistoryEntry {
	if e.Kind != report.PlainRun {
		return e
	}
	var counts report.CallCounts
	for record, err := range ledger.Read(e.Dir, nil) {
		if err != nil {
			e.Kind, e.Reason = report.Unreadable, err.Error()
			return e
		}
		if counts.Calls++; len(record.Faults) > 0 {
			counts.Faulted++
		}
	}
	e.CallCounts = &counts
	return e
}

// holdsCalls tells a run, a trial or a file of call records from a result.
func holdsCalls(path string) bool {
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		return filepath.Ext(path) == ".jsonl"
	}
	_, err := ledger.Stat(store.LedgerOf(path))
	return !store.IsResult(path) && !errors.Is(err, fs.ErrNotExist)
}

// locateStored has no default, since history's commands are for choosing among entries.
func locateStored(name, configDir string, locate func(name, configDir string) (string, error)) (string, error) {
	if name == "" {
		return "", errors.New("the name is empty; give an id or a label from 'toolfault history'")
	}
	return locate(name, configDir)
}

// checkBeside is for a --config that only says where to look, and so is never read.
func checkBeside(configPath string) error {
	if _, err := os.Stat(configPath); configPath != "" && err != nil {
		return fmt.Errorf("--config: %w", err)
	}
	return nil
}
