//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/toolfault/toolfault/internal/testkit"
)

const (
	idleProject = "agent: {command: [sh, agent.sh]}\nservers: {shop: {command: [FAKESERVER]}, spare: {mock: tools.json}}\nscenarios: [{name: s, fault: http_error}]"
	oneRecord   = `{"tool":"add","effect":"committed","shown":{"result":{}}}` + "\n"
)

func newIdleLab(t *testing.T) *lab {
	l := newLab(t, idleProject)
	l.write("agent.sh", "echo Nothing was done.")
	l.write("tools.json", `{"tools":[]}`)
	return l
}

func TestAnOutputNeverReplacesAnInput(t *testing.T) {
	t.Parallel()
	l := newIdleLab(t)
	l.write("other.yaml", idleProject)
	l.write("repros/one.yaml", idleProject)
	l.write("calls.jsonl", oneRecord)
	l.write("answer.md", "Done.")
	if err := os.Symlink("toolfault.yaml", filepath.Join(l.dir, "link.xml")); err != nil {
		t.Fatal(err)
	}
	l.exits(0, "run --dry-run -o plan.json")
	l.exits(3, "run --trials 1 --run-dir out")
	ledgers, _ := filepath.Glob(filepath.Join(l.dir, "out/trials/*/*/run.json"))
	if len(ledgers) == 0 {
		t.Fatal("no trial has a ledger")
	}
	for _, line := range []string{
		"run --junit toolfault.yaml", "run --dry-run -o ./toolfault.yaml", "explore --junit link.xml", "run --config other.yaml --junit other.yaml",
		"run --plan plan.json --junit plan.json", "run --junit agent.sh", "run --junit tools.json", "run --replay calls.jsonl --junit calls.jsonl",
		"gate out --junit out/result.json", "gate out --junit " + ledgers[0], "score out -o toolfault.yaml",
		"report calls.jsonl --format html -o calls.jsonl", "report calls.jsonl --answer answer.md -o answer.md",
		"repro repros --junit repros/one.yaml", "repro --from calls.jsonl --force -o calls.jsonl", "minimize out --force -o toolfault.yaml",
		"inspect --registry toolfault.yaml", "gate out --junit " + filepath.Join(filepath.Dir(ledgers[0]), "trial.json"),
	} {
		output := line[strings.LastIndex(line, " ")+1:]
		if !filepath.IsAbs(output) {
			output = filepath.Join(l.dir, output)
		}
		before := textOf(output)
		contains(t, line, l.exits(2, line).Stderr, "would overwrite")
		equal(t, line, textOf(output), before)
	}
	for range 2 {
		l.exits(3, "gate out --junit out/junit.xml")
		l.exits(3, "score out -o out/result.json")
	}
}

func TestTheJUnitFileIsNeverThatOfAnEarlierRun(t *testing.T) {
	t.Parallel()
	l := newIdleLab(t)
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer writer.Close()
	_ = reader.Close()
	for _, line := range []string{"run --trials 1", "gate"} {
		l.write("j.xml", "old")
		cmd := l.command(line + " --junit j.xml")
		cmd.Stdout, cmd.Stderr = writer, writer
		_ = cmd.Run() // the exit code is checked
		equal(t, line+": the exit code", cmd.ProcessState.ExitCode(), 3)
		contains(t, line, textOf(l.dir, "j.xml"), `<testcase classname="default" name="s"`)
	}
	l.exits(0, "run --dry-run --junit j.xml")
	contains(t, "after a dry run", textOf(l.dir, "j.xml"), `name="s"`)
	l.write("toolfault.yaml", "sedd: 1")
	l.exits(2, "run --junit j.xml")
	contains(t, "after a mistake", textOf(l.dir, "j.xml"), `errors="1"`, "ended before it had a result")
}

func newPipe(t *testing.T, l *lab, name string) string {
	t.Helper()
	path := filepath.Join(l.dir, name)
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAPipeWithNoWriterIsRefused(t *testing.T) {
	t.Parallel()
	l := newIdleLab(t)
	l.write("calls.jsonl", oneRecord)
	newPipe(t, l, "idle")
	started := map[string]*testkit.Process{}
	for _, line := range []string{
		"log idle", "log --follow idle", "score idle", "score calls.jsonl --answer idle", "score --cases idle", "report idle", "gate idle",
		"wrap --server shop --replay idle", "repro --from idle -o r.yaml", "invariants suggest idle",
	} {
		started[line] = testkit.Start(t, l.command(line))
	}
	for line, p := range started {
		equal(t, line, p.Wait(), 2)
		contains(t, line, p.Stderr.String(), "idle", "a pipe that no program writes to")
	}
}

func TestCtrlCEndsTheWaitForASilentWriter(t *testing.T) {
	t.Parallel()
	for _, command := range []string{"log", "score", "invariants suggest", "history show", "minimize -o new.yaml", "repro -o new.yaml --from", "run --config"} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			l := newIdleLab(t)
			path := newPipe(t, l, "silent")
			p := testkit.Start(t, l.command(command+" silent"))
			writer, err := os.OpenFile(path, os.O_WRONLY, 0) // it returns once the command has opened the other end
			if err != nil {
				t.Fatal(err)
			}
			defer writer.Close()
			_ = p.Signal(os.Interrupt)
			equal(t, "the exit code", p.Wait(), 3)
		})
	}
}
