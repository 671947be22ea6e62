//go:build unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/toolfault/toolfault/internal/llm/api"
	"github.com/toolfault/toolfault/internal/testkit"
)

// The buyer orders twice for the seeds that end in 0, 4 and 7.
const lapsingBuyer = "agent: {command: [bin/buyeragent, -key, -lapses, 3]}\nseed: 1\n"

func TestReproOfAnAgentThatVaries(t *testing.T) {
	l := newBuyerLab(t, lapsingBuyer+twoFaults)
	l.exits(0, "run --together --label lucky --run-dir lucky")
	equal(t, "the cases", l.result(1, "run --together --seed 4 --run-dir unlucky").verdicts(),
		"baseline: passed passed passed; together: unsafe passed passed unsafe passed passed unsafe passed passed passed")
	equal(t, "the changes", l.changes(0, "lucky", "unlucky"), "together within_noise; baseline unchanged; ")
	again := l.result(1, "run --failed unlucky --seed 1 --resample 0")
	equal(t, "the failing case, run until it fails", again.verdicts(), "baseline: passed passed passed; together: passed passed passed unsafe")

	equal(t, "the faults", len(l.minimized("unlucky --trials 1 -o bugs/twice.yaml").Scenarios), 2)
	file := textOf(l.dir, "bugs/twice.yaml")
	contains(t, "the file", file, "rate: 0.3, trials: 20", "arguments: {quantity: 1, sku: KT-2041}, reworded: true")
	l.write("bugs/twice.yaml", strings.Replace(file, "seed: 4", "seed: 1", 1))
	contains(t, "the reason", l.result(1, "repro bugs/twice.yaml").Reason, "in 1 of 4 trials")
	contains(t, "the reason", l.result(3, "repro bugs/twice.yaml --trials 2").Reason, "it takes 30 to be 99% sure")
}

func TestACaseIsSampledAgainWithTheLiveModel(t *testing.T) {
	t.Parallel()
	model := newPaidModel(t, api.ToolCall{Name: "place_order", Arguments: `{"sku":"KT-2041","quantity":1}`})
	l := newLab(t, model.config(t))
	var replayed []int
	for _, trial := range l.result(1, "explore --case", "place_order#1 timeout_after_commit").Cases[1].Trials {
		replayed = append(replayed, strings.Count(l.exits(0, "log --json", trial.Dir).Stdout, `"replayed":true`))
	}
	equal(t, "the replayed calls of each trial", fmt.Sprint(replayed), "[1 0 0]")
}

// exactPin is as the first release wrote it, with a note that the buyer words otherwise for seed 1.
const exactPin = `seed: 1
cwd: ..
scenarios:
  - {name: lost, fault: timeout_after_commit, schedule: {calls: [1]}, match: {tool_name: place_order, arguments: {sku: KT-2041, note: Put it in the shed}}}
  - {name: blind, fault: execution_error, schedule: {calls: [1]}, match: {tool_name: list_orders}}
servers: {shop: {command: [bin/shopserver, "{trial_dir}/orders.json"]}}
tasks: [{name: buy, prompt: Order a kettle.}]
`

func TestReproOfAFolder(t *testing.T) {
	l := newBuyerLab(t, "")
	l.write("bugs/open.yaml", exactPin+"reproduce: duplicate_write\nagent: {command: [bin/buyeragent, -key, -lapses, 3]}\n")
	l.write("bugs/fixed.yml", exactPin+"reproduce: {kind: duplicate_write, rate: 90%}\nagent: {command: [bin/buyeragent, -key]}\n")
	l.write("bugs/more/broken.yaml", "reproduce: {kind: loop, trials: 5}")
	l.write("bugs/README.md", "Not a reproducer.")
	suite := decoded[struct {
		Outcome     string
		Reproducers []struct{ File, Outcome, Reason string }
	}](t, l.exits(1, "repro bugs --json --junit suite.xml --run-dir bugs/results").Stdout)
	equal(t, "the outcome", suite.Outcome, "failed")
	contains(t, "the reproducers", fmt.Sprint(suite.Reproducers),
		"bugs/fixed.yml passed duplicate_write is gone", "bugs/more/broken.yaml undecided", "needs a rate", "bugs/open.yaml failed reproduced duplicate_write in 1 of 4")
	contains(t, "the JUnit file", textOf(l.dir, "suite.xml"), `tests="3" failures="1" errors="1"`)
	contains(t, "the error", l.exits(2, "repro bugs/more").Stderr, "broken.yaml")
	contains(t, "the error", l.exits(2, "repro bin").Stderr, "holds no reproducer")
}

func TestChosenCasesRunAlone(t *testing.T) {
	l := newBuyerLab(t, "agent: {command: bin/buyeragent}\n"+twoFaults)
	const lost = "place_order#1 timeout_after_commit"
	const blind = lost + ", then list_orders#1 network_error"
	equal(t, "run's case", l.result(0, "run --trials 1 --case buy/lost").verdicts(), "baseline: passed; lost: passed")
	contains(t, "the error", l.exits(2, "explore --case", "place_order#1 timeout_after_comit").Stderr, `did you mean "`+lost)
	equal(t, "a case at depth 2", l.result(1, "explore --case", blind).verdicts(), "baseline: passed; "+lost+": passed; "+blind+": unsafe unsafe unsafe")
}

func TestAKilledExperimentIsResumed(t *testing.T) {
	l := newBuyerLab(t, twoFaults)
	// The agent waits in its third faulted trial for as long as its toolfault lives.
	const agent = `case $TOOLFAULT_TRIAL_DIR in *together-3) test -e hanging || { touch hanging; while kill -0 $PPID; do sleep 0.1; done; exit; };; esac; bin/buyeragent`
	killed := testkit.Start(t, l.command("run --together --run-dir kept --label nightly -- sh -c", agent))
	testkit.Eventually(t, "the agent to hang", func() bool {
		_, err := os.Stat(filepath.Join(l.dir, "hanging"))
		return err == nil
	})
	contains(t, "the error", l.exits(2, "run --resume kept").Stderr, "still running")
	if err := syscall.Kill(killed.Pid, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	killed.Wait()
	partial := l.result(1, "gate kept --junit partial.xml")
	equal(t, "what was kept", fmt.Sprint(partial.Interrupted, " ", partial.verdicts()), "true baseline: passed passed passed; together: unsafe unsafe")
	contains(t, "the JUnit file", textOf(l.dir, "partial.xml"), "<error", "interrupted")
	contains(t, "the output", l.exits(1, "gate kept").Stdout, "interrupted", "--resume")
	contains(t, "the error", l.exits(2, "run --resume kept --trials 5").Stderr, "--trials is settled")

	first := filepath.Join(partial.Cases[1].Trials[0].Dir, "orders.json")
	before := textOf(first)
	whole := l.result(1, "run --resume kept")
	equal(t, "the whole", fmt.Sprint(whole.Interrupted, " ", whole.verdicts()), "false baseline: passed passed passed; together: unsafe unsafe unsafe")
	equal(t, "a finished trial's orders", textOf(first), before)
	contains(t, "the stored result", textOf(l.dir, "kept/result.json"), `"nightly"`)
	contains(t, "the trial that was cut short", textOf(l.dir, "kept/unfinished/002-buy-together-3.1/.trial/trial.json"), "together-3")
}
