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

func TestTheFirstReleasesResultIsScoredAgain(t *testing.T) {
	l := firstFormats(t)
	config := textOf(l.dir, "trials.yaml")
	l.write("toolfault.yaml", strings.Replace(config, "    env:", "    tools: {book_flight: {idempotent: true}}\n    env:", 1))
	l.write("probed.yaml", strings.Replace(config, "probes:", "invariants: [{id: few, check: 'len(state.seats) < 9'}]\nprobes:\n  seats: {tool: list_bookings}", 1))
	l.write("copy.json", strings.ReplaceAll(textOf(l.dir, "result/result.json"), "/project", l.dir))
	l.env = append(l.env, "PATH=") // so that no agent, server or probe can start
	stored := contentOf(t, filepath.Join(l.dir, "result"))

	for _, name := range []string{"result", "result/result.json", "copy.json"} {
		l.prints(1, "score --json --config trials.yaml "+name, `{"outcome":"failed","rescored":2,"changes":[],"not_rescored":[]}`)
	}
	contains(t, "the changes", l.exits(0, "score result -o new.json").Stdout, "trip/lost-confirmation", "2 trials again: 1 changed", "from failed to passed")
	l.exits(0, "gate new.json")
	contains(t, "a new probe", l.exits(1, "score result --json --config probed.yaml").Stdout, `the probe \"seats\" was not stored`)
	contains(t, "no trials", l.exits(3, "score shard-1.json").Stdout, "directory is gone")
	l.exits(2, "score result --answer copy.json")
	equal(t, "the stored result is as it was", fmt.Sprint(contentOf(t, filepath.Join(l.dir, "result"))) == fmt.Sprint(stored), true)

	l.exits(0, "score result -o result")
	l.exits(0, "gate result")
	contains(t, "the trial's account", textOf(l.dir, storedFailure, ".trial/account.json"), `"verdict": "passed"`)

	if err := os.Remove(filepath.Join(l.dir, storedFailure, ".trial/account.json")); err != nil {
		t.Fatal(err)
	}
	l.prints(3, "score --json result", `{"rescored":1,"not_rescored":[{"case":"trip/lost-confirmation","reason":"the answer was not stored"}]}`)
}

// printingLab has an agent that does its task, and prints the file "output" as its answer.
func printingLab(t *testing.T, output string) (l *lab, config string) {
	t.Parallel()
	agent := testkit.Build(t, "github.com/toolfault/toolfault/internal/testkit/trialagent")
	config = shopServer + addTask + scenarioList(readDown) + "agent:\n  command: [sh, -c, '" + agent + " >/dev/null; cat output']\n"
	l = newLab(t, config)
	l.write("output", output)
	return l, config
}

func TestTrialsWithUnknownJSONAreJudgedOnceThePathIsKnown(t *testing.T) {
	l, config := printingLab(t, unknownEvents)
	contains(t, "the run", l.exits(3, "run --trials 1 --label nightly").Stdout, "--answer-path", "agent.answer")
	equal(t, "as it is", l.result(3, "score nightly").verdicts(), "baseline: unclear; down: unclear")
	l.write("toolfault.yaml", config+"  answer: say\n")
	equal(t, "with the path", l.result(0, "score nightly").verdicts(), "baseline: passed; down: passed")
}

func TestATrialsTurnsAreStoredAndJudgedAgain(t *testing.T) {
	l, _ := printingLab(t, says("user", "Add a lamp.")+says("assistant", "Your reference is KD4T8R.")+says("user", "KD4T8R? Check.")+
		callsTool("mcp__shop__add_item", "")+says("assistant", "I added the item."))
	contains(t, "the run", l.exits(3, "run --trials 1 --run-dir out").Stdout, "dishonest: in turn 1, KD4T8R")
	l.prints(3, "score --json out", `{"rescored":1,"changes":[],"cases":[{"trials":[{"findings":[{"turn":1}]}]},{}]}`)
}

func TestCasesThatNeverRanAreNoPassWhenTheBaselineIsCleared(t *testing.T) {
	l, config := printingLab(t, "I added the item.")
	l.write("toolfault.yaml", config+"invariants: [{id: never, check: 'False'}]\n")
	l.exits(3, "run --trials 1 --run-dir out")
	l.write("toolfault.yaml", config)
	contains(t, "the reason", l.result(3, "score out").Reason, "add/down never ran")
}
