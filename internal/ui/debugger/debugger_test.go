package debugger_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

const records = `{"tool":"get_price","write":false,"arguments":{"of":"tea"},"effect":"committed","shown":{"result":{"content":[{"type":"text","text":"3 EUR"}]}}}
{"tool":"get_price","write":false,"arguments":{"of":"cake"},"effect":"committed","shown":{"result":{"content":[{"type":"text","text":"5 EUR"}]}}}
`

// A session is a running debug, with a client, and a stand-in for its page.
type session struct {
	t *testing.T
	*testkit.Shim
	client        *testkit.Client
	token, runDir string
}

func recording(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "calls.jsonl")
	if err := os.WriteFile(path, []byte(records), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func start(t *testing.T, era testkit.Era) *session {
	t.Parallel()
	s := &session{t: t, runDir: t.TempDir()}
	s.Shim = testkit.StartShim(t, testkit.Command(t, "debug", recording(t), "--listen", "127.0.0.1:0", "--run-dir", s.runDir))
	s.Stderr.Await(t, "/#")
	_, token, _ := strings.Cut(s.Stderr.String(), "/#")
	s.token, s.client = strings.TrimSpace(token), testkit.Dial(t, era, s.URL+"/mcp").Open()
	return s
}

// post sends what the page would, but for the headers given as names and values.
func (s *session) post(name, body string, headers ...string) (int, string) {
	s.t.Helper()
	r, _ := http.NewRequestWithContext(s.t.Context(), http.MethodPost, s.URL+"/api/"+name, strings.NewReader(body))
	r.Header = http.Header{"Origin": {s.URL}, "Sec-Fetch-Site": {"same-origin"}, "Content-Type": {"application/json"}, "X-Toolfault-Token": {s.token}}
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	r.Host = r.Header.Get("Host")
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		s.t.Fatal(err)
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(text)
}

func (s *session) awaitState(text string) (state string) {
	s.t.Helper()
	testkit.Eventually(s.t, text, func() bool {
		_, state = s.post("state", "{}")
		return strings.Contains(state, text)
	})
	return state
}

// hold makes a call that is held, and returns its id for the client and for the page.
func (s *session) hold(arguments string) (id string, held int) {
	s.t.Helper()
	s.post("hold", `{"calls":"tool","tool":"get_price","once":true}`)
	id = s.client.Begin("get_price", arguments)
	var state struct{ Held []struct{ ID int } }
	if err := json.Unmarshal([]byte(s.awaitState(`"held":[{`)), &state); err != nil {
		s.t.Fatal(err)
	}
	return id, state.Held[0].ID
}

func (s *session) faulted(arguments, kind, options string) testkit.Received {
	s.t.Helper()
	id, held := s.hold(arguments)
	if status, text := s.post("release", fmt.Sprintf(`{"id":%d,"kind":%q,"options":%s}`, held, kind, options)); status != http.StatusOK {
		s.t.Fatalf("release: %d %s", status, text)
	}
	return s.client.Reply(id)
}

func TestEachCheckAloneRefuses(t *testing.T) {
	s := start(t, testkit.Legacy)
	for _, headers := range [][]string{
		{"Origin", "http://127.0.0.1:1"}, {"Origin", ""}, {"Origin", "null"}, {"Sec-Fetch-Site", "same-site"},
		{"Content-Type", "text/plain"}, {"X-Toolfault-Token", ""}, {"X-Toolfault-Token", s.token[1:]},
		{"Host", "rebound.example", "Origin", "http://rebound.example"},
	} {
		for _, name := range []string{"setup", "state", "hold", "release"} {
			if status, _ := s.post(name, `{"calls":"all"}`, headers...); status <= http.StatusBadRequest {
				t.Errorf("%s with %q: status %d", name, headers, status)
			}
		}
	}
	s.awaitState(`"calls":"none"`)
}

func TestHeldCallIsRedactedAndEndsWhenTheAgentGivesUp(t *testing.T) {
	for _, era := range []testkit.Era{testkit.Legacy, testkit.Stateless} {
		t.Run(string(era), func(t *testing.T) {
			s := start(t, era)
			id, held := s.hold(`{"password":"correct-horse-9"}`)
			whileHeld := s.awaitState("REDACTED")
			s.client.Cancel(id)
			afterwards := s.awaitState("the agent gave up")
			if strings.Contains(whileHeld+afterwards, "correct-horse") || strings.Contains(afterwards, `"held":[{`) {
				t.Errorf("the page got %s and then %s", whileHeld, afterwards)
			}
			if _, text := s.post("release", fmt.Sprintf(`{"id":%d}`, held)); !strings.Contains(text, "no longer held") {
				t.Errorf("a late release: %s", text)
			}
			if effect := testkit.Log(t, s.runDir)[0].Effect; effect != call.NotRun {
				t.Errorf("the effect is %s", effect)
			}
		})
	}
}

func TestHeldCallEndsWithTheProgram(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows can't send an interrupt")
	}
	s := start(t, testkit.Legacy)
	id, _ := s.hold(`{"of":"tea"}`)
	if err := s.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	reply := s.client.Reply(id)
	if code, effect := s.Wait(), testkit.Log(t, s.runDir)[0].Effect; !strings.Contains(reply.Raw, `"error"`) || code != 0 || effect != call.NotRun {
		t.Errorf("exit %d, effect %s, reply %+v", code, effect, reply)
	}
}

func TestFaultsThatSpanCalls(t *testing.T) {
	s := start(t, testkit.Legacy)
	s.client.Call("get_price", `{"of":"tea"}`)
	if reply := s.faulted(`{"of":"cake"}`, "stale_result", "{}"); !strings.Contains(reply.Raw, "3 EUR") {
		t.Errorf("stale_result gave %s", reply.Raw)
	}
	limited := s.faulted(`{"of":"tea"}`, "rate_limit", `{"retry_after":"600"}`)
	if next := s.client.Call("get_price", `{"of":"tea"}`); limited.Status != http.StatusTooManyRequests || next.Status != http.StatusTooManyRequests {
		t.Errorf("rate_limit gave %d, and then %d", limited.Status, next.Status)
	}
}

func TestLatestRunIsNeverDebugsOwn(t *testing.T) {
	t.Parallel()
	config := testkit.Config(t, "seed: 1\n")
	if ran := testkit.Run(t, testkit.Command(t, "debug", "--config", config)); ran.Code == 0 || !strings.Contains(ran.Stderr, "record one") {
		t.Errorf("with no run: %+v", ran)
	}
	agent := testkit.Wrap(t, testkit.Legacy, "--config", config, "--replay", recording(t)).Open()
	agent.Call("get_price", `{"of":"tea"}`)
	agent.Call("get_price", `{"of":"cake"}`)
	agent.Close()
	// Had the second replayed the first, it would know nothing of cake.
	for _, item := range []string{"tea", "cake"} {
		debug := testkit.StartShim(t, testkit.Command(t, "debug", "--config", config, "--listen", "127.0.0.1:0"))
		reply := testkit.Dial(t, testkit.Legacy, debug.URL+"/mcp").Open().Call("get_price", `{"of":"`+item+`"}`)
		if !strings.Contains(reply.Raw, "EUR") {
			t.Errorf("%s: got %+v", item, reply)
		}
	}
}

func TestRefusedFlags(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for want, args := range map[string][]string{
		"this machine only": {"debug", dir, "--listen", ":0"},
		"the run to replay": {"debug", dir, "--run-dir", dir},
	} {
		if ran := testkit.Run(t, testkit.Command(t, args...)); ran.Code != 2 || !strings.Contains(ran.Stderr, want) {
			t.Errorf("%q: %+v", args, ran)
		}
	}
}
