package interop

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"gopkg.in/yaml.v3"
)

type revision struct {
	name      string
	stateless bool
	scored    int
}

func eachRevision(t *testing.T, test func(*testing.T, revision)) {
	t.Helper()
	node(t)
	for _, r := range []revision{{"2025-11-25", false, 30}, {"2026-07-28", true, 37}} {
		t.Run(r.name, func(t *testing.T) { test(t, r) })
	}
}

// The conformance tests don't run in parallel with others, since the suite
// gives some notifications only a moment to arrive.

func TestConformanceBeforeAnHTTPServer(t *testing.T) {
	eachRevision(t, func(t *testing.T, r revision) {
		// Each run has its own server, as some scenarios change its lists.
		direct := runSuite(t, r, server{URL: referenceOverHTTP(t, r.stateless)})
		relayed := runSuite(t, r, serve(t, server{URL: referenceOverHTTP(t, r.stateless)}))
		checkScore(t, r, relayed)
		if len(relayed) != len(direct) {
			t.Errorf("%d scenarios ran, and %d without toolfault", len(relayed), len(direct))
		}
		for name, want := range direct {
			if got := relayed[name]; !slices.EqualFunc(got, want, check.equal) {
				t.Errorf("%s differs:\nrelayed %s\ndirect  %s", name, marshal(t, got), marshal(t, want))
			}
		}
	})
}

func TestConformanceBeforeAStdioServer(t *testing.T) {
	eachRevision(t, func(t *testing.T, r revision) {
		checkScore(t, r, runSuite(t, r, serve(t, server{Command: []string{reference(t)}})))
	})
}

// A check is one assertion of a scenario.
type check struct {
	ID      string `json:"id"`
	Status  string `json:"status"`
	Message string `json:"errorMessage,omitempty"`
	Details struct {
		// Result is compared too, since the suite can pass a wrong reply.
		Result json.RawMessage `json:"result,omitempty"`
	} `json:"details"`
}

func (c check) failed() bool { return c.Status == "FAILURE" }

func (c check) equal(other check) bool {
	return c.ID == other.ID && c.Status == other.Status && string(c.Details.Result) == string(other.Details.Result)
}

// runSuite returns the checks of each scenario, scored or not.
func runSuite(t *testing.T, r revision, s server) map[string][]check {
	t.Helper()
	dir := t.TempDir()
	cmd := batch(t, npmProgram(t, "conformance", "server", "--url", s.URL, "--requirements", r.name, "--output-dir", dir))
	out, err := cmd.CombinedOutput()
	folders, _ := os.ReadDir(dir)
	// It exits with 1 when a scored scenario fails, which the checks tell better.
	if cmd.ProcessState == nil || !slices.Contains([]int{0, 1}, cmd.ProcessState.ExitCode()) || len(folders) == 0 {
		t.Fatalf("the conformance suite: %v\n%s", err, out[max(0, len(out)-3000):])
	}
	folderName := regexp.MustCompile(`^server-(.+)-\d{4}-\d\d-\d\dT[\d-]+Z$`)
	scenarios := map[string][]check{}
	for _, folder := range folders {
		name := folderName.ReplaceAllString(folder.Name(), "$1")
		var checks []check
		text, err := os.ReadFile(filepath.Join(dir, folder.Name(), "checks.json"))
		if err == nil {
			err = json.Unmarshal(text, &checks)
		}
		if err != nil {
			t.Errorf("%s left no result: %v", name, err)
		}
		scenarios[name] = checks
	}
	return scenarios
}

// checkScore checks that every scenario which the revision requires has passed.
func checkScore(t *testing.T, r revision, scenarios map[string][]check) {
	t.Helper()
	passed := 0
	for _, name := range scoredScenarios(t, r) {
		checks := scenarios[name]
		if slices.ContainsFunc(checks, func(c check) bool { return c.Status == "SUCCESS" }) && !slices.ContainsFunc(checks, check.failed) {
			passed++
			continue
		}
		t.Errorf("%s did not pass", name)
		for _, c := range checks {
			if c.failed() {
				t.Logf("  %s: %s", c.ID, c.Message)
			}
		}
	}
	t.Logf("%d of %d scored scenarios passed", passed, r.scored)
	if passed != r.scored {
		t.Fail()
	}
}

func scoredScenarios(t *testing.T, r revision) []string {
	t.Helper()
	text, err := os.ReadFile("node_modules/@modelcontextprotocol/conformance/requirements/" + r.name + ".yaml")
	if err != nil {
		t.Fatal(err)
	}
	var requirements struct{ Server []string }
	if err := yaml.Unmarshal(text, &requirements); err != nil {
		t.Fatal(err)
	}
	return requirements.Server
}
