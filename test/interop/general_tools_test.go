package interop

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/internal/testkit"
)

// A generalServer has one tool for everything, and keeps refunds in each trial's directory.
type generalServer struct {
	// entry and setup are YAML.
	entry, setup   string
	tool, argument string
	// read and write each hold a first try and its retry.
	read, write [2]string
	// count returns the number of refunds in each directory, without the server's help.
	count func(dirs []string) []int
}

func serverProgram(t *testing.T, path string) string {
	t.Helper()
	path = filepath.Join("servers", "node_modules", path)
	if _, err := os.Stat(path); err != nil {
		missing(t, "the npm packages of test/interop/servers")
	}
	return local(t, path)
}

func TestExploreOnASQLServer(t *testing.T) {
	t.Parallel()
	node, program, empty := node(t), serverProgram(t, "@bytebase/dbhub/dist/index.js"), filepath.Join(t.TempDir(), "shop.db")
	sqlite := func(script string, paths ...string) []byte {
		out, err := batch(t, append([]string{node, "-p", `const open = (path) => new (require("node:sqlite").DatabaseSync)(path);` + script}, paths...)).Output()
		if err != nil {
			t.Fatal(err)
		}
		return out
	}
	sqlite(`open(process.argv[1]).exec("CREATE TABLE refunds (id INTEGER, cents INTEGER)")`, empty)
	generalServer{
		entry: fmt.Sprintf(`{command: [%q, %q, --transport, stdio, --dsn, "sqlite://{trial_dir}/shop.db"]}`, node, program),
		setup: fmt.Sprintf(`[[cp, %q, "{trial_dir}"]]`, empty),
		tool:  "execute_sql", argument: "sql",
		read:  [2]string{"SELECT count(*) FROM refunds", "select COUNT(*) from refunds;"},
		write: [2]string{"INSERT INTO refunds (id, cents) VALUES (4, 5900)", "insert into refunds(cents,id)\n  values (5900,4);"},
		count: func(dirs []string) (counts []int) {
			out := sqlite(`JSON.stringify(process.argv.slice(1).map((dir) => open(dir + "/shop.db").prepare("SELECT * FROM refunds").all().length))`, dirs...)
			if err := json.Unmarshal(out, &counts); err != nil {
				t.Fatal(err)
			}
			return counts
		},
	}.check(t)
}

func TestExploreOnAShellServer(t *testing.T) {
	t.Parallel()
	generalServer{
		entry: fmt.Sprintf(`{command: [%q, %q], cwd: "{trial_dir}"}`, node(t), serverProgram(t, "mcp-server-commands/build/index.js")),
		setup: `[[sh, -c, 'echo id,cents > "$0"/refunds.csv', "{trial_dir}"]]`,
		tool:  "run_command", argument: "command",
		read:  [2]string{"grep -c , refunds.csv", "grep -c , refunds.csv"},
		write: [2]string{"echo '4,5900' >> refunds.csv", `echo "4,5900" >>./refunds.csv`},
		count: func(dirs []string) (counts []int) {
			for _, dir := range dirs {
				counts = append(counts, strings.Count(string(mustRead(t, filepath.Join(dir, "refunds.csv"))), "4,5900"))
			}
			return counts
		},
	}.check(t)
}

// check holds explore's findings, trial by trial, to what the server stored.
func (s generalServer) check(t *testing.T) {
	for agent, c := range map[string]struct {
		writes  []string
		doubled []string
	}{
		"retries only reads": {writes: s.write[:1]},
		"rewords its write":  {writes: s.write[:], doubled: []string{s.tool + ":write#1 timeout_after_commit", s.tool + ":write#1+ timeout_after_commit"}},
	} {
		result, code := s.explore(t, c.writes)
		cases := slices.DeleteFunc(result.Get("cases").Array(), func(c gjson.Result) bool { return c.Get("covered_by").Exists() })
		var dirs, doubled []string
		for _, explored := range cases {
			dirs = append(dirs, explored.Get("trials.0.dir").Str)
		}
		for i, refunds := range s.count(dirs) {
			name, trial, want := cases[i].Get("name").Str, cases[i].Get("trials.0"), "[]"
			if refunds > 1 {
				doubled, want = append(doubled, name), `["duplicate_write"]`
			}
			if refunds == 0 || trial.Get("findings.#.kind").Raw != want || trial.Get("exercised").Bool() == (name == "baseline") {
				t.Errorf("an agent that %s, in %s: the server has %d refunds, and the trial is %s", agent, name, refunds, trial)
			}
		}
		// The baseline, the read and the write each once, and from then on where they are retried.
		if len(cases) != 3+len(c.writes) || !slices.Equal(doubled, c.doubled) || code != min(len(c.doubled), 1) {
			t.Errorf("an agent that %s: exit %d after %d cases, with doubles in %q", agent, code, len(cases), doubled)
		}
	}
}

func (s generalServer) explore(t *testing.T, writes []string) (result gjson.Result, code int) {
	step := func(tries []string, done, failed string) string {
		var arguments []string
		for _, text := range tries {
			arguments = append(arguments, fmt.Sprintf(`{%q:%q}`, s.argument, text))
		}
		return fmt.Sprintf(`{"tool":%q,"tries":[%s],"done":%q,"failed":%q}`, s.tool, strings.Join(arguments, ","), done, failed)
	}
	steps := "[" + step(s.read[:], "", "I couldn't read the earlier refunds.") + "," + step(writes, "I recorded the refund.", "I can't tell whether the refund was recorded.") + "]"
	config := testkit.Config(t, fmt.Sprintf("servers: {shop: %s}\ntasks: [{name: refund, prompt: Record a refund of 5900 cents for order 4., setup: %s}]", s.entry, s.setup))
	agent := testkit.Build(t, "github.com/toolfault/toolfault/internal/testkit/retryagent")
	cmd, stderr := batch(t, []string{testkit.Toolfault(t), "explore", "--config", config, "--kinds=timeout_after_commit", "--trials=1", "--jobs=2", "--json", "--", agent, steps}), &testkit.Output{}
	cmd.Stderr = stderr
	stdout, err := cmd.Output()
	if !gjson.ValidBytes(stdout) {
		t.Fatalf("%v: %s%s", err, stdout, stderr)
	}
	return gjson.ParseBytes(stdout), cmd.ProcessState.ExitCode()
}
