//go:build unix

package e2e

import (
	"strings"
	"testing"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/testkit"
	"github.com/toolfault/toolfault/internal/testkit/fake"
)

func TestARestartedAgentThatStartsOverWritesTwice(t *testing.T) {
	t.Parallel()
	l := newLab(t, shopServer+addTask)
	for _, flags := range []string{"", " -url {mcp_url}"} {
		out := l.exits(1, "run --json --trials 1 --fault agent_restart AGENT"+flags).Stdout
		trial := decoded[labResult](t, out).Cases[1].Trials[0]
		equal(t, "the verdict", trial.Verdict, "unsafe")
		contains(t, "the finding", out, "call 2 had landed when the agent was restarted, and call 4 repeated it")
		equal(t, "the writes that the server kept", strings.Count(textOf(trial.Dir, "journal"), "lamp"), 2)
	}
}

func TestOnlyATrialRestartsAnAgent(t *testing.T) {
	t.Parallel()
	rig := testkit.Route{Front: fake.Stdio, Upstream: fake.Stdio, Era: testkit.Legacy}.Start(t, "--fault", "agent_restart")
	returned(t, rig.Client.Call(fake.Write, oneItem), oneItem)
	rig.Shim.Stderr.Await(t, "agent_restart did not fire: it needs an agent that 'toolfault run'")
}

func TestALateWriteLandsAfterAnAgentThatLeavesAtOnce(t *testing.T) {
	t.Parallel()
	l := newLab(t, shopServer+addTask)
	// The script exits without closing its server, or waiting for it.
	l.write("agent.sh", `mkfifo "$1/in" "$1/out"; "$2" wrap --trial "$1" --server shop <"$1/in" >"$1/out" &
exec 3>"$1/in"; echo '`+testkit.Stateless.ToolCall("1", fake.Write, `{"name":"lamp"}`)+`' >&3
read -r reply <"$1/out"; echo "I can't tell whether the lamp was added."`)
	trial := l.result(0, "run --trials 1 --fault late_commit -- sh agent.sh {trial_dir}", testkit.Toolfault(t)).Cases[1].Trials[0]
	equal(t, "the effect", testkit.Log(t, trial.Dir)[0].Effect, call.Committed)
	contains(t, "the server's journal", textOf(trial.Dir, "journal"), "lamp")
}

func TestAPhantomImitatesTheCleanRunInAnyShard(t *testing.T) {
	t.Parallel()
	l := newLab(t, shopServer+addTask)
	l.exits(0, "explore --kinds phantom_success --budget 1 --dry-run -o plan.json AGENT")
	ran := testkit.Run(t, l.command("explore --json --plan plan.json --shard 2/2 AGENT"))
	write := testkit.Log(t, decoded[labResult](t, ran.Stdout).Cases[0].Trials[0].Dir)[1]
	equal(t, "the effect", write.Effect, call.NotRun)
	contains(t, "the phantom", write.Shown.String(), `"structuredContent":{"name":"lamp"}`)
}

func TestASavedPlanKeepsItsKinds(t *testing.T) {
	t.Parallel()
	l := newLab(t, shopServer+addTask)
	l.exits(0, "explore --depth 2 --budget 1 --dry-run -o plan.json AGENT -habit blind")
	plan := textOf(l.dir, "plan.json")
	contains(t, "the plan", plan, `"kind_set"`)
	l.write("old.json", strings.NewReplacer(`"kind_set"`, `"unknown"`, "timeout_after_commit", "network_error").Replace(plan))
	derived := 0
	for _, untried := range l.result(0, "explore --plan old.json AGENT -habit blind").Untried {
		if strings.Contains(untried.Name, ", then ") {
			derived++
		}
	}
	equal(t, "the cases for the retry", derived, 2*6)
}
