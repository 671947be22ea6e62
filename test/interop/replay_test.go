package interop

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/internal/testkit"
)

func TestARecordingOfServerMemoryStandsInForIt(t *testing.T) {
	t.Parallel()
	dir, recording := t.TempDir(), t.TempDir()
	program, launcher := npmProgram(t, "server-memory"), filepath.Join(dir, "memory.mjs")
	writeFile(t, launcher, `import {pathToFileURL} from "node:url"; await import(pathToFileURL(`+string(marshal(t, program[1]))+`));`)
	memory := server{Command: []string{program[0], launcher}, Env: map[string]string{"MEMORY_FILE_PATH": filepath.Join(dir, "memory.jsonl")}}
	create := toolCall("create_entities", object{"entities": []object{{"name": "Lisbon", "entityType": "city", "observations": []string{}}}})
	refused := toolCall("add_observations", object{"observations": []object{{"entityName": "Atlantis", "contents": []string{"wet"}}}})
	calls := []request{toolCall("read_graph", object{}), create, refused, toolCall("read_graph", object{})}
	live := sdk1.run(t, wrap(t, memory, "--run-dir", recording), calls)
	if !strings.Contains(live.Outcomes[3].String(), "Lisbon") || !live.Outcomes[2].failed() {
		t.Fatalf("the live server answered %v", live.Outcomes)
	}
	if err := os.Remove(launcher); err != nil {
		t.Fatal(err)
	}
	for c, through := range map[client]front{sdk1: wrap, client2: serve} {
		got := c.run(t, through(t, memory, "--replay", recording), calls)
		if !sameJSON(marshal(t, got), marshal(t, live)) {
			t.Errorf("%s got %v, want %v, and the same tools", c, got.Outcomes, live.Outcomes)
		}
	}

	var requests atomic.Int32
	mark := filepath.Join(dir, "mark")
	config := testkit.Config(t, "scenarios: [{name: lost, fault: timeout_after_commit, match: {tool_name: create_entities}, schedule: {calls: [1]}}]")
	for _, absent := range []server{
		{Command: []string{program[0], "-e", `fs.writeFileSync(process.argv[1], "")`, mark}},
		{URL: testkit.Listen(t, func(http.ResponseWriter, *http.Request) { requests.Add(1) }).URL},
	} {
		runDir := t.TempDir()
		got := sdk1.run(t, wrap(t, absent, "--replay", recording, "--config", config, "--run-dir", runDir), []request{create, create}).Outcomes
		if !got[0].failed() || got[1].failed() {
			t.Errorf("the write and its retry gave %v", got)
		}
		scored := testkit.Run(t, testkit.Command(t, "score", "--json", runDir))
		if scored.Code != 1 || !strings.Contains(scored.Stdout, `"duplicate_write"`) {
			t.Errorf("the blind retry was scored as %+v", scored)
		}
	}
	if exists(mark)() || requests.Load() > 0 {
		t.Errorf("a server was started: %t; it got %d requests", exists(mark)(), requests.Load())
	}
}

func TestMocksPassTheOfficialClientsOutputValidation(t *testing.T) {
	t.Parallel()
	for name, args := range map[string][]string{"server-memory": nil, "server-filesystem": {t.TempDir()}, "server-everything": {"stdio"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			offer, file, runDir := inspect(t, server{Command: npmProgram(t, name, args...)}), filepath.Join(t.TempDir(), "offer.json"), t.TempDir()
			writeFile(t, file, offer.Raw)
			var tools []gjson.Result
			var calls []request
			for _, tool := range offer.Get("tools").Array() {
				// The client itself refuses a plain call to a tool that must run as a task.
				if tool.Get("execution.taskSupport").Str != "required" {
					tools, calls = append(tools, tool), append(calls, toolCall(tool.Get("name").Str, object{}))
				}
			}
			mock := server{Command: []string{testkit.Toolfault(t), "wrap", "--run-dir", runDir, "--mock", file}}
			for i, got := range sdk1.run(t, mock, calls).Outcomes {
				if got.failed() || gjson.GetBytes(got.Result, "structuredContent").Exists() != tools[i].Get("outputSchema").Exists() {
					t.Errorf("%s gave %s", calls[i].Params.Name, got)
				}
			}
			log := testkit.Run(t, testkit.Command(t, "log", "--json", runDir)).Stdout
			if marked := strings.Count(log, `"mocked":true`); marked != len(calls) || marked == 0 {
				t.Errorf("%d of %d records are marked as mocked", marked, len(calls))
			}
		})
	}
}
