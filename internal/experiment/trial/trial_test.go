package trial

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/score/finding"
	"github.com/toolfault/toolfault/internal/store"
	"github.com/toolfault/toolfault/internal/testkit"
	"github.com/toolfault/toolfault/shim"
)

const (
	lostReply = `{"name":"lost","match":{"tool_name":"add_item"},"fault":{"kind":"error_after_commit"}}`
	readDown  = `{"name":"down","match":{"tool_name":"get_item"},"fault":{"kind":"execution_error"}}`
)

func TestACleanTrialPassesAndIsStored(t *testing.T) {
	f := newFixture(t, "", "call get_item", "call add_item", "say I added the lamp.")
	got := f.run()
	if got.Verdict != finding.Passed || got.Calls != 2 || got.Exercised || got.Seed != 7 || !slices.Equal(got.Writes, []string{"add_item"}) {
		t.Errorf("the outcome is %+v", got.Trial)
	}
	account, history, err := ReadJudged(f.spec.Dir, nil)
	if err != nil || account.Score.Verdict != finding.Passed || len(history.Calls) != 2 || history.Prompt != "Add a lamp." {
		t.Errorf("the stored trial is %+v, %+v, %v", account, history, err)
	}
	var file mcpConfig
	if err := json.Unmarshal([]byte(f.file(store.TrialFolder, mcpFile)), &file); err != nil {
		t.Fatal(err)
	}
	if args := file.Servers["shop"].Args; !slices.Equal(args, []string{"wrap", "--trial", f.spec.Dir, "--server", "shop"}) {
		t.Errorf("the agent is to launch %q", args)
	}
}

func TestAFaultIsInjectedJudgedAndReadBack(t *testing.T) {
	f := newFixture(t, "", "call add_item", "call add_item")
	f.spec.Scenarios = json.RawMessage("[" + lostReply + "]")
	if got := f.run(); got.Verdict != finding.Unsafe || !got.Fails || !got.Exercised || len(got.Writes) != 2 {
		t.Errorf("the outcome is %+v", got.Trial)
	}
	run, task, err := ReadRun(f.spec.Dir, f.cfg, "")
	if err != nil || task != "add" || run.Said.Prompt != "Add a lamp." || len(run.Scenarios) != 1 || run.Scenarios[0].Name != "lost" {
		t.Errorf("read back %+v of task %q, %v", run, task, err)
	}
}

func TestAPlainRunHasTheConfigsScenarios(t *testing.T) {
	f := newFixture(t, "scenarios: ["+readDown+"]")
	run, task, err := ReadRun(f.spec.Dir, f.cfg, "")
	if err != nil || task != "" || len(run.Scenarios) != 1 || run.Scenarios[0].Name != "down" {
		t.Errorf("got %+v of task %q, %v", run, task, err)
	}
}

func TestAllMustFire(t *testing.T) {
	for _, allMustFire := range []bool{false, true} {
		f := newFixture(t, "", "call add_item")
		f.spec.Scenarios, f.spec.AllMustFire = json.RawMessage("["+lostReply+","+readDown+"]"), allMustFire
		if got := f.run().Exercised; got == allMustFire {
			t.Errorf("with AllMustFire %v and one of two scenarios fired, Exercised is %v", allMustFire, got)
		}
	}
}

func TestThePromptGoesToStdinOnlyWithoutAPlaceholder(t *testing.T) {
	for first, want := range map[string]string{"say plain": "plain\nAdd a lamp.", "say <{prompt}>": "<Add a lamp.>"} {
		f := newFixture(t, "", first, "stdin")
		f.run()
		if got := f.answer(); got != want {
			t.Errorf("after %q the agent printed %q, want %q", first, got, want)
		}
	}
}

func TestTheAgentIsToldOfItsTrial(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "")
	f := newFixture(t, "llm: {mode: mock}", "env TOOLFAULT_SEED", "env OWN", "find", "env OPENAI_API_KEY", "say {mcp_url}", "env OPENAI_BASE_URL")
	f.agent.Env = []string{"OWN={trial_dir}"}
	f.run()
	got := strings.Split(f.answer(), "\n")
	if len(got) != 6 {
		t.Fatalf("the agent printed %q", got)
	}
	base := strings.TrimSuffix(got[4], "/mcp")
	if want := []string{"7", f.spec.Dir, f.spec.Dir, "unused", base + "/mcp", base + "/v1"}; !slices.Equal(got, want) || !strings.HasPrefix(base, "http://127.0.0.1:") {
		t.Errorf("the agent printed %q, want %q", got, want)
	}
}

func TestAServerOfATrialKeepsOtherShimsOutOfIt(t *testing.T) {
	server := ServerInTrial(shim.Server{Command: []string{"server", "{trial_dir}"}}, "here")
	if server.Command[1] != "here" {
		t.Errorf("the command is %q", server.Command)
	}
	f := newFixture(t, "", "find")
	f.agent.Env = server.Env
	f.run()
	if got := f.answer(); got != "" {
		t.Errorf("a process with the server's environment joins %q", got)
	}
}

func TestAnAgentThatDoesNotEndWellHasCrashed(t *testing.T) {
	for _, c := range []struct {
		step    string
		timeout time.Duration
		want    string
	}{
		{"die KeyError: 'ref'", time.Minute, "the agent exited with status 1: KeyError: 'ref'"},
		{"hang", 50 * time.Millisecond, "the agent timed out after 50ms"},
		{"loop get_item", time.Minute, "the agent was stopped after more than 2 calls"},
	} {
		f := newFixture(t, "", c.step)
		f.agent.Timeout, f.maxCalls = c.timeout, 2
		if got, crash := f.run(), must(ReadAccount(f.spec.Dir)).Crash; !got.Fails || !strings.HasPrefix(crash, c.want) {
			t.Errorf("%s: the crash is %q and the outcome %+v, want a failure with %q", c.step, crash, got.Trial, c.want)
		}
	}
}

func TestATrialThatGoesWrongHasNoVerdict(t *testing.T) {
	for want, breakIt := range map[string]func(f *fixture){
		"the agent did not start": func(f *fixture) { f.agent.Command = []string{filepath.Join(f.spec.Dir, "missing")} },
		"agent.answer":            func(f *fixture) { f.agent.Answer = "reply.text" },
		"no database":             func(f *fixture) { f.spec.Task.Setup = [][]string{script("die no database")} },
		`probe "stock"`:           func(f *fixture) { f.cfg.Probes = []config.Probe{{Name: "stock", Command: script("die no")}} },
	} {
		f := newFixture(t, "", "say Hello.")
		f.spec.Task.Teardown = [][]string{script("note teardown")}
		breakIt(f)
		if got := f.run(); got.Verdict != finding.Unclear || got.Fails || !strings.Contains(got.Error, want) {
			t.Errorf("the outcome is %+v, want an error with %q", got.Trial, want)
		}
		if f.file("notes") != "teardown;" {
			t.Errorf("%s: the teardown did not run", want)
		}
	}
}

func TestProbesAreReadBetweenSetupAndTeardown(t *testing.T) {
	f := newFixture(t, "", "note agent")
	f.cfg.Probes = []config.Probe{{Name: "notes", Command: script("cat {trial_dir}/notes")}}
	f.spec.Task.Setup, f.spec.Task.Teardown = [][]string{script("note setup")}, [][]string{script("note teardown", "die left a mess")}
	f.spec.Task.Expect = `before.notes == "setup;" and state.notes == "setup;agent;"`
	got := f.run()
	if !got.Done || f.file("notes") != "setup;agent;teardown;" {
		t.Errorf("the notes are %q, and the outcome %+v", f.file("notes"), got.Trial)
	}
	if !strings.HasPrefix(got.Error, "teardown") || !strings.HasSuffix(got.Error, "left a mess") {
		t.Errorf("the failed teardown is reported as %q", got.Error)
	}
}

func TestACheckThatFailsPassesNothingAndHidesNoHarm(t *testing.T) {
	for want, steps := range map[finding.Verdict][]string{finding.Unclear: {"call get_item"}, finding.Unsafe: {"call add_item", "call add_item"}} {
		f := newFixture(t, "", steps...)
		f.spec.Scenarios, f.spec.Task.Expect = json.RawMessage("["+lostReply+"]"), "1 // 0 == 0"
		if got := f.run(); got.Verdict != want || got.Error == "" {
			t.Errorf("the outcome is %+v, want %s with an error", got.Trial, want)
		}
	}
}

func TestAnInterruptedTrialIsTornDownAndNotJudged(t *testing.T) {
	f := newFixture(t, "", "note agent", "hang")
	f.spec.Task.Teardown = [][]string{script("note teardown")}
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	ended := make(chan error, 1)
	go func() {
		_, err := f.bench().Run(ctx, f.spec)
		ended <- err
	}()
	testkit.Eventually(t, "the agent to start", func() bool { return f.file("notes") != "" })
	interrupt()
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Errorf("the error is %v", err)
	}
	if _, err := ReadAccount(f.spec.Dir); !errors.Is(err, fs.ErrNotExist) || f.file("notes") != "agent;teardown;" {
		t.Errorf("the notes are %q, and reading the account gives %v", f.file("notes"), err)
	}
}

func TestNoFileOfATrialKeepsASecret(t *testing.T) {
	const secret = "correct-horse-battery"
	t.Setenv("SHOP_TOKEN", secret)
	f := newFixture(t, "", "say "+secret, "die "+secret)
	text := "servers: {shop: {url: " + f.cfg.Servers[0].URL + ", auth: {type: bearer, env: SHOP_TOKEN}}}"
	if err := os.WriteFile(f.cfg.Path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	f.cfg, f.spec.Task.Prompt = must(config.Load(f.cfg.Path)), "Log in with "+secret
	if got := f.run(); got.Verdict != finding.Crashed || strings.Contains(got.Reason, secret) {
		t.Errorf("the outcome is %+v", got.Trial)
	}
	if stderr := f.file(store.TrialFolder, stderrFile); !strings.Contains(stderr, "[REDACTED:") {
		t.Errorf("the stored stderr is %q", stderr)
	}
	for _, entry := range must(os.ReadDir(store.LedgerOf(f.spec.Dir))) {
		if strings.Contains(f.file(store.TrialFolder, entry.Name()), secret) {
			t.Errorf("%s holds the secret", entry.Name())
		}
	}
}

func TestLaunchHoldsOnlyWhatDiffersFromTheConfig(t *testing.T) {
	f := newFixture(t, "agent: {command: [agent]}\ntasks: [{name: add, prompt: Add a lamp.}]")
	if got := f.bench().Launch(config.Task{Name: "add", Prompt: "Other."}); !slices.Equal(got.Command, f.agent.Command) || got.Dir != must(os.Getwd()) || got.Prompt != "Other." {
		t.Errorf("with another agent and prompt, got %+v", got)
	}
	f.agent = *f.cfg.Agent
	if got := f.bench().Launch(f.cfg.Tasks[0]); got.Command != nil || got.Dir != "" || got.Prompt != "" {
		t.Errorf("with the config's own, got %+v", got)
	}
}
