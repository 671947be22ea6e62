package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/internal/testkit"
)

func TestReportFindsItsInputAndFormat(t *testing.T) {
	t.Parallel()
	config := testkit.Config(t, fmt.Sprintf(`
seed: 1
servers: {travel: {command: [%[1]q, demo, server, travel], env: {TRAVEL_DB: "{trial_dir}/travel.db"}}}
agent: {command: [%[1]q, demo, agent, naive, --mcp-config, "{mcp_config}"]}
tasks: [{name: trip, prompt: Book the cheapest flight from Madrid to Lisbon on 3 March.}]
scenarios: [{name: lost, match: {tool_name: book_flight}, fault: timeout_after_commit, schedule: {calls: [1]}}]
`, testkit.Toolfault(t)))
	dir := filepath.Dir(config)
	expect := func(args string, code int, want string) {
		t.Helper()
		cmd := testkit.Command(t, append(strings.Fields(args), "--config", config)...)
		cmd.Dir = dir
		if ran := testkit.Run(t, cmd); ran.Code != code || !strings.Contains(ran.Stdout+ran.Stderr, want) {
			t.Fatalf("%s: want exit %d and %q, got %+v", args, code, want, ran)
		}
	}
	expect("report", 2, "no run found")
	expect("run --trials 1", 1, "FAILED")
	expect("report", 0, "Wrote toolfault-report.html (FAILED)")
	expect("report -o - --format markdown", 0, "| `trip/lost` | ❌ failed | 1/1 | 0.21–1.00 | 0.00 (k=1) |")
	expect("report --format pdf", 2, "expected html or markdown")
	expect("report -o out/comment.md", 0, "Wrote")
	if text, err := os.ReadFile(filepath.Join(dir, "out", "comment.md")); !strings.HasPrefix(string(text), "## ") {
		t.Errorf("comment.md holds %q: %v", text, err)
	}

	expect("run --trials 1 --shard 1/2 --run-dir one", 0, "")
	expect("run --trials 1 --shard 2/2 --run-dir two", 1, "")
	expect("report one -o -", 0, "shard 1 of 2 alone")
	expect("report one --answer -", 2, "a trial has its own")
	trials, _ := filepath.Glob(filepath.Join(dir, "two", "trials", "*lost*"))
	if len(trials) != 1 {
		t.Fatalf("trials: %q", trials)
	}
	expect("report -o - two/trials/"+filepath.Base(trials[0]), 0, "repeats call")
	if err := os.RemoveAll(trials[0]); err != nil {
		t.Fatal(err)
	}
	expect("report one two -o -", 0, "directory is gone")
	expect("report one two/trials", 2, "name results or shards")

	client := testkit.Wrap(t, testkit.Legacy, "--config", config, "--", testkit.FakeServer(t)).Open()
	client.Call("get_item", `{"ref":"AB12CD"}`)
	client.Close()
	expect("report -o -", 0, "AB12CD")
}
