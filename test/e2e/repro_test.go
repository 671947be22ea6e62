//go:build unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/toolfault/toolfault/internal/testkit"
)

const twentyFaults = `scenarios:
  - {name: flaky, fault: network_error, match: {tool_name: find_product}, schedule: {calls: [1, 2, 3, 4, 5, 6, 7, 8]}}
  - {name: slow, fault: {kind: latency, max_ms: 2}, match: {tool_name: find_product}}
  - {name: refused, fault: network_error, match: {tool_name: place_order}, schedule: {calls: [1, 2, 3, 4, 5, 7, 8, 9, 10]}}
  - {name: lost, fault: timeout_after_commit, match: {tool_name: place_order}, schedule: {calls: [6]}}
  - {name: blind, fault: execution_error, match: {tool_name: list_orders}}
`

const twoFaults = `scenarios:
  - {name: lost, fault: timeout_after_commit, match: {tool_name: place_order}, schedule: {calls: [1]}}
  - {name: blind, fault: execution_error, match: {tool_name: list_orders}}
`

// newBuyerLab has a shop and its buyer in bin/, so that each path in its config is relative.
func newBuyerLab(t *testing.T, more string) *lab {
	t.Parallel()
	l := newLab(t, `servers:
  shop:
    command: [bin/shopserver, "{trial_dir}/orders.json"]
    env: {SHOP_TOKEN: "${SHOP_TOKEN}"}
probes: {note: {command: cat note.txt}}
tasks:
  - {name: buy, prompt: Order a kettle., setup: test -f note.txt}
`+more)
	l.env = append(l.env, "SHOP_TOKEN=s3cr3t-of-the-shop")
	l.write("note.txt", "1")
	l.write("bin/.keep", "")
	for _, name := range []string{"shopserver", "buyeragent"} {
		if err := os.Symlink(testkit.Build(t, "github.com/toolfault/toolfault/internal/testkit/"+name), filepath.Join(l.dir, "bin", name)); err != nil {
			t.Fatal(err)
		}
	}
	return l
}

func (l *lab) in(dir string) *lab { return &lab{t: l.t, dir: dir, env: l.env} }

type shrunk struct {
	Finished      bool
	Fired, Trials int
	Finding       struct{ Kind string }
	Scenarios     []struct{ Name string }
}

func (l *lab) minimized(line string) shrunk {
	l.t.Helper()
	return decoded[shrunk](l.t, l.exits(0, "minimize --json "+line).Stdout)
}

func TestReproTwoOfTwentyFaults(t *testing.T) {
	l := newBuyerLab(t, twentyFaults)
	l.in(filepath.Join(l.dir, "bin")).exits(1, "run --config ../toolfault.yaml --together --trials 1 -- ./buyeragent")
	got := l.minimized("--finding duplicate_write -o bugs/twice.yaml")
	equal(t, "the faults that fired", got.Fired, 20)
	equal(t, "those that are left", fmt.Sprint(got.Scenarios), "[{place_order#1 timeout_after_commit} {list_orders#1 execution_error}]")
	file := filepath.Join(l.dir, "bugs/twice.yaml")
	contains(t, "the file", textOf(file), "${SHOP_TOKEN}")
	equal(t, "a secret or an absolute path", strings.Contains(textOf(file), "s3cr3t") || strings.Contains(textOf(file), l.dir), false)

	elsewhere, buyer := l.in(t.TempDir()), filepath.Join(l.dir, "bin/buyeragent")
	contains(t, "the reason", elsewhere.result(1, "repro --junit out.xml", file).Reason, "reproduced duplicate_write on place_order in 1 of 1")
	contains(t, "the JUnit file", textOf(elsewhere.dir, "out.xml"), "<failure")
	contains(t, "the reason", elsewhere.result(0, "repro", file, "--", buyer, "-key").Reason, "is gone")
	contains(t, "the reason", elsewhere.result(3, "repro", file, "--", buyer, "-product", "mug").Reason, "no longer fire")

	contains(t, "the error", l.exits(2, "minimize -o bugs/twice.yaml").Stderr, "--force")
	again := l.minimized("bugs/twice.yaml -o bugs/twice.yaml")
	equal(t, "what a second pass leaves", fmt.Sprint(again.Scenarios), fmt.Sprint(got.Scenarios))
	elsewhere.exits(1, "repro", file)
}

func TestReproValueFaultDrawsTheSameValues(t *testing.T) {
	l := newBuyerLab(t, `agent: {command: [bin/buyeragent, {prompt}]}
invariants: [{id: real-sku, check: 'all([c.arguments.sku == "KT-2041" for c in calls if c.tool == "place_order"])'}]
scenarios:
  - {name: flaky, fault: network_error, match: {tool_name: find_product}, schedule: {calls: [1, 2]}}
  - {name: wrong, fault: {kind: wrong_values, paths: [products.0.sku]}, match: {tool_name: find_product}}
`)
	ordered := func(dir string) string {
		_, sku, _ := strings.Cut(l.exits(0, "log --json", dir).Stdout, `"changes":[{`)
		sku, _, _ = strings.Cut(sku, "}")
		return sku
	}
	first := l.result(1, "run --together --trials 1").Cases[1].Trials[0].Dir
	file := filepath.Join(t.TempDir(), "sku.yaml")
	equal(t, "the faults", fmt.Sprint(l.minimized(first+" --finding invariant -o "+file).Scenarios), "[{find_product#1 wrong_values}]")
	contains(t, "the change", ordered(first), `"to"`)
	equal(t, "the change", ordered(l.in(t.TempDir()).result(1, "repro", file).Cases[0].Trials[0].Dir), ordered(first))
}

func TestReproOnARecording(t *testing.T) {
	l := newBuyerLab(t, "agent: {command: bin/buyeragent}\n"+twoFaults)
	l.exits(1, "run --together --trials 1 --run-dir recording")
	if err := os.Remove(filepath.Join(l.dir, "bin/shopserver")); err != nil {
		t.Fatal(err)
	}
	contains(t, "the notice", l.exits(0, "minimize recording --replay recording -o bugs/offline.yaml").Stderr, "No server takes real writes")
	file, elsewhere := filepath.Join(l.dir, "bugs/offline.yaml"), l.in(t.TempDir())
	elsewhere.exits(1, "repro", file)
	contains(t, "the reason", elsewhere.result(3, "repro", file, "--", filepath.Join(l.dir, "bin/buyeragent"), "-product", "mug").Reason, "replay miss")
}

func TestReproIsNotWrittenForAFailureThatIsGone(t *testing.T) {
	l := newBuyerLab(t, "agent: {command: bin/buyeragent}\n"+twoFaults)
	l.exits(1, "run --together --trials 1")
	contains(t, "the error", l.exits(3, "minimize --finding loop -o bug.yaml").Stderr, "nothing to minimize")
	ran := l.exits(3, "minimize -o bug.yaml -- bin/buyeragent -key")
	contains(t, "the notice", ran.Stderr, "Real writes go to: shop.")
	contains(t, "the error", ran.Stderr, "did not reproduce duplicate_write")
	equal(t, "the file", textOf(l.dir, "bug.yaml"), "")
}

func TestReproIsSavedOnAnInterrupt(t *testing.T) {
	// The third trial of minimize comes after the baseline and the confirmation.
	l := newBuyerLab(t, `agent: {command: [sh, -c, 'case $TOOLFAULT_TRIAL_DIR in */0003) touch hanging; sleep 600;; esac; bin/buyeragent']}`+"\n"+twoFaults)
	l.exits(1, "run --together --trials 1")
	process := testkit.Start(t, l.command("minimize -o bug.yaml"))
	testkit.Eventually(t, "the agent to hang", func() bool {
		_, err := os.Stat(filepath.Join(l.dir, "hanging"))
		return err == nil
	})
	if err := syscall.Kill(process.Pid, syscall.SIGINT); err != nil {
		t.Fatal(err)
	}
	equal(t, "the exit code", process.Wait(), 3)
	contains(t, "the file", textOf(l.dir, "bug.yaml"), "needs at most 2")
	l.exits(1, "repro bug.yaml")
}

func TestReproFromAnIncident(t *testing.T) {
	l := newBuyerLab(t, "agent: {command: bin/buyeragent}\n")
	const (
		find  = `{"v":1,"seq":1,"server":"prod","tool":"find_product","write":false,"arguments":{"name":"kettle"},"effect":"committed","ending":"answered","shown":{"result":{}}}` + "\n"
		order = `{"v":1,"seq":2,"server":"prod","tool":"place_order","write":true,"arguments":{"sku":"KT-2041","quantity":1},"effect":"unknown","ending":"cancelled","shown":null}` + "\n"
		list  = `{"v":1,"seq":3,"server":"prod","tool":"list_orders","write":false,"effect":"failed","ending":"answered","shown":{"error":{"code":-32603,"message":"database is locked"}}}` + "\n"
	)
	l.write("calm.jsonl", find)
	contains(t, "the output", l.exits(0, "repro --from calm.jsonl -o bug.yaml").Stdout, "nothing was written")
	l.write("incident.jsonl", find+order+list)
	contains(t, "the output", l.exits(0, "repro --from incident.jsonl -o bug.yaml").Stdout, "can't tell whether it landed")
	equal(t, "the finding", l.result(1, "repro bug.yaml").Findings[0].Kind, "duplicate_write")
	l.exits(0, "repro bug.yaml -- bin/buyeragent -key")

	bare := l.in(t.TempDir())
	bare.exits(0, "repro -o stub.yaml --from", filepath.Join(l.dir, "incident.jsonl"))
	contains(t, "the file", textOf(bare.dir, "stub.yaml"), "replay: ")
	bare.exits(0, "validate stub.yaml")
	contains(t, "the error", bare.exits(2, "repro stub.yaml").Stderr, "which agent?")
}
