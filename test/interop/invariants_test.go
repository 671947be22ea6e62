package interop

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/internal/testkit"
)

func TestSuggestedInvariantsCatchABadRefund(t *testing.T) {
	t.Parallel()
	dir, home := exampleCopy(t, "refund"), t.TempDir()
	lendNodeModules(t, dir)
	path, config := pathWith(filepath.Dir(testkit.Toolfault(t)), filepath.Dir(node(t))), filepath.Join(dir, "toolfault.yaml")
	toolfault := func(code int, command string) string {
		t.Helper()
		got := runScript(t, dir, "toolfault "+command, path, "HOME="+home)
		if got.Code != code {
			t.Fatalf("%s exited with %d, want %d\n%s%s", command, got.Code, code, got.Stderr, got.Stdout)
		}
		if code == 2 {
			return got.Stderr
		}
		return got.Stdout
	}
	baseline := func(code int, flags string) gjson.Result {
		t.Helper()
		return gjson.Get(toolfault(code, "run --json --trials 1 --jobs 2 -- node agent.ts "+flags+" {mcp_url}"), "cases.0.trials.0")
	}
	idOf := func(listed, words string) string {
		t.Helper()
		id := gjson.Get(listed, `candidates.#(statement%"*`+words+`*").id`).Str
		if id == "" {
			t.Fatalf("no candidate says %q:\n%s", words, listed)
		}
		return id
	}
	original := string(mustRead(t, config))

	fromSchemas := toolfault(0, "invariants suggest --json")
	baseline(0, "")
	listed := toolfault(0, "invariants suggest --json")
	once, total, reason := idOf(listed, "once for each order"), idOf(listed, "never more than the order's total"), idOf(listed, "one of")
	if idOf(fromSchemas, "once for each order") != once || gjson.Get(listed, "runs.#").Int() != 1 || gjson.Get(listed, "candidates.#").Int() != 5 {
		t.Errorf("want a stable id, and 5 candidates from 1 run:\n%s%s", fromSchemas, listed)
	}
	baseline(0, "--twice --too-much")

	if said := toolfault(2, "invariants accept "+total+" "+once[:len(once)-2]); !strings.Contains(said, `did you mean "`+once) {
		t.Errorf("a mistyped id gave %s", said)
	}
	if now := string(mustRead(t, config)); now != original {
		t.Fatalf("with nothing accepted, the config became\n%s", now)
	}
	toolfault(0, "invariants accept "+once+" "+total)
	toolfault(0, "invariants reject "+reason)
	if now := string(mustRead(t, config)); !strings.HasPrefix(now, original) {
		t.Errorf("the config became\n%s", now)
	}

	if err := os.RemoveAll(filepath.Join(dir, ".toolfault")); err != nil {
		t.Fatal(err)
	}
	for flag, id := range map[string]string{"--twice": once, "--too-much": total} {
		trial := baseline(3, flag) // a broken baseline leaves the faults untried
		toolfault(1, "score "+trial.Get("dir").Str)
		if found := trial.Get("findings"); found.Get("#").Int() != 1 || found.Get("0.kind").Str != "invariant" || found.Get("0.invariant").Str != id {
			t.Errorf("%s gave %s, want %s broken", flag, found.Raw, id)
		}
	}
	if verdict := baseline(0, "").Get("verdict").Str; verdict != "passed" {
		t.Errorf("the good agent's verdict is %s", verdict)
	}
	if again := toolfault(0, "invariants suggest"); !strings.Contains(again, "2 candidates from 1 clean run") || !strings.Contains(again, "already in the config: 3") {
		t.Errorf("after deciding on 3 of 5:\n%s", again)
	}
}
