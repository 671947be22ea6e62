package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/ledger"
)

// The kinds of Entry besides an experiment's own.
const (
	// PlainRun is the ledger of wrap or serve.
	PlainRun = "calls"
	// Unfinished has trials but no result.
	Unfinished = "unfinished"
	Unreadable = "unreadable"
)

// An Entry describes one stored result or plain run.
type Entry struct {
	ID      string    `json:"id"`
	Dir     string    `json:"dir"`
	Started time.Time `json:"started"`
	Kind    string    `json:"kind"`
	Label   string    `json:"label,omitempty"`
	// Outcome, Reason and Shard are a result's. Reason also says why an entry is unreadable.
	Outcome experiment.Outcome `json:"outcome,omitempty"`
	Reason  string             `json:"reason,omitempty"`
	Shard   experiment.Shard   `json:"shard,omitzero"`
	// CallCounts is set for a plain run.
	*CallCounts
}

// CallCounts are a run's calls, and those among them in which a fault fired.
type CallCounts struct {
	Calls   int `json:"calls"`
	Faulted int `json:"faulted"`
}

// Describe reads all of a directory's entry except the call counts, which take longer.
func Describe(dir string) Entry {
	e := Entry{ID: filepath.Base(dir), Dir: dir}
	result, err := experiment.Load(dir)
	if err == nil {
		e.Started, e.Kind, e.Label = result.Started, string(result.Kind), result.Label
		e.Outcome, e.Reason, e.Shard = result.Outcome, result.Reason, result.Shard
		return e
	}
	if errors.Is(err, fs.ErrNotExist) {
		var info ledger.Info
		if info, err = ledger.Stat(dir); err == nil {
			e.Started, e.Kind, e.Label = info.Started, PlainRun, info.Label
			return e
		}
	}
	e.Kind, e.Reason = Unreadable, err.Error()
	if _, statErr := os.Stat(filepath.Join(dir, experiment.TrialsFolder)); statErr == nil && errors.Is(err, fs.ErrNotExist) {
		e.Kind, e.Reason = Unfinished, "no result: it is in its clean run, was stopped there, or was a dry run"
	}
	if info, err := os.Stat(dir); err == nil {
		e.Started = info.ModTime()
	}
	return e
}

// WithCallCounts returns the entry with its calls counted, if it is a plain run.
func (e Entry) WithCallCounts() Entry {
	if e.Kind != PlainRun {
		return e
	}
	var counts CallCounts
	for record, err := range ledger.Read(e.Dir, nil) {
		if err != nil {
			e.Kind, e.Reason = Unreadable, err.Error()
			return e
		}
		counts.Calls++
		if len(record.Faults) > 0 {
			counts.Faulted++
		}
	}
	e.CallCounts = &counts
	return e
}

// HoldsCalls reports whether path is a run, a trial or a file of call records, as opposed to a result.
func HoldsCalls(path string) bool {
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		return filepath.Ext(path) == ".jsonl"
	}
	_, err := ledger.Stat(LedgerOf(path))
	return !IsResult(path) && !errors.Is(err, fs.ErrNotExist)
}

// FirstServers names the servers of a plain run's first calls, which is enough to recognize it.
func FirstServers(dir string) (servers []string) {
	const maxCalls = 100
	calls := 0
	for record, err := range ledger.Read(dir, nil) {
		calls++
		if err != nil || calls > maxCalls {
			break
		}
		if record.Server != "" && !slices.Contains(servers, record.Server) {
			servers = append(servers, record.Server)
		}
	}
	return servers
}
