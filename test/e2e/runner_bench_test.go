package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/toolfault/toolfault/internal/testkit"
)

// noDelay fires on every call, but changes neither the agent's calls nor their time.
const noDelay = "scenarios: [{name: no-delay, fault: {kind: latency, min_ms: 0, max_ms: 0}}]"

// BenchmarkRunnerCost compares a trial of `toolfault run` with a launch of the
// same agent on its server alone. own/bare is the difference as a ratio to that
// launch, and should be at most 2. The two take turns, so load falls on both.
func BenchmarkRunnerCost(b *testing.B) {
	const trials = 20 // half in the baseline, half with the fault
	agent, server, config := testkit.Build(b, plantedAgentPackage), testkit.Build(b, shopServerPackage), shopConfig(b, noDelay)
	var bare, run time.Duration
	for b.Loop() {
		for range trials {
			bare += launchBare(b, agent, server)
		}
		run += runTrials(b, agent, config, trials)
	}
	launches := float64(b.N * trials)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(bare.Seconds()*1000/launches, "bare-ms/launch")
	b.ReportMetric(run.Seconds()*1000/launches, "run-ms/trial")
	b.ReportMetric(float64(run-bare)/float64(bare), "own/bare")
}

func launchBare(b *testing.B, agent, server string) time.Duration {
	dir := b.TempDir()
	config := filepath.Join(dir, "mcp.json")
	entries := fmt.Appendf(nil, `{"mcpServers":{"shop":{"command":%q,"args":[%q]}}}`, server, filepath.Join(dir, "orders.json"))
	if err := os.WriteFile(config, entries, 0o600); err != nil {
		b.Fatal(err)
	}
	cmd := exec.Command(agent, config)
	cmd.Env = testkit.Env(b)
	answer, took := timeToExit(b, cmd)
	if !strings.Contains(answer, "order is placed") {
		b.Fatalf("the agent answered %q", answer)
	}
	return took
}

// runTrials includes toolfault's own start, and its scoring and storing of each trial.
func runTrials(b *testing.B, agent, config string, trials int) time.Duration {
	output, took := timeToExit(b, testkit.Command(b, "run", config, "--json", "--trials", fmt.Sprint(trials/2), "--", agent, "{mcp_config}"))
	var ran shopExperiment
	if err := json.Unmarshal([]byte(output), &ran); err != nil || len(ran.Cases) != 2 || len(ran.Cases[0].Trials)+len(ran.Cases[1].Trials) != trials {
		b.Fatalf("want %d trials in two cases, got %v: %.600s", trials, err, output)
	}
	return took
}

func timeToExit(b *testing.B, cmd *exec.Cmd) (stdout string, took time.Duration) {
	start := time.Now()
	ran := testkit.Run(b, cmd)
	took = time.Since(start)
	if ran.Code != 0 {
		b.Fatalf("%s: %+v", cmd, ran)
	}
	return ran.Stdout, took
}
