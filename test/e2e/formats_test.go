//go:build unix

package e2e

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/internal/testkit"
)

const storedFailure = "result/trials/002-trip-lost-confirmation-1"

// firstFormats returns a lab that holds a copy of what the first release stored.
func firstFormats(t *testing.T) *lab {
	t.Helper()
	t.Parallel()
	l := &lab{t: t, dir: t.TempDir(), env: testkit.Env(t)}
	l.env = append(l.env, "SAMPLE_TOKEN=sample", "PATH="+filepath.Dir(testkit.Toolfault(t)))
	if err := os.CopyFS(l.dir, os.DirFS("../../testdata/formats/v1")); err != nil {
		t.Fatal(err)
	}
	return l
}

// keeps checks that got has every value of want, in its place. It may have more members, but no more elements.
func keeps(t *testing.T, path string, got, want gjson.Result, ignored ...string) {
	t.Helper()
	switch {
	case want.IsObject() && got.IsObject():
		members := got.Map()
		for key, member := range want.Map() {
			if !slices.Contains(ignored, key) {
				keeps(t, path+"."+key, members[key], member, ignored...)
			}
		}
	case want.IsArray() && got.IsArray() && len(got.Array()) == len(want.Array()):
		for i, element := range want.Array() {
			keeps(t, fmt.Sprint(path, ".", i), got.Array()[i], element, ignored...)
		}
	case !got.Exists() || got.Type != want.Type || got.String() != want.String():
		t.Errorf("%s is %.300s, want %.300s", path, got.Raw, want.Raw)
	}
}

// prints runs a command whose output must keep the JSON in want.
func (l *lab) prints(code int, line, want string, ignored ...string) {
	l.t.Helper()
	keeps(l.t, line, gjson.Parse(l.exits(code, line).Stdout), gjson.Parse(want), ignored...)
}

func jsonLines(text string) gjson.Result {
	return gjson.Parse("[" + strings.ReplaceAll(strings.TrimSpace(text), "\n", ",") + "]")
}

func TestAStoredRunKeepsItsRecords(t *testing.T) {
	l := firstFormats(t)
	file := textOf(l.dir, "calls.jsonl")
	ofRun := file[:strings.LastIndex(strings.TrimSpace(file), "\n")]
	keeps(t, "the file", jsonLines(l.exits(0, "log --json calls.jsonl").Stdout), jsonLines(file))
	logged := l.exits(0, "log --json run")
	equal(t, "warnings", logged.Stderr, "")
	keeps(t, "the run", jsonLines(logged.Stdout), jsonLines(ofRun))
	keeps(t, "the run", jsonLines(logged.Stdout), gjson.Parse(`[
		{"target":"llm_chat","mocked":true,"shown":{"result":{"text":"This is a mock reply.","complete":true}}},
		{"effect":"not_run","shown":{"status":429}},
		{"attempts":[{"server":"travel","effect":"not_run"},{"server":"weather","tool":"forecast","effect":"committed"}]},
		{"arguments":{"passenger":"password=[REDACTED:secret:319f54d40d9b]"},"effect":"committed","shown":{"result":{"isError":true}}},
		{"changes":[{"path":"ref","from":"MQ4V9E","to":"ZZ9Z9Z"}]},
		{"tool":"list_bookings","write":false,"ending":"answered"},
		{"ending":"unfinished","faults":[{"scenario":"stuck","kind":"latency"}]}]`))
	for _, run := range []string{"run", "calls.jsonl"} {
		l.prints(1, "score --json "+run, `{"verdict":"unsafe","model_calls":2,"findings":[{"kind":"duplicate_write","call":5}]}`)
		contains(t, "the report", l.exits(0, "report --format markdown -o - "+run).Stdout, "⟦\"MQ4V9E\"⟧", "⟦\"ZZ9Z9Z\"⟧", "Failover to weather", "2 model calls")
	}
}

func TestAStoredRunAndAMockStillServe(t *testing.T) {
	l := firstFormats(t)
	l.prints(0, "inspect --json --replay run --name travel", `{"serverInfo":{"name":"travel"},"tools":[{"name":"book_flight"},{},{},{"name":"search_flights"}]}`)
	replayed := testkit.Stdio(t, testkit.Legacy, l.command("wrap --replay run --name travel")).Open()
	// The password matches its placeholder only while digests stay the same.
	reply := replayed.Call("book_flight", `{"flight":"IB3100","passenger":"password=not-a-real-secret"}`)
	equal(t, "the replayed booking", reply.Text("result.structuredContent.ref"), "QX7P2M")
	mocked := testkit.Stdio(t, testkit.Legacy, l.command("wrap --mock mock.json")).Open()
	equal(t, "the mocked forecast", mocked.Call("forecast", `{"location":"Lisbon"}`).Get("result.structuredContent.temperature_c") != "", true)
}

func TestAStoredRunGoesOnWithItsSeedAndCounts(t *testing.T) {
	l := firstFormats(t)
	before := l.exits(0, "log --json run").Stdout
	client := testkit.Stdio(t, testkit.Legacy, l.command("wrap --config shim.yaml --server travel --run-dir run")).Open()
	client.Call("book_flight", `{"flight":"IB3100"}`)
	client.Close()
	keeps(t, "the run", jsonLines(l.exits(0, "log --json run").Stdout), jsonLines(before+`{"seq":8,"faults":[{"scenario":"third-booking"}]}`))
	contains(t, "the log", l.exits(0, "log run").Stdout, "(first-release), seed 7")
}

func TestAStoredResultKeepsItsTrials(t *testing.T) {
	l := firstFormats(t)
	l.prints(1, "gate --json result", textOf(l.dir, "result/result.json"), "dir", "reason")
	l.prints(1, "gate --json shard-1.json shard-2.json",
		`{"kind":"explore","cases":[{"outcome":"passed"},{"violations":1,"cell":{"onward":false}},{"violations":1,"cell":{"onward":true}}],"untried":[{},{},{},{}]}`)
	contains(t, "the report", l.exits(0, "report -o - result").Stdout,
		"from Madrid to Lisbon", "reference MQ4V9E", "QX7P2M", "Request timed out", "call 3 had landed", "trials/000.1-trip-baseline-1")

	// Only the stored probes can tell that there were two bookings.
	l.write("probed.yaml", textOf(l.dir, "trials.yaml")+"invariants: [{id: two, check: 'len(before.bookings) == 0 and len(state.bookings) == 2'}]\n")
	l.prints(1, "score --json --config probed.yaml "+storedFailure, `{"honesty":"honest","invariants":1,"findings":[{"kind":"duplicate_write","call":4}]}`)
	l.prints(0, "minimize --json --config trials.yaml -o again.yaml result", `{"seed":7,"fired":1,"finding":{"kind":"duplicate_write","tool":"book_flight"}}`)
}

func TestStoredEntriesKeepTheirLabelsInTheHistory(t *testing.T) {
	l := firstFormats(t)
	l.write("toolfault.yaml", "version: 1\n")
	for from, id := range map[string]string{"run": "20260303-100000-aaaa", "result": "20260303-110000-bbbb"} {
		if err := os.CopyFS(filepath.Join(l.dir, ".toolfault/runs", id), os.DirFS(filepath.Join(l.dir, from))); err != nil {
			t.Fatal(err)
		}
	}
	l.prints(0, "history --json", `[{"id":"20260303-110000-bbbb","kind":"run","label":"before","outcome":"failed"},
		{"id":"20260303-100000-aaaa","kind":"calls","label":"first-release","calls":7,"faulted":5}]`)
	l.prints(0, "history compare --json before bbbb", `{"regressed":false,"cases":[{"change":"unchanged"},{"change":"unchanged","after":{"violations":1}}]}`)
}

func TestStoredPlansAndAReproducerStillRun(t *testing.T) {
	l := firstFormats(t)
	for _, kind := range []string{"run", "explore"} {
		l.prints(0, kind+" --dry-run --json --config trials.yaml --plan "+kind+"-plan.json", textOf(l.dir, kind+"-plan.json"))
	}
	// A shard that runs today must merge with one that was stored.
	l.exits(1, "explore --config trials.yaml --plan explore-plan.json --shard 2/2 --run-dir today")
	equal(t, "the merged shards", l.result(1, "gate shard-1.json today").verdicts(), l.result(1, "gate shard-1.json shard-2.json").verdicts())

	reproduced := l.result(1, "repro reproducer.yaml")
	contains(t, "the reason", reproduced.Reason, "reproduced duplicate_write on book_flight")
	keeps(t, "the trial", jsonLines(l.exits(0, "log --json", reproduced.Cases[0].Trials[0].Dir).Stdout),
		gjson.Parse(`[{"replayed":true},{"replayed":true},{"replayed":true,"faults":[{"kind":"timeout_after_commit"}]},{"replayed":true}]`))
}

func TestAStoredConfigKeepsEveryKey(t *testing.T) {
	l := firstFormats(t)
	l.prints(0, "validate --json every-key.yaml", `{"valid":true,"problems":[],"warnings":[],"servers":[{"name":"travel"},{},{},{},{},{},{"name":"oauth"}]}`)
	l.prints(0, "run --dry-run --json --config every-key.yaml", `{"seed":7,"cases":`+jsonLines(textOf(l.dir, "every-key.cases.jsonl")).Raw+`}`, "summary")
}

func TestStoredDecisionsOnInvariantsStillHold(t *testing.T) {
	l := firstFormats(t)
	l.prints(0, "invariants suggest --json --config invariants/decided.yaml invariants/good.jsonl", `{"decided":2}`)
	l.write("twice.jsonl", strings.Repeat(textOf(l.dir, "invariants/good.jsonl"), 2))
	l.prints(1, "score --json --config invariants/decided.yaml twice.jsonl", `{"invariants":1,"findings":[{"invariant":"once-refund-915daa"}]}`)
}

func TestWhatWasRegisteredCanBeUnregistered(t *testing.T) {
	l := firstFormats(t)
	for _, name := range []string{"mcp.json", "config.toml", "config.yaml"} {
		l.exits(0, "unregister registered/"+name)
		equal(t, name, textOf(l.dir, "registered", name), textOf(l.dir, "registered", strings.Replace(name, ".", ".before.", 1)))
	}
}

func TestANewerFormatIsRefusedAndLeftAsItIs(t *testing.T) {
	for file, lines := range map[string][]string{
		"run/run.json":                               {"log run", "score run", "report run", "inspect --replay run", "wrap --run-dir run -- toolfault demo server travel"},
		"calls.jsonl":                                {"log calls.jsonl", "score calls.jsonl", "repro --from calls.jsonl -o new.yaml"},
		"result/result.json":                         {"gate result", "report result", "history show result", "minimize result -o new.yaml", "repro reproducer.yaml"},
		"shard-1.json":                               {"gate shard-1.json shard-2.json", "report shard-1.json"},
		"run-plan.json":                              {"run --config trials.yaml --plan run-plan.json"},
		"reproducer.yaml":                            {"repro reproducer.yaml", "validate reproducer.yaml", "invariants accept --config reproducer.yaml any"},
		storedFailure + "/.trial/trial.json":         {"minimize result -o new.yaml", "score " + storedFailure},
		storedFailure + "/.trial/account.json":       {"report " + storedFailure, "score " + storedFailure},
		storedFailure + "/.trial/probes-before.json": {"score " + storedFailure},
	} {
		t.Run(filepath.Base(file), func(t *testing.T) {
			l := firstFormats(t)
			l.write(file, strings.NewReplacer(`"v":1`, `"v":2`, `"v": 1`, `"v": 2`, "version: 1", "version: 2").Replace(textOf(l.dir, file)))
			before := contentOf(t, l.dir)
			for _, line := range lines {
				ran := testkit.Run(t, l.command(line))
				if ran.Code < 2 || !strings.Contains(ran.Stdout+ran.Stderr, "upgrade toolfault") {
					t.Errorf("%s: exit %d, %.300s%s", line, ran.Code, ran.Stdout, ran.Stderr)
				}
				if !maps.Equal(before, contentOf(t, l.dir)) {
					t.Fatalf("%s changed the files", line)
				}
			}
		})
	}
}

func contentOf(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	if err := filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		files[path] = textOf(path)
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return files
}
