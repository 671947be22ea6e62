package interop

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/internal/testkit"
)

// Each example passes as it is. A copy whose agent has no idempotency key fails, as the examples say.
func TestExamplesInTestRunners(t *testing.T) {
	t.Parallel()
	toolfault := filepath.Dir(testkit.Toolfault(t))
	for _, c := range []struct{ folder, file, command string }{
		{"pytest", "test_agent.py", "python -m pytest -q"},
		{"vitest", "agent.test.ts", "NO_COLOR=1 node_modules/.bin/vitest run --no-cache"},
	} {
		t.Run(c.folder, func(t *testing.T) {
			t.Parallel()
			dir, bin := exampleCopy(t, c.folder), ""
			if c.folder == "pytest" {
				bin = frameworksBin(t)
			} else {
				bin = filepath.Dir(node(t))
				lendNodeModules(t, dir)
			}
			source := string(mustRead(t, filepath.Join(dir, c.file)))
			careless := strings.NewReplacer(`, "idempotency_key": str(uuid4())`, "", ", idempotency_key: randomUUID()", "").Replace(source)
			writeFile(t, filepath.Join(dir, strings.Replace(c.file, "agent", "careless", 1)), careless)
			got := runScript(t, dir, c.command, pathWith(toolfault, bin), "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1")
			output := got.Stdout + got.Stderr
			if !strings.Contains(output, "1 failed") || !strings.Contains(output, "3 passed") || !strings.Contains(output, "careless") || !strings.Contains(output, "unsafe") {
				t.Errorf("want the careless agent alone to fail, once, as unsafe:\n%s", output)
			}
		})
	}
	t.Run("go-test", func(t *testing.T) {
		t.Parallel()
		dir, program := exampleCopy(t, "go-test"), filepath.Join(t.TempDir(), "agent.test")
		build := batch(t, []string{"go", "test", "-tags", "faults", "-c", "-o", program})
		build.Dir, build.Env = filepath.Dir(example(t, "go-test", "agent_test.go")), os.Environ()
		if output, err := build.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		if got := runScript(t, dir, `"$PROGRAM" -test.v`, pathWith(toolfault), "PROGRAM="+program); got.Code != 0 || strings.Count(got.Stdout, "--- PASS") != 3 {
			t.Errorf("exit %d:\n%s%s", got.Code, got.Stdout, got.Stderr)
		}
	})
}
