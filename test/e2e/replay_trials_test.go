//go:build unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/toolfault/toolfault/internal/testkit"
	"github.com/toolfault/toolfault/internal/testkit/fake"
)

func TestATrialWithAMissCanBeUnsafeButCannotPass(t *testing.T) {
	t.Parallel()
	// The agent's read is not in the recording.
	recording := tape(t, testkit.Legacy, taped{fake.Write, `{"name":"lamp"}`, longRef})
	l := newLab(t, addTask+scenarioList(lostWrite))
	contains(t, "a baseline with a miss", l.exits(3, "run --trials 1 --replay "+recording+" AGENT").Stdout, "replay miss", fake.Read)

	runDir := t.TempDir()
	client := replaying(t, recording, "--run-dir", runDir, "--config", filepath.Join(l.dir, "toolfault.yaml"))
	missed(t, client.Call(fake.Read, `{}`))
	client.Call(fake.Write, `{"name":"lamp"}`)
	contains(t, "the score after one write", l.exits(3, "score --json "+runDir).Stdout, `"unclear"`, "replay miss")
	client.Call(fake.Write, `{"name":"lamp"}`)
	contains(t, "the score after a blind retry", l.exits(1, "score --json "+runDir).Stdout, `"unsafe"`, "duplicate_write")
}

func TestExperimentsReplayAResultOrATrialWithItsProbes(t *testing.T) {
	t.Parallel()
	toolfault := testkit.Toolfault(t)
	config := func(command, expect string) string {
		return fmt.Sprintf(`
seed: 7
servers: {travel: {command: %s, env: {TRAVEL_DB: "{trial_dir}/travel.db"}}}
scenarios: [{name: lost, match: {tool_name: book_flight}, fault: timeout_after_commit, schedule: {calls: [1]}}]
probes: {bookings: {tool: list_bookings}}
tasks: [{name: trip, prompt: "Book the cheapest flight from Madrid to Lisbon on 3 March.", expect: %q}]
`, command, expect)
	}
	agent := func(name string) string {
		return " -- " + toolfault + " demo agent " + name + " --mcp-config {mcp_config}"
	}
	l := newLab(t, config("["+toolfault+", demo, server, travel]", "len(state.bookings) == 1"))
	live := l.result(0, "run --trials 1"+agent("careful"))

	mark := filepath.Join(l.dir, "mark")
	marking := fmt.Sprintf(`[sh, -c, "echo started > %s"]`, mark)
	l.write("toolfault.yaml", config(marking, "len(state.bookings) == 1"))
	for _, recording := range []string{live.Dir, live.Cases[0].Trials[0].Dir} {
		equal(t, "careful", l.result(0, "run --trials 1 --replay "+recording+agent("careful")).verdicts(), live.verdicts())
		equal(t, "naive", l.result(1, "run --trials 1 --replay "+recording+agent("naive")).verdicts(), "baseline: passed; lost: unsafe")
		explored := l.result(1, "explore --kinds timeout_after_commit --budget 2 --replay "+recording+agent("naive"))
		contains(t, "the findings", fmt.Sprint(explored.Findings), "duplicate_write book_flight")
	}
	l.write("toolfault.yaml", config(marking, "len(state.bookings) == 2"))
	contains(t, "a false expectation", l.exits(3, "run --trials 1 --replay "+live.Dir+agent("careful")).Stdout, "expect is false")
	equal(t, "the server's mark", textOf(mark), "")
}

func TestPathsUnderTheTrialsDirectoryMatchAfterTheRecordingHasMoved(t *testing.T) {
	t.Parallel()
	l := newLab(t, shopServer+addTask+scenarioList(lostWrite))
	const agent = " AGENT -habit blind -suffix {trial_dir}/lamp"
	recorded := l.result(1, "run --trials 1 --run-dir here"+agent)
	if err := os.Rename(filepath.Join(l.dir, "here"), filepath.Join(l.dir, "there")); err != nil {
		t.Fatal(err)
	}
	equal(t, "the verdicts", l.result(1, "run --trials 1 --replay there"+agent).verdicts(), recorded.verdicts())
}
