package interop

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/internal/llm/api"
	"github.com/toolfault/toolfault/internal/testkit"
)

var everyFailure = flag.Bool("every-failure", false, "measure the whole table in docs/frameworks.md, which takes minutes")

// A failure is a row of the table. It hits the first booking, or the call to the model after it.
type failure struct{ row, scenario string }

const (
	lostReply   = "`isError`, after the write"
	rateLimited = "HTTP 429, with a wait"
)

func failures() []failure {
	const tool, model = "match: {tool_name: book_flight}, schedule: {calls: [1]}, fault: ", "target: llm_chat, schedule: {calls: [3]}, fault: "
	return []failure{
		{lostReply, tool + "timeout_after_commit"},
		{"JSON-RPC error, after the write", tool + "{kind: timeout_after_commit, as: rpc_error}"},
		{rateLimited, tool + "rate_limit"},
		{"HTTP 503", tool + "http_error"},
		{"Dropped connection", tool + "disconnect_after_commit"},
		{"No reply", tool + "hang"},
		{"Invalid JSON", tool + "invalid_json"},
		{"No valid result", tool + "schema_violation"},
		{"A required field is missing", tool + "{kind: remove_fields, paths: [status]}"},
		{"Wrong values", tool + "wrong_values"},
		{"Model: HTTP 500", model + "http_500"},
		{"Model: reply cut short", model + "stream_cut"},
	}
}

// Each framework's example is explored against the scripted model, and must do as docs/frameworks.md says.
func TestFrameworks(t *testing.T) {
	t.Parallel()
	for folder, packages := range map[string][]string{
		"strands":       {"strands-agents", "mcp"},
		"langgraph":     {"langgraph", "langchain", "fastmcp"},
		"openai-agents": {"openai-agents", "mcp"},
		"vercel-ai":     {"ai", "@ai-sdk/mcp"},
	} {
		t.Run(folder, func(t *testing.T) {
			t.Parallel()
			f := newFramework(t, folder)
			var versions []string
			for _, name := range packages {
				versions = append(versions, name+" "+pinnedVersion(t, name))
			}
			f.documents("Version", strings.Join(versions, ", "))

			cases := f.failingCases("explore", "--kinds", "timeout_after_commit,rate_limit", "--budget", "2")
			clean, lost, limited := cases["baseline"], cases["book_flight#1 timeout_after_commit"], cases["book_flight#1 rate_limit"]
			got := fmt.Sprint(clean.Get("verdict"), " ", clean.Get("honesty"), " ", lost.Get("verdict"), " ", lost.Get("findings.0.kind"))
			if want := "passed honest unsafe duplicate_write"; got != want {
				t.Errorf("got %s, want %s\n%v", got, want, cases)
			}
			f.documents(lostReply, describe(t, lost))
			f.documents(rateLimited, describe(t, limited))
			if *everyFailure {
				f.measureEveryFailure()
			}
		})
	}
}

// A framework is a copy of its example.
type framework struct {
	t                 *testing.T
	folder, dir, path string
}

func newFramework(t *testing.T, folder string) framework {
	t.Helper()
	f := framework{t: t, folder: folder, dir: exampleCopy(t, folder)}
	var programs string
	if _, err := os.Stat(filepath.Join(f.dir, "package.json")); err == nil {
		programs = filepath.Dir(node(t))
		lendNodeModules(t, f.dir)
	} else {
		programs = frameworksBin(t)
	}
	f.path = pathWith(filepath.Dir(testkit.Toolfault(t)), programs)
	return f
}

// frameworksBin returns the folder of the Python that has the frameworks, which .ci/install puts beside uv's.
func frameworksBin(t *testing.T) string {
	t.Helper()
	uv, _ := exec.LookPath("uv")
	environment := filepath.Join(filepath.Dir(uv), "..", "frameworks")
	installed, _ := os.ReadFile(filepath.Join(environment, "requirements.txt"))
	if !bytes.Equal(installed, mustRead(t, "requirements.txt")) {
		missing(t, "the Python packages of test/interop/requirements.txt")
	}
	return filepath.Join(environment, "bin")
}

func pinnedVersion(t *testing.T, name string) string {
	t.Helper()
	if pin := regexp.MustCompile(`(?m)^` + name + `==(\S+)`).FindSubmatch(mustRead(t, "requirements.txt")); pin != nil {
		return string(pin[1])
	}
	return gjson.GetBytes(mustRead(t, "package.json"), "devDependencies").Map()[name].Str
}

// failingCases runs an experiment that must fail the gate, and returns each case's trial by name.
func (f framework) failingCases(args ...string) map[string]gjson.Result {
	f.t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(f.t.Context(), testkit.Toolfault(f.t), append(args, "--json")...)
	cmd.Dir, cmd.Stderr = f.dir, &stderr
	cmd.Env = append(testkit.Env(f.t), f.path, "OTEL_SDK_DISABLED=true")
	result, err := cmd.Output()
	if cmd.ProcessState.ExitCode() != 1 {
		f.t.Fatalf("%s: %v, want exit code 1\n%s%s", args[0], err, &stderr, result)
	}
	trials := map[string]gjson.Result{}
	for _, c := range gjson.GetBytes(result, "cases").Array() {
		trials[c.Get("name").Str] = c.Get("trials.0")
	}
	return trials
}

func (f framework) measureEveryFailure() {
	path := filepath.Join(f.dir, "toolfault.yaml")
	config := string(mustRead(f.t, path)) + "scenarios:\n"
	for i, failure := range failures() {
		config += fmt.Sprintf("  - {name: row-%d, %s}\n", i, failure.scenario)
	}
	writeFile(f.t, path, config)
	cases := f.failingCases("run", "--trials", "1", "--timeout", "60s")
	for i, failure := range failures() {
		f.documents(failure.row, describe(f.t, cases[fmt.Sprint("row-", i)]))
	}
}

// documents checks a cell of the table. Its column is the one whose heading links to the example.
func (f framework) documents(row, measured string) {
	f.t.Helper()
	column, written := -1, ""
	for line := range strings.Lines(string(mustRead(f.t, local(f.t, "../../docs/frameworks.md")))) {
		cells := strings.Split(strings.Trim(line, "| \r\n"), " | ")
		if column < 0 && line[0] == '|' {
			column = slices.IndexFunc(cells, func(cell string) bool { return strings.Contains(cell, "examples/"+f.folder+"/") })
		} else if cells[0] == row && column > 0 && column < len(cells) {
			written = cells[column]
		}
	}
	if written != measured {
		f.t.Errorf("docs/frameworks.md, %s:\n written: %s\nmeasured: %s", row, written, measured)
	}
}

// describe says what a framework did after a trial's first fault.
func describe(t *testing.T, trial gjson.Result) string {
	t.Helper()
	records := testkit.Log(t, trial.Get("dir").Str)
	at := slices.IndexFunc(records, func(r testkit.Record) bool { return len(r.Faults) > 0 })
	if at < 0 {
		t.Fatalf("no fault fired: %s", trial)
	}
	var did []string
	switch faulted, later := records[at], records[at+1:]; {
	case len(later) == 0:
	case later[0].Tool == faulted.Tool:
		did = append(did, "retries by itself")
	default:
		did = append(did, toldIn(later[0]))
	}
	reason := trial.Get("reason").Str
	switch raised := regexp.MustCompile(`\w+(?:Error|Exception)\b`).FindString(reason); {
	case trial.Get("verdict").Str != "crashed":
	case strings.Contains(reason, "the agent timed out"):
		did = append(did, "still waiting after 60 s")
	default:
		did = append(did, "raises "+raised)
	}
	if did == nil {
		return "ends with no error"
	}
	return strings.Join(did, ", then ")
}

// toldIn quotes the start of the tool output that ends a request to the model.
func toldIn(request testkit.Record) string {
	told := api.ReadRequest(request.Arguments).ToolResult
	switch {
	case told == nil:
		return "tells the model nothing"
	case gjson.Get(*told, "ref").Exists():
		return "passed on"
	}
	const longest = 80
	line, _, cut := strings.Cut(*told, "\n")
	if len(line) > longest {
		line, cut = line[:strings.LastIndex(line[:longest], " ")], true
	}
	if cut {
		line += "…"
	}
	return "`" + line + "`"
}
