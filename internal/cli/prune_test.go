package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestPruneCommand(t *testing.T) {
	inScratchProject(t)
	recording, other := recordRun(t, "search"), recordRun(t, "book")
	save(t, "toolfault.yaml", "servers: {travel: {replay: %s}}", filepath.Base(recording))
	expectRun(t, "prune", exitUsage, "--older-than AGE", "--keep N")
	expectRun(t, "prune --dry-run", exitUsage, "which runs?")
	expectRun(t, "prune --keep -1", exitUsage, "--keep must be")
	expectRun(t, "prune --older-than= --keep 0", exitUsage, "such as 30d")
	expectRun(t, "prune --older-than 1h", 0, "Nothing was deleted; 2 kept.")
	expectRun(t, "prune --keep 0 --dry-run", 0, "Would delete 1 run and free ", filepath.Base(other), "the config replays it")

	var report pruneReport
	err := json.Unmarshal([]byte(expectRun(t, "prune --keep 0 --json", 0)), &report)
	if err != nil || len(report.Deleted) != 1 || report.Deleted[0].ID != filepath.Base(other) || report.Freed == 0 || report.Kept != 1 {
		t.Errorf("got %+v, %v", report, err)
	}
	if _, err := os.Stat(other); err == nil {
		t.Error("the run is still there")
	}
	var listed []struct{ ID string }
	if err := json.Unmarshal([]byte(expectRun(t, "history --json", 0)), &listed); err != nil || len(listed) != 1 || listed[0].ID != filepath.Base(recording) {
		t.Errorf("history lists %v, %v", listed, err)
	}
}

func TestParseAge(t *testing.T) {
	for text, want := range map[string]time.Duration{"30d": 720 * time.Hour, "1.5d": 36 * time.Hour, "2w": 336 * time.Hour, "1h30m": 90 * time.Minute, "0s": 0} {
		if got, err := parseAge(text); got != want || err != nil {
			t.Errorf("%q is %v, %v; want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"", "30", "d", "-1d", "-1h", "NaNd", "Infd", "1e9w", "1mo", "1d2h"} {
		if age, err := parseAge(text); err == nil {
			t.Errorf("%q passes as %v", text, age)
		}
	}
}
