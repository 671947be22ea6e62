package interop

import (
	"slices"
	"testing"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/testkit"
)

func TestTheOfficialClientRunsTasksUnderFaults(t *testing.T) {
	t.Parallel()
	runDir, config := t.TempDir(), testkit.Config(t, `scenarios:
  - {name: phantom, fault: {kind: phantom_success, body: Done}, schedule: {calls: [2]}}
  - {name: crash, fault: execution_error, schedule: {calls: [3]}}
  - {name: lost, fault: {kind: timeout_after_commit, min_ms: 0, max_ms: 0}, schedule: {calls: [4]}}`)
	client := []string{node(t), local(t, "peers/tasks.ts"), "clean,phantom,crash,lost"}
	shim := []string{testkit.Toolfault(t), "wrap", "--run-dir", runDir, "--config", config, "--"}
	got := testkit.Run(t, batch(t, slices.Concat(client, shim, npmProgram(t, "server-everything", "stdio"))))
	const want = "clean: # Research Report: clean\nphantom: Done\ncrash: a failed task\nlost: Request timed out\n"
	if got.Stdout != want {
		t.Errorf("the client saw\n%swant\n%s%s", got.Stdout, want, got.Stderr)
	}
	effects := testkit.Effects(testkit.Log(t, runDir))
	if !slices.Equal(effects, []call.Effect{call.Committed, call.NotRun, call.NotRun, call.Committed}) {
		t.Errorf("the effects are %v", effects)
	}
}
