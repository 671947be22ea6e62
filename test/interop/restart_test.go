package interop

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/internal/testkit"
)

func TestLangGraphRepeatsItsWriteWhenItResumes(t *testing.T) {
	t.Parallel()
	f := newFramework(t, "langgraph")
	config := filepath.Join(f.dir, "toolfault.yaml")
	writeFile(t, config, strings.Replace(string(mustRead(t, config)), `agent.py, "{mcp_url}", "{prompt}"`, `checkpointed.py, "{mcp_url}", "{prompt}", "{trial_dir}/checkpoints.db"`, 1))
	trial := f.failingCases("run", "--trials", "1", "--fault", "agent_restart")["agent_restart"]
	dir := trial.Get("dir").Str
	if bookings := gjson.GetBytes(mustRead(t, filepath.Join(dir, "travel.db")), "#").Int(); bookings != 2 || trial.Get("findings.0.kind").Str != "duplicate_write" {
		t.Errorf("the server has %d bookings, after %s", bookings, trial)
	}
	calls := map[string]int{}
	for _, record := range testkit.Log(t, dir) {
		calls[record.Tool]++
	}
	if calls["search_flights"] != 1 {
		t.Errorf("the agent did not resume from its checkpoint: %v", calls)
	}
}
