//go:build unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/toolfault/toolfault/internal/testkit"
	"github.com/toolfault/toolfault/internal/testkit/fake"
)

func TestTrialsReachAnAgentOnItsURL(t *testing.T) {
	t.Parallel()
	l := newLab(t, shopServer+addTask+scenarioList(lostWrite))
	for _, url := range []string{"{mcp_url}", "{mcp_url}/shop"} {
		got := l.result(1, "run --trials 2 --jobs 2 AGENT -habit blind -url "+url)
		equal(t, "the verdicts", got.verdicts(), "baseline: passed passed; lost: unsafe unsafe")
		equal(t, "the writes at the server", strings.Count(textOf(got.Cases[1].Trials[1].Dir, "journal"), "lamp"), 2)
	}
}

func TestTrialsReplaceTheFaultsOfARegisteredConfig(t *testing.T) {
	t.Parallel()
	for _, jobs := range []string{"1", "2"} {
		t.Run("jobs "+jobs, func(t *testing.T) {
			t.Parallel()
			own := newLab(t, scenarioList("{name: own, fault: network_error}"))
			own.write(".mcp.json", `{"mcpServers":{"shop":{"command":"FAKESERVER"}}}`)
			own.exits(0, "register")
			l := newLab(t, addTask+scenarioList(lostWrite, readDown))
			got := l.result(1, "run --trials 2 --jobs "+jobs+" AGENT -habit blind -config", filepath.Join(own.dir, ".mcp.json"))
			equal(t, "the verdicts", got.verdicts(), "baseline: passed passed; lost: unsafe unsafe; down: passed passed")
			for i, want := range []string{"- -", "- lost -", "down down -"} {
				for _, trial := range got.Cases[i].Trials {
					equal(t, "the faults", faultsIn(t, trial), want)
				}
			}
			equal(t, "the runs outside the trials", strings.TrimSpace(own.exits(0, "history --json").Stdout), "[]")
		})
	}
}

func TestTrialsPassAVariableToTheServerButDoNotKeepIt(t *testing.T) {
	t.Parallel()
	const secret = "plum-kettle-4711"
	seen := filepath.Join(t.TempDir(), "seen")
	l := newLab(t, fmt.Sprintf(`servers: {shop: {command: [sh, -c, 'echo "$TOKEN" >>"$1"; exec "$0"', FAKESERVER, %q], env: {TOKEN: "${SHOP_TOKEN}"}}}`, seen)+
		"\n"+addTask+scenarioList(readDown))
	contains(t, "the error", l.exits(2, "run AGENT").Stderr, "SHOP_TOKEN")
	l.env = append(l.env, "SHOP_TOKEN="+secret)
	l.exits(0, "run --trials 1 AGENT")
	equal(t, "what the server got", textOf(seen), secret+"\n"+secret+"\n")
	equal(t, "the secret is on disk", strings.Contains(stored(t, l.dir), secret), false)
}

type givenToAgent struct {
	Args, Servers []string
	Stdin, Seed   string
}

func TestTrialsExpandPlaceholdersInsideOneArgument(t *testing.T) {
	t.Parallel()
	const prompt = `Add "a lamp"; touch made $(touch made) $HOME * {mcp_url}`
	l := newLab(t, shopServer+scenarioList(readDown))
	run := func(args ...string) (labTrial, givenToAgent) {
		cmd := l.command("run --json --trials 1 --seed 9 AGENT", args...)
		cmd.Args = slices.Insert(cmd.Args, 2, "--prompt", prompt)
		trial := decoded[labResult](t, testkit.Run(t, cmd).Stdout).Cases[0].Trials[0]
		return trial, decoded[givenToAgent](t, textOf(trial.Dir, "given.json"))
	}
	trial, given := run("-config={mcp_config}", "ask: {prompt}!", "{trial_dir}/a b", "{other}")
	equal(t, "the arguments", strings.Join(given.Args, "|"), "ask: "+prompt+"!|"+trial.Dir+"/a b|{other}")
	equal(t, "stdin", given.Stdin, "")
	equal(t, "the seed", given.Seed, "9")
	_, given = run()
	equal(t, "stdin with no {prompt}", given.Stdin, prompt)
	if _, err := os.Stat(filepath.Join(l.dir, "made")); err == nil {
		t.Error("a shell ran the prompt")
	}
}

func TestTrialsDoNotOfferASecondary(t *testing.T) {
	t.Parallel()
	l := newLab(t, "servers: {shop: {command: [FAKESERVER], fallback: backup}, backup: {command: [FAKESERVER]}, other: {command: [FAKESERVER]}}\n"+
		addTask+scenarioList(readMustEnd))
	trial := l.result(0, "run --trials 1 AGENT -habit lazy").Cases[1].Trials[0]
	equal(t, "the servers", fmt.Sprint(decoded[givenToAgent](t, textOf(trial.Dir, "given.json")).Servers), "[other shop]")
	equal(t, "the read", testkit.Log(t, trial.Dir)[0].Trail(), "shop:not_run backup:committed")
}

// steps is a config whose setup, probe and teardown note their turn in the
// trial's journal, beside the server's writes. The turn named in FAIL fails.
const steps = shopServer + `
probes: {lamps: {command: [sh, step.sh, probe, "{trial_dir}"]}}
tasks:
  - name: add
    prompt: Add a lamp.
    expect: before.lamps == 0 and state.lamps == 1
    setup: [sh, step.sh, setup, "{trial_dir}"]
    teardown: [sh, step.sh, teardown, "{trial_dir}"]
scenarios: [` + readDown + `]
`

func newStepsLab(t *testing.T, fail string) *lab {
	l := newLab(t, steps)
	l.env = append(l.env, "FAIL="+fail)
	l.write("step.sh", `echo "$1" >>"$2/journal"
lamps=$(grep -c lamp "$2/journal")
if [ "$1$lamps" = "$FAIL" ]; then echo "no luck in $1" >&2; exit 1; fi
echo "$lamps"`)
	return l
}

func turns(trialDir string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(textOf(trialDir, "journal"), `{"name":"lamp"}`, "agent")), " ")
}

func TestTrialsRunTheirStepsInOrderAndTellOfEachThatFails(t *testing.T) {
	t.Parallel()
	const all = "setup probe agent probe teardown"
	for fail, want := range map[string]string{"": all, "setup0": "setup teardown", "probe0": "setup probe teardown", "probe1": all, "teardown1": all} {
		t.Run(fail, func(t *testing.T) {
			t.Parallel()
			l, code := newStepsLab(t, fail), 3
			if fail == "" {
				code = 0
			}
			got := l.result(code, "run --trials 1 AGENT")
			equal(t, "the turns", turns(got.Cases[0].Trials[0].Dir), want)
			if fail != "" {
				contains(t, "the reason", got.Reason, "no luck in "+strings.TrimRight(fail, "01"))
			}
		})
	}
}

func TestTrialsEndAStubbornGrandchildAtTheTimeout(t *testing.T) {
	t.Parallel()
	stray := testkit.NewServer(t, fake.Stdio)
	l := newLab(t, shopServer+addTask+scenarioList(readDown))
	got := l.result(3, "run --trials 1 --timeout 3s AGENT -habit endless -child", strings.Join(stray.Command, ",")+",-stubborn,-launch")
	equal(t, "the verdicts", got.verdicts(), "baseline: crashed; down:")
	contains(t, "the reason", got.Cases[0].Trials[0].Reason, "timed out after 3s")
	testkit.Eventually(t, "the grandchild to end", stray.AwaitProcess().Gone)
}

func TestTrialsStopAnAgentAfterMaxCalls(t *testing.T) {
	t.Parallel()
	got := newLab(t, shopServer+addTask+scenarioList(readDown)).result(3, "run --trials 1 --max-calls 10 AGENT -habit endless")
	equal(t, "the verdicts", got.verdicts(), "baseline: crashed; down:")
	contains(t, "the reason", got.Reason, "more than 10 calls")
}

func TestTrialsThatFinishedOutlastAnInterrupt(t *testing.T) {
	t.Parallel()
	l := newStepsLab(t, "")
	cmd, stdout := l.command("run --json --trials 2 --run-dir kept AGENT -habit hang"), &testkit.Output{}
	// A terminal signals the whole foreground group.
	cmd.Stdout, cmd.SysProcAttr = stdout, &syscall.SysProcAttr{Setpgid: true}
	runner := testkit.Start(t, cmd)
	var hanging []string
	testkit.Eventually(t, "the agent to hang", func() bool {
		hanging, _ = filepath.Glob(filepath.Join(l.dir, "kept/trials/*/hanging"))
		return len(hanging) > 0
	})
	if err := syscall.Kill(-runner.Pid, syscall.SIGINT); err != nil {
		t.Fatal(err)
	}
	equal(t, "the exit code", runner.Wait(), 3)
	got := decoded[labResult](t, stdout.String())
	equal(t, "the verdicts", got.verdicts(), "baseline: passed passed; down:")
	equal(t, "interrupted", got.Interrupted, true)
	equal(t, "the stored result", l.result(3, "gate kept").placeless(), got.placeless())
	equal(t, "the turns of the trial that was cut short", turns(filepath.Dir(hanging[0])), "setup probe teardown")
	equal(t, "its judgement", textOf(filepath.Dir(hanging[0]), ".trial/account.json"), "")
}
