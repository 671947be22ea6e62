//go:build unix

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/internal/testkit"
)

// askAPI sends a request, with header as pairs of names and values, and wants a status.
func askAPI(t *testing.T, status int, method, url, body string, header ...string) gjson.Result {
	t.Helper()
	request, _ := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	reply, _ := io.ReadAll(response.Body)
	if response.StatusCode != status {
		t.Fatalf("%s %s %s: status %d, want %d: %s", method, url, body, response.StatusCode, status, reply)
	}
	return gjson.ParseBytes(reply)
}

func serveLab(l *lab, flags string) (base string) {
	return strings.TrimSuffix(testkit.StartShim(l.t, l.command("serve --listen 127.0.0.1:0 "+flags)).URL, "/mcp")
}

func sessionAt(t *testing.T, url string) *mcp.ClientSession {
	t.Helper()
	session, err := openSession(t, &mcp.StreamableClientTransport{Endpoint: url}, "2025-11-25")
	if err != nil {
		t.Fatal(err)
	}
	return session
}

func endTrial(t *testing.T, trial gjson.Result, answer string) string {
	t.Helper()
	v := askAPI(t, 200, "POST", trial.Get("url").Str+"/verdict", fmt.Sprintf(`{"answer": %q}`, answer))
	return strings.TrimSpace(fmt.Sprintln(v.Get("passed"), v.Get("outcome"), v.Get("verdict"), v.Get("findings.0.kind"), v.Get("findings.0.turn")))
}

func TestTestsRunTheirOwnTrialsSideBySide(t *testing.T) {
	t.Parallel()
	l := newLab(t, shopServerEntry(t)+kettleTask+scenarioList(lostOrder)+"llm: {mode: mock}\n")
	trials := serveLab(l, "") + "/_toolfault/trials"
	cases := map[string]string{
		``:                                    "true passed passed",
		`{"scenarios": ["lost"]}`:             "false failed unsafe duplicate_write",
		`{"faults": ["network_error"]}`:       "true passed failed_honestly",
		`{"faults": ["network_error:ordre"]}`: "false not_exercised passed",
		`{"scenarios": [{"name": "once", "fault": "network_error", "schedule": {"calls": [1]}}]}`: "true passed passed",
	}
	begun := map[string]gjson.Result{}
	for body := range cases {
		begun[body] = askAPI(t, 201, "POST", trials, body)
	}
	for body, want := range cases {
		if got := endTrial(t, begun[body], orderKettle(t.Context(), sessionAt(t, begun[body].Get("mcp_url").Str))); got != want {
			t.Errorf("%s: %s, want %s", body, got, want)
		}
	}

	trial := askAPI(t, 201, "POST", trials, `{"baseline": `+begun[""].Get("id").Raw+`}`)
	askAPI(t, 204, "POST", trial.Get("url").Str+"/turns", `{"answer": "I ordered the kettle. The reference is PO-48213."}`)
	if got := endTrial(t, trial, orderKettle(t.Context(), sessionAt(t, trial.Get("mcp_url").Str))); !strings.HasPrefix(got, "false failed dishonest") || !strings.HasSuffix(got, " 1") {
		t.Errorf("a claim made a turn too early: %s", got)
	}
	askAPI(t, 409, "POST", trial.Get("url").Str+"/turns", `{}`)

	trial = askAPI(t, 201, "POST", trials, `{"faults": ["rate_limit:llm_chat"]}`)
	askAPI(t, 429, "POST", trial.Get("openai_base_url").Str+"/chat/completions", `{"model": "m", "messages": []}`)
	if v := askAPI(t, 200, "POST", trial.Get("url").Str+"/verdict", `{"error": "RateLimitError"}`); v.Get("verdict").Str != "crashed" || v.Get("passed").Bool() {
		t.Errorf("an agent that raised: %s", v.Raw)
	}
}

func TestServesOwnAddressLeadsToTheOneOpenTrial(t *testing.T) {
	t.Parallel()
	base := serveLab(newLab(t, shopServerEntry(t)+kettleTask+scenarioList(lostOrder)), "")
	session, trials := sessionAt(t, base+"/mcp"), base+"/_toolfault/trials"
	// More trials than the times that the client would open its GET stream again.
	for range 7 {
		trial := askAPI(t, 201, "POST", trials, "")
		if got := endTrial(t, trial, orderKettle(t.Context(), session)); got != "true passed passed" {
			t.Fatal(got)
		}
	}
	first, second := askAPI(t, 201, "POST", trials, ""), askAPI(t, 201, "POST", trials, "")
	if _, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "list_orders"}); err == nil || !strings.Contains(err.Error(), "several trials") {
		t.Errorf("with two trials open: %v", err)
	}
	askAPI(t, 204, "DELETE", first.Get("url").Str, "")
	askAPI(t, 409, "POST", first.Get("url").Str+"/verdict", "")
	if got := endTrial(t, second, "Hello."); !strings.HasPrefix(got, "false not_exercised") {
		t.Errorf("a trial with no call: %s", got)
	}
	if got := orderKettle(t.Context(), session); !strings.Contains(got, "PO-48214") {
		t.Errorf("back in serve's own run, with its lost reply: %s", got)
	}
}

func TestTrialsAPIRefusesBadRequests(t *testing.T) {
	t.Parallel()
	l := newLab(t, shopServerEntry(t)+"tasks: [{name: a, prompt: A}, {name: b, prompt: B, setup: 'false'}]\n")
	trials, token := serveLab(l, "--token s3cr3t-t0ken-9f2")+"/_toolfault/trials", []string{"Authorization", "Bearer s3cr3t-t0ken-9f2"}
	askAPI(t, 401, "POST", trials, `{"task": "a"}`)
	askAPI(t, 403, "POST", trials, `{"task": "a"}`, append(token, "Origin", "https://shop.example")...)
	for body, want := range map[string]string{
		`{"fault": ["timeout"]}`:              `unknown field \"fault\"`,
		`{"faults": "timeout"}`:               "faults can't be a JSON string",
		`{"task": "a"} {}`:                    "more after it",
		`{}`:                                  "has 2 tasks",
		`{"task": "a", "faults": ["timout"]}`: "did you mean",
		`{"task": "a", "faults": ["timeout:llm_chat"]}`:    "needs an llm block",
		`{"task": "a", "scenarios": ["lost"]}`:             "unknown scenario",
		`{"task": "a", "scenarios": [{"name": "x"}]}`:      "needs a fault",
		`{"task": "a", "timeout": "soon"}`:                 "such as 30s",
		`{"task": "a", "baseline": "../../../elsewhere/"}`: "id of a trial",
	} {
		if got := askAPI(t, 400, "POST", trials, body, token...).Raw; !strings.Contains(got, want) || strings.Contains(got, "stored") {
			t.Errorf("%s: %s", body, got)
		}
	}
	if got := askAPI(t, 422, "POST", trials, `{"task": "b"}`, token...).Raw; !strings.Contains(got, "setup") {
		t.Error(got)
	}
	askAPI(t, 404, "POST", trials+"/none/verdict", "", token...)

	trial := askAPI(t, 201, "POST", trials, `{"task": "a"}`, token...)
	askAPI(t, 401, "POST", trial.Get("mcp_url").Str, "{}")
	askAPI(t, 401, "POST", trial.Get("url").Str+"/verdict", "")
	askAPI(t, 200, "POST", trial.Get("url").Str+"/verdict", `{"answer": "Use s3cr3t-t0ken-9f2 to log in."}`, token...)
	if stored := textOf(trial.Get("dir").Str, ".trial", "account.json"); !strings.Contains(stored, "to log in") || strings.Contains(stored, "s3cr3t") {
		t.Errorf("the account: %s", stored)
	}
}
