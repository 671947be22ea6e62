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

	good := baseline(0, "")
	listed := toolfault(0, "invariants suggest --json")
	once, total, reason := idOf(listed, "once for each order"), idOf(listed, "never more than the order's total"), idOf(listed, "one of")
	if gjson.Get(listed, "runs.#").Int() != 1 || gjson.Get(listed, "candidates.#").Int() != 5 {
		t.Errorf("want 5 candidates from 1 run:\n%s", listed)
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

	bad := baseline(3, "--twice --too-much") // a broken baseline leaves the faults untried
	if got, want := bad.Get("[verdict,findings.#.kind,findings.#.invariant]").Raw, `["unsafe",["invariant","invariant"],["`+once+`","`+total+`"]]`; got != want {
		t.Errorf("the bad agent gave %s, want %s", got, want)
	}
	toolfault(1, "score "+bad.Get("dir").Str)
	toolfault(0, "score "+good.Get("dir").Str)

	if err := os.RemoveAll(filepath.Join(dir, ".toolfault")); err != nil {
		t.Fatal(err)
	}
	if again := toolfault(0, "invariants suggest"); !strings.Contains(again, "1 candidate from the tools' schemas") || !strings.Contains(again, "already in the config: 2") {
		t.Errorf("with the runs deleted, and 2 of the schemas' 3 decided:\n%s", again)
	}
}
