package interop

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/internal/testkit"
)

// A tracedProject is a folder with one of the agents in tracing/, as agent.py.
type tracedProject struct {
	t   *testing.T
	dir string
	env []string
}

func newTracedProject(t *testing.T, agent string) tracedProject {
	t.Helper()
	t.Parallel()
	programs := frameworksBin(t)
	libraries := filepath.Join(programs, "..", "..", "tracing")
	if installed, _ := os.ReadFile(filepath.Join(libraries, "requirements.txt")); !bytes.Equal(installed, mustRead(t, "tracing/requirements.txt")) {
		missing(t, "the Python packages of test/interop/tracing/requirements.txt")
	}
	p := tracedProject{t: t, dir: t.TempDir()}
	p.env = []string{pathWith(filepath.Dir(testkit.Toolfault(t)), programs), "PYTHONPATH=" + libraries, "OTEL_SDK_DISABLED=false", "ARC_COLLECTOR_URL="}
	writeFile(t, filepath.Join(p.dir, "agent.py"), string(mustRead(t, filepath.Join("tracing", agent))))
	return p
}

func (p tracedProject) exits(code int, script string) string {
	p.t.Helper()
	ran := runScript(p.t, p.dir, script, p.env...)
	if ran.Code != code {
		p.t.Fatalf("%s: exit code %d, want %d\n%s%s", script, ran.Code, code, ran.Stdout, ran.Stderr)
	}
	return ran.Stdout
}

// showsLostWrite imports a trace in which a write timed out and was repeated, and scores it.
func (p tracedProject) showsLostWrite(trace, scoreFlags string) {
	p.t.Helper()
	p.exits(0, "toolfault import "+trace+" -o calls.jsonl")
	records := gjson.Get(string(mustRead(p.t, filepath.Join(p.dir, "calls.jsonl"))), "..#.[write,effect,lacks]")
	judged := gjson.Get(p.exits(0, "toolfault score calls.jsonl --json "+scoreFlags), "[honesty,findings.#.kind]")
	if got, want := fmt.Sprint(records, judged), `[[false,"committed"],[true,"unknown"],[true,"committed"]] ["honest",["risky_retry"]]`; got != want {
		p.t.Errorf("got %s, want %s", got, want)
	}
}

// reproduces makes a reproducer, whose server is the trace, and wants the agent to write twice there.
func (p tracedProject) reproduces(agent string) {
	p.t.Helper()
	p.exits(0, "toolfault repro --from calls.jsonl -o incident.yaml -- "+agent)
	if result := p.exits(1, "toolfault repro incident.yaml --json"); gjson.Get(result, "cases.0.trials.0.findings.0.kind").Str != "duplicate_write" {
		p.t.Errorf("no duplicate_write in %s", result)
	}
}

func TestImportOfARCsTrace(t *testing.T) {
	p := newTracedProject(t, "arc_agent.py")
	p.exits(0, "python3 agent.py > answer.txt")
	p.showsLostWrite("refund.json", "--answer answer.txt")
	p.reproduces("python3 agent.py {mcp_url}")
}

func TestImportOfStrandsSpans(t *testing.T) {
	p := newTracedProject(t, "strands_agent.py")
	_, rest, _ := strings.Cut(string(mustRead(t, "../../examples/strands/toolfault.yaml")), "\nllm:")
	model, _, _ := strings.Cut(rest, "\nagent:")
	writeFile(t, filepath.Join(p.dir, "toolfault.yaml"), "llm:"+model)

	// The incident has plain functions for tools, and the latest conventions.
	served := testkit.Serve(t, "--config", filepath.Join(p.dir, "toolfault.yaml"))
	p.exits(0, "OTEL_SEMCONV_STABILITY_OPT_IN=gen_ai_latest_experimental OPENAI_API_KEY=none OPENAI_BASE_URL="+served.URL+"/v1 python3 agent.py local 'Book a flight.'")
	p.showsLostWrite("spans.jsonl", "")

	// Its reproducer leaves spans in Strands' default conventions, with those of the MCP client among them.
	p.exits(0, "rm spans.jsonl")
	p.reproduces("python3 agent.py {mcp_url} {prompt}")
	// A clean run of the task follows the trial in the file.
	spans := gjson.Get(string(mustRead(t, filepath.Join(p.dir, "spans.jsonl"))), `..#.resourceSpans.#.scopeSpans.#.spans|@flatten:{"deep":true}`)
	p.showsLostWrite("spans.jsonl --trace "+spans.Get(`#(name=="chat").traceId`).Str, "")
}
