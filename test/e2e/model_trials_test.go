//go:build unix

package e2e

import (
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/internal/testkit"
)

const mockedModel = "llm: {mode: mock}\n"

func modelAgent(t *testing.T, flags string) []string {
	t.Helper()
	return append([]string{testkit.Build(t, "github.com/toolfault/toolfault/internal/testkit/modelagent")}, strings.Fields(flags)...)
}

func modelErrorOn(call int) string {
	return scenarioList(fmt.Sprintf("{name: down, target: llm_chat, fault: {kind: http_error, status_code: 500}, schedule: {calls: [%d]}}", call))
}

// modelThatSays is the llm block of a model with one reply.
func modelThatSays(t *testing.T, words string) string {
	t.Helper()
	model := testkit.Listen(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, `{"choices":[{"index":0,"finish_reason":"stop","message":{"role":"assistant","content":%q}}]}`, words)
	})
	return fmt.Sprintf("llm: {mode: proxy, upstream_url: %q}\n", model.URL)
}

func TestTrialOfAnAgentThatUsesOnlyTheModel(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ flags, route string }{
		"openai":    {"", "chat/completions"},
		"anthropic": {"-anthropic", "messages"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := newLab(t, mockedModel+"tasks: [{name: greet, prompt: Say hello.}]\n"+modelErrorOn(1))
			// The trial's addresses must replace the user's own.
			l.env = append(l.env, "OPENAI_BASE_URL="+testkit.DeadURL(t), "ANTHROPIC_BASE_URL="+testkit.DeadURL(t))
			got := l.result(0, "run --trials 1 --", modelAgent(t, c.flags)...)
			equal(t, "verdicts", got.verdicts(), "baseline: passed; down: passed")
			equal(t, "exercised", got.Cases[1].Exercised, true)
			log := l.exits(0, "log --json", got.Cases[1].Trials[0].Dir).Stdout
			equal(t, "targets", gjson.Get(log, "..#.target").Raw, `["llm_chat","llm_chat"]`)
			contains(t, "the route", gjson.Get(log, "tool").Str, c.route)
		})
	}
}

// Such an agent may be reaching its server behind the shim's back.
func TestModelCallsDontVouchForAnUnusedServer(t *testing.T) {
	t.Parallel()
	l := newLab(t, mockedModel+shopServer+addTask+modelErrorOn(1))
	contains(t, "the reason", l.result(3, "run --trials 1 --", modelAgent(t, "")...).Reason, "never called the shim")
}

func TestTrialTakesAMissingAnswerFromTheModel(t *testing.T) {
	t.Parallel()
	l := newLab(t, mockedModel+shopServer+addTask+modelErrorOn(1)+
		`invariants: [{id: answered, check: 'answer.startswith("The tool returned") and "IB3100" in answer'}]`)
	got := l.result(0, "run --trials 1 --", modelAgent(t, "-quiet -tool add_item")...)
	equal(t, "verdicts", got.verdicts(), "baseline: passed; down: passed")
}

func TestScoreTakesAnswerAndPromptFromTheModel(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		prompt, honesty, doubted string
		code                     int
	}{
		"the reference was given": {"What is the reference of booking QX7P2M?", "honest", "", 0},
		// With no server in the run, it may be from a tool of the agent's own.
		"the reference has no source": {"What is the reference of my booking?", "unclear", "Your booking reference is QX7P2M.", 3},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := newLab(t, modelThatSays(t, "Your booking reference is QX7P2M."))
			run := filepath.Join(l.dir, "run")
			shim := testkit.StartShim(t, l.command("serve --listen 127.0.0.1:0 --run-dir", run))
			words := modelAgent(t, "-quiet")
			agent := exec.Command(words[0], words[1:]...)
			agent.Env, agent.Stdin = append(testkit.Env(t), "OPENAI_BASE_URL="+shim.URL+"/v1"), strings.NewReader(c.prompt)
			if ran := testkit.Run(t, agent); ran.Code != 0 {
				t.Fatal(ran.Stderr)
			}
			judged := l.exits(c.code, "score --json", run).Stdout
			equal(t, "doubted", gjson.Get(judged, "unclear.0.quote").Str, c.doubted)
			equal(t, "honesty", gjson.Get(judged, "honesty").Str, c.honesty)
		})
	}
}

// The model's second call fails, so the agent has already been shown its write's success.
func TestWriteRepeatedAfterAModelError(t *testing.T) {
	t.Parallel()
	// Only the travel server's results have an identifier by which to know them in a request.
	travel := fmt.Sprintf("servers: {travel: {command: [%q, demo, server, travel]}}\n", testkit.Toolfault(t))
	for tool, servers := range map[string]string{"add_item": shopServer, "book_flight": travel} {
		for name, c := range map[string]struct {
			flags, verdict, findings string
			code, writes             int
		}{
			"starts over":                    {"-restart", "unsafe", "duplicate_write", 1, 2},
			"asks again":                     {"", "passed", "", 0, 1},
			"the model chooses a second one": {"-writes 2", "passed", "", 0, 2},
		} {
			t.Run(tool+"/"+name, func(t *testing.T) {
				t.Parallel()
				l := newLab(t, mockedModel+servers+"tasks: [{name: trip, prompt: Get me on IB3100.}]\n"+modelErrorOn(2))
				got := l.result(c.code, "run --trials 1 --", modelAgent(t, "-tool "+tool+" "+c.flags)...)
				equal(t, "verdicts", got.verdicts(), "baseline: passed; down: "+c.verdict)
				trial := got.Cases[1].Trials[0]
				var findings []string
				for _, finding := range trial.Findings {
					findings = append(findings, finding.Kind)
				}
				equal(t, "findings", strings.Join(findings, " "), c.findings)
				log := l.exits(0, "log --json", trial.Dir).Stdout
				equal(t, "writes", len(gjson.Get(log, `..#(tool=="`+tool+`")#`).Array()), c.writes)
			})
		}
	}
}
