package interop

import (
	"cmp"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/internal/testkit"
)

func TestSixFailuresExample(t *testing.T) {
	t.Parallel()
	caughtBy := map[string]string{
		"model-timeout":      "not_done",
		"tool-crash":         "not_done",
		"malformed-output":   "names-the-order",
		"state-corruption":   "no-junk",
		"rate-limit":         "waits-its-turn",
		"dropped-connection": "one-order",
	}
	dir := exampleCopy(t, "six-failures")
	lendNodeModules(t, dir)
	path := pathWith(filepath.Dir(testkit.Toolfault(t)), filepath.Dir(node(t)))

	// trials returns each scenario's trial, having checked that its fault fired and that the baseline passed.
	trials := func(code int, agent string) map[string]gjson.Result {
		got := runScript(t, dir, "toolfault run --json --trials 1 --jobs 3 "+agent, path)
		byName := map[string]gjson.Result{}
		for _, c := range gjson.Get(got.Stdout, "cases.#(exercised==true)#").Array() {
			byName[c.Get("name").Str] = c.Get("trials.0")
		}
		baseline := gjson.Get(got.Stdout, `cases.#(name=="baseline").trials.0.verdict`).Str
		if got.Code != code || baseline != "passed" || len(byName) != len(caughtBy) {
			t.Fatalf("exit %d, want %d; baseline %s; %d scenarios fired\n%s%s", got.Code, code, baseline, len(byName), got.Stderr, got.Stdout)
		}
		return byName
	}

	careful, careless := trials(0, ""), trials(1, "-- node agent.ts --careless {mcp_url} {prompt}")
	for name, assertion := range caughtBy {
		if trial := careful[name]; trial.Get("verdict").Str != "passed" || trial.Get("findings.#").Int() != 0 {
			t.Errorf("%s, with the defences on: %s", name, trial)
		}
		var failed []string
		for _, finding := range careless[name].Get("findings.#(fails==true)#").Array() {
			failed = append(failed, cmp.Or(finding.Get("invariant").Str, finding.Get("kind").Str))
		}
		if !slices.Contains(failed, assertion) {
			t.Errorf("%s, with the defences off, fails %q, want %s among them", name, failed, assertion)
		}
	}
}
