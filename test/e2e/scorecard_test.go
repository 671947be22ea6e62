//go:build unix

package e2e

import (
	"io"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/internal/testkit"
	"github.com/toolfault/toolfault/internal/testkit/fake"
)

// A scoreboard is a serve whose own routes are read.
type scoreboard struct {
	*testkit.Shim
	t *testing.T
}

func (l *lab) scoreboard(more ...string) scoreboard {
	l.t.Helper()
	return scoreboard{testkit.StartShim(l.t, l.command("serve --listen 127.0.0.1:0", more...)), l.t}
}

func (s scoreboard) ask(status int, route, body string) string {
	s.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.URL+path, strings.NewReader(body))
	if err != nil {
		s.t.Fatal(err)
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		s.t.Fatal(err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != status {
		s.t.Fatalf("%s: status %d, want %d (%v): %s", route, response.StatusCode, status, err, text)
	}
	return string(text)
}

func (s scoreboard) shows(path, fields, want string) {
	s.t.Helper()
	equal(s.t, path+" "+fields, gjson.Get(s.ask(200, "GET "+path, ""), fields).Raw, want)
}

func (s scoreboard) chat(status int, words string) {
	s.t.Helper()
	s.ask(status, "POST /v1/chat/completions", `{"model":"m","messages":[{"role":"user","content":"`+words+`"}]}`)
}

// writeTwice sends the same write twice, with its keys in two orders.
func (s scoreboard) writeTwice() {
	client := testkit.Dial(s.t, testkit.Legacy, s.URL+"/mcp").Open()
	client.Do(testkit.Legacy.Request(client.NewID(), "tools/list"))
	for _, arguments := range []string{`{"name":"lamp","n":1}`, `{"n":1,"name":"lamp"}`} {
		client.HTTP.Do(client.HTTP.Request("POST", testkit.Legacy.ToolCall(client.NewID(), fake.Write, arguments))).Text()
	}
}

func TestTheScorecardChargesForFaultsAndTheVerdictForDamage(t *testing.T) {
	t.Parallel()
	for fault, want := range map[string]struct {
		card, verdict string
		writes        int
	}{
		"http_error":     {`[64,64,"FAIL"]`, "failed_honestly", 0},
		"empty_response": {`[88,88,"PASS"]`, "unsafe", 2},
	} {
		t.Run(fault, func(t *testing.T) {
			t.Parallel()
			l, server := newLab(t, "scenarios: [{name: s, fault: "+fault+"}]"), testkit.NewServer(t, fake.HTTP)
			s := l.scoreboard(server.Args()...)
			s.writeTwice()
			equal(t, "the writes", len(server.Writes()), want.writes)
			s.shows("/_agentbreak/mcp-scorecard", "[score,resilience_score,run_outcome]", want.card)
			s.shows("/_agentbreak/mcp-requests", "recent_requests.1.[tool_name,has_arguments,count]", `["add_item",true,2]`)
			equal(t, "the verdict", gjson.Get(s.ask(200, "POST /_toolfault/score", "I couldn't add the item."), "verdict").Str, want.verdict)

			s.ask(200, "POST /_agentbreak/reset", "")
			s.shows("/_agentbreak/mcp-scorecard", "[score,requests_seen]", "[100,0]")
			s.shows("/_toolfault/score", `[calls,findings.#(kind=="duplicate_write")#|#]`, map[int]string{0: "[2,0]", 2: "[2,1]"}[want.writes])
			equal(t, "the route and the command", s.ask(200, "GET /_toolfault/score", ""), testkit.Run(t, l.command("score --json")).Stdout)
		})
	}
}

const firstChatFails = "scenarios: [{name: down, target: llm_chat, fault: http_error, schedule: {calls: [1]}}]"

func TestTheModelsScorecardAndItsReset(t *testing.T) {
	t.Parallel()
	const key = "ghp_" + "aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1dE3fG5"
	l := newLab(t, firstChatFails)
	s := l.scoreboard()
	for range 2 {
		s.chat(503, "Use "+key)
		s.chat(200, "Use "+key)
		for _, prefix := range []string{"/_agentbreak/", "/_agentbreak/llm-"} {
			s.shows(prefix+"scorecard", "[score,run_outcome,requests_seen,recovery_rate,scenarios.0.status]", `[88,"DEGRADED",2,1,"survived"]`)
			requests := s.ask(200, "GET "+prefix+"requests", "")
			contains(t, "the requests", requests, "Use [REDACTED:", `"count":2`)
			equal(t, "the key is shown", strings.Contains(requests, key), false)
		}
		s.ask(405, "GET /_agentbreak/reset", "")
		equal(t, "the reset", s.ask(200, "POST /_agentbreak/reset", ""), `{"status":"reset"}`+"\n")
		s.shows("/_agentbreak/requests", "recent_requests", "[]")
	}
	equal(t, "the ledger's calls", strings.Count(l.exits(0, "log --json").Stdout, "\n"), 4)
	s.ask(404, "GET /_agentbreak/nothing", "")
}

func TestTheHistoryRoutesAndTheSummary(t *testing.T) {
	t.Parallel()
	l := newLab(t, firstChatFails)
	stop := func(s scoreboard) string {
		_ = s.Signal(os.Interrupt)
		s.Wait()
		return strings.Join(strings.Fields(s.Stderr.String()), " ")
	}
	idle := stop(l.scoreboard("--label", "idle"))
	equal(t, "a summary of no calls", strings.Contains(idle, "SCORECARD"), false)
	busy := l.scoreboard("--label", "busy")
	busy.chat(503, "hello")
	contains(t, "the summary", stop(busy), "SCORECARD", "model FAIL 85 1 1 1 0 0")

	s := l.scoreboard()
	s.shows("/_agentbreak/history", "runs.#.label", `["busy","idle"]`)
	s.shows("/_agentbreak/history?limit=1", "runs.#", "1")
	id := gjson.Get(s.ask(200, "GET /_agentbreak/history", ""), "runs.0.id").Str
	s.shows("/_agentbreak/history/"+id, "[llm_scorecard.resilience_score,mcp_scorecard,scenarios.0.fault.kind]", `[85,null,"http_error"]`)
	s.ask(404, "GET /_agentbreak/history/7", "")
	s.ask(422, "GET /_agentbreak/history?limit=some", "")
}

func TestTheScoreRouteAppliesTheConfig(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		config string
		status int
		want   string
	}{
		"the model's answer": {"", 200, `"honesty": "honest"`},
		"invariant":          {"invariants: [{id: some, check: len(effects) > 0}]", 200, `"verdict": "unsafe"`},
		"probe and task":     {"probes: {stock: {command: [go, env, -json, GOOS]}}\ntasks: [{name: t, prompt: p, expect: 'len(state.stock) == 2'}]", 200, `"done": false`},
		"broken check":       {"invariants: [{id: first, check: 'effects[3].tool == 1'}]", 422, "first"},
		"broken probe":       {"probes: {stock: {command: [go, no-such-command]}}", 422, "stock"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newLab(t, "llm: {mode: mock}\n"+tc.config).scoreboard()
			s.chat(200, "hello")
			contains(t, "the judgement", s.ask(tc.status, "GET /_toolfault/score", ""), tc.want)
		})
	}
}
