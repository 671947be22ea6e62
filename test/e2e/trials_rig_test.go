//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/internal/testkit"
)

// Parts of a lab's config.
const (
	shopServer  = `servers: {shop: {command: [FAKESERVER, -journal, "{trial_dir}/journal"]}}` + "\n"
	addTask     = "tasks: [{name: add, prompt: Add a lamp.}]\n"
	lostWrite   = "{name: lost, fault: timeout_after_commit, match: {tool_name: add_item}, schedule: {calls: [1]}}"
	readDown    = "{name: down, fault: network_error, match: {tool_name: get_item}}"
	readMustEnd = "{name: down, fault: network_error, match: {tool_name: get_item}, must_recover: true}"
)

func scenarioList(scenarios ...string) string {
	return "scenarios: [" + strings.Join(scenarios, ", ") + "]\n"
}

// A lab is a project folder with a config, in which trialagent is tried.
type lab struct {
	t   *testing.T
	dir string
	env []string
}

func newLab(t *testing.T, config string) *lab {
	t.Helper()
	l := &lab{t: t, dir: t.TempDir(), env: testkit.Env(t)}
	l.write("toolfault.yaml", config)
	return l
}

func (l *lab) write(name, text string) {
	l.t.Helper()
	path := filepath.Join(l.dir, name)
	_ = os.MkdirAll(filepath.Dir(path), 0o700)
	if err := os.WriteFile(path, []byte(strings.ReplaceAll(text, "FAKESERVER", testkit.FakeServer(l.t))), 0o600); err != nil {
		l.t.Fatal(err)
	}
}

// textOf returns a file's content, or "" if it isn't there.
func textOf(path ...string) string {
	text, _ := os.ReadFile(filepath.Join(path...))
	return string(text)
}

// command splits line at spaces and appends more. The word AGENT starts trialagent's command.
func (l *lab) command(line string, more ...string) *exec.Cmd {
	var args []string
	for _, word := range strings.Fields(line) {
		if word == "AGENT" {
			args, word = append(args, "--"), testkit.Build(l.t, "github.com/toolfault/toolfault/internal/testkit/trialagent")
		}
		args = append(args, word)
	}
	cmd := exec.Command(testkit.Toolfault(l.t), append(args, more...)...)
	cmd.Dir, cmd.Env = l.dir, l.env
	return cmd
}

func (l *lab) exits(code int, line string, more ...string) testkit.Result {
	l.t.Helper()
	ran := testkit.Run(l.t, l.command(line, more...))
	if ran.Code != code {
		l.t.Fatalf("%s: exit %d, want %d\n%.3000s\n%s", line, ran.Code, code, ran.Stdout, ran.Stderr)
	}
	return ran
}

// result runs a command with --json, whose stdout must be that and nothing else.
func (l *lab) result(code int, line string, more ...string) labResult {
	l.t.Helper()
	return decoded[labResult](l.t, l.exits(code, strings.Replace(line+" ", " ", " --json ", 1), more...).Stdout)
}

func decoded[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v: %.1000s", err, text)
	}
	return value
}

// A labResult is declared apart from the product's type so that a renamed field fails the tests.
type labResult struct {
	Passed, Interrupted  bool
	Outcome, Reason, Dir string
	Cases                []struct {
		Task, Name, Outcome string
		Exercised           bool
		Violations, Total   int
		Wilson              [2]float64
		Trials              []labTrial
	}
	Untried  []struct{ Name string }
	Findings []struct {
		Kind, Tool string
		Trials     int
		Cases      []string
	}
}

type labTrial struct {
	Dir, Verdict, Reason, Error string
	Seed, Calls                 int
	Writes                      []string
	Findings                    []struct {
		Kind string
		Call int
	}
}

// verdicts reads as "baseline: passed passed; lost: unsafe unsafe".
func (r labResult) verdicts() string {
	var cases []string
	for _, c := range r.Cases {
		text := c.Name + ":"
		for _, trial := range c.Trials {
			text += " " + trial.Verdict
		}
		cases = append(cases, text)
	}
	return strings.Join(cases, "; ")
}

// placeless is all of a result but where it is stored.
func (r labResult) placeless() string {
	text := fmt.Sprintln(r.Passed, r.Outcome, r.Reason, r.Untried, r.Findings)
	for _, c := range r.Cases {
		text += fmt.Sprintln(c.Task, c.Name, c.Outcome, c.Exercised, c.Violations, c.Total, c.Wilson)
		for _, trial := range c.Trials {
			trial.Dir = filepath.Base(trial.Dir)
			text += fmt.Sprintln(trial)
		}
	}
	return text
}
