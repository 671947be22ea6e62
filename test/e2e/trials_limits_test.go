//go:build unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/internal/testkit"
)

// cramped runs a command with a cap on file sizes, in blocks of 512 bytes, which acts as a full disk.
func (l *lab) cramped(blocks int, line string) testkit.Result {
	cmd := l.command(line)
	underShell(l.t, cmd, fmt.Sprintf(`ulimit -f %d && exec "$@"`, blocks), "sh")
	return testkit.Run(l.t, cmd)
}

func TestAFullDiskLeavesEarlierFilesAsTheyWere(t *testing.T) {
	t.Parallel()
	l := newLab(t, shopServer+addTask+scenarioList(lostWrite))
	l.exits(1, "run --trials 1 --run-dir r AGENT -habit blind")
	for _, line := range []string{"report r -o out/kept.html", "gate r --junit out/kept.html", "run --dry-run -o out/kept.html AGENT"} {
		l.write("out/kept.html", "earlier")
		ran := l.cramped(0, line)
		equal(t, line+": the exit code", ran.Code, 2)
		contains(t, line, ran.Stderr, "can't write out/kept.html")
		files, _ := os.ReadDir(filepath.Join(l.dir, "out"))
		equal(t, line+": what is left", fmt.Sprint(len(files), " ", textOf(l.dir, "out/kept.html")), "1 earlier")
	}
}

func TestATrialWhoseLedgerRanOutOfRoomHasNoVerdict(t *testing.T) {
	t.Parallel()
	l := newLab(t, shopServer+addTask+scenarioList(lostWrite))
	ran := l.cramped(20, "run --trials 1 --timeout 40s AGENT -habit spendthrift")
	equal(t, "the exit code", ran.Code, 3)
	contains(t, "the output", ran.Stdout, "its ledger is incomplete")
}

func TestTrialsStopAnAgentThatPrintsWithoutEnd(t *testing.T) {
	t.Parallel()
	l := newLab(t, shopServer+addTask+scenarioList(lostWrite))
	contains(t, "the reason", l.result(3, "run --trials 1 -- cat /dev/zero").Reason, "after printing more than 256 MiB")
}

func TestTrialsRefuseTooMuchWorkBeforeAnyRuns(t *testing.T) {
	t.Parallel()
	var many []string
	for n := range 10 {
		many = append(many, fmt.Sprintf("{name: s%d, fault: timeout}", n))
	}
	l := newLab(t, shopServer+addTask+scenarioList(many...))
	l.exits(0, "run --dry-run -o plan.json AGENT")
	l.write("edited.json", strings.ReplaceAll(textOf(l.dir, "plan.json"), `"timeout"`, `"timout"`))
	for flags, message := range map[string]string{
		"--jobs 257": "--jobs (up to 256)", "--trials 100001": "--trials (up to 100000)", "--trials 100000": "1100000 trials", "--plan edited.json": "the plan's case add/s0",
	} {
		contains(t, flags, l.exits(2, "run "+flags+" --run-dir r AGENT").Stderr, message)
	}
	if _, err := os.Stat(filepath.Join(l.dir, "r")); err == nil {
		t.Error("a refused experiment was begun")
	}
}
