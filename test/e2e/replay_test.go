package e2e

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/internal/testkit"
	"github.com/toolfault/toolfault/internal/testkit/fake"
)

// A taped call is what a test's server is asked, and the object that it returns.
type taped struct{ tool, arguments, returns string }

// tape records calls to a live server, and returns the run.
func tape(t *testing.T, era testkit.Era, calls ...taped) string {
	t.Helper()
	server, dir := testkit.NewServer(t, fake.HTTP), t.TempDir()
	server.Hold("tools/call")
	client := testkit.Wrap(t, era, append([]string{"--run-dir", dir, "--name", "shop"}, server.Args()...)...).Open()
	client.Do(era.Request(client.NewID(), "tools/list"))
	for _, c := range calls {
		id := client.Begin(c.tool, c.arguments)
		server.AwaitCall(c.tool).Return(c.returns)
		client.Reply(id)
	}
	client.Close()
	return dir
}

func replaying(t *testing.T, recording string, flags ...string) *testkit.Client {
	t.Helper()
	return testkit.Wrap(t, testkit.Legacy, append([]string{"--replay", recording}, flags...)...).Open()
}

// logged returns a gjson path of each record of a run, as a JSON array.
func logged(t *testing.T, runDir, path string) gjson.Result {
	t.Helper()
	return gjson.Get(testkit.Run(t, testkit.Command(t, "log", "--json", runDir)).Stdout, "..#."+path)
}

func missed(t *testing.T, reply testkit.Received, parts ...string) {
	t.Helper()
	internalError(t, reply, append(parts, "toolfault: replay miss")...)
}

func stockTape(t *testing.T, era testkit.Era) string {
	t.Helper()
	return tape(t, era, taped{fake.Read, `{}`, `{"n":0}`}, taped{fake.Write, `{"name":"lamp"}`, longRef}, taped{fake.Read, `{}`, `{"n":1}`})
}

func TestReplayServesTheOfficialGoClientInEitherEra(t *testing.T) {
	t.Parallel()
	for _, recordedIn := range []testkit.Era{testkit.Legacy, testkit.Stateless} {
		recording := stockTape(t, recordedIn)
		t.Run(string(recordedIn), func(t *testing.T) {
			testkit.AllRoutes().To(fake.Stdio).Run(t, func(t *testing.T, route testkit.Route) {
				runDir := t.TempDir()
				session := sdkSession(t, route, "--run-dir", runDir, "--replay", recording)
				if list, err := session.ListTools(t.Context(), nil); err != nil || len(list.Tools) < 2 {
					t.Fatalf("listing tools gave %v, %v", list, err)
				}
				got, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: fake.Write, Arguments: map[string]string{"name": "lamp"}})
				if err != nil {
					t.Fatal(err)
				}
				equal(t, "the result", fmt.Sprint(got.StructuredContent), "map[ref:QX7P2M]")
				_, err = session.CallTool(t.Context(), &mcp.CallToolParams{Name: fake.Write, Arguments: map[string]string{"name": "desk"}})
				contains(t, "the error", fmt.Sprint(err), "replay miss", fake.Write, "desk")
				equal(t, "the records", logged(t, runDir, "[effect,replayed,miss]").Raw, `[["committed",true],["not_run",true]]`)
			})
		})
	}
}

func sdkSession(t *testing.T, route testkit.Route, args ...string) *mcp.ClientSession {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), testkit.Patience)
	t.Cleanup(cancel)
	client := mcp.NewClient(&mcp.Implementation{Name: "agent", Version: "1"}, nil)
	session, err := client.Connect(ctx, sdkTransport(t, route, args), &mcp.ClientSessionOptions{ProtocolVersion: string(route.Era)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return session
}

func TestReplayedReadsFollowTheWritesAcrossRelaunches(t *testing.T) {
	t.Parallel()
	recording, runDir := stockTape(t, testkit.Legacy), t.TempDir()
	client := replaying(t, recording, "--run-dir", runDir)
	returned(t, client.Call(fake.Read, `{}`), `{"n":0}`)
	returned(t, client.Call(fake.Write, `{"name":"lamp"}`), longRef)
	client.Close()

	client = replaying(t, recording, "--run-dir", runDir)
	returned(t, client.Call(fake.Read, `{}`), `{"n":1}`)
	returned(t, client.Call(fake.Write, `{"name":"lamp"}`), longRef)
	missed(t, client.Call(fake.Read, `{}`), "not after the writes")
}

func TestReplayMasksOnlyWhatTheAgentMadeUp(t *testing.T) {
	t.Parallel()
	id := func(digit string) string {
		return strings.ReplaceAll(`"xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx"`, "x", digit)
	}
	order := func(item, trace, at, key string) string {
		return fmt.Sprintf(`{"item":%s,"trace":%s,"at":"2026-03-03T%s:00Z","idempotency_key":%q}`, id(item), id(trace), at, key)
	}
	found := `{"item":` + id("a") + `}`
	client := replaying(t, tape(t, testkit.Legacy,
		taped{fake.Read, `{}`, found}, taped{fake.Write, order("a", "1", "10:00", "k1"), longRef}, taped{fake.Read, `{}`, `{"n":1}`}))
	missed(t, client.Call(fake.Write, order("b", "1", "10:00", "k1")))
	for range 2 {
		returned(t, client.Call(fake.Write, order("a", "2", "11:30", "k2")), longRef)
		returned(t, client.Call(fake.Read, `{}`), `{"n":1}`)
	}
	returned(t, client.Call(fake.Write, order("a", "2", "11:30", "k3")), longRef)
	missed(t, client.Call(fake.Read, `{}`))
}

func TestReplayMatchesRedactedSecrets(t *testing.T) {
	t.Parallel()
	const login, issued = `{"password":"correct-horse-7"}`, "sesame4711open"
	uses := []string{`{"token":"%s"}`, `{"handle":"%s"}`, `{"notes":[{"text":"sign in with %s, please"}]}`, `{"header":"Bearer %s"}`}
	calls := []taped{{fake.Read, login, `{"token":"` + issued + `"}`}}
	for i, use := range uses {
		calls = append(calls, taped{fake.Read, fmt.Sprintf(use, issued), fmt.Sprintf(`{"n":%d}`, i)})
	}
	client := replaying(t, tape(t, testkit.Legacy, calls...))
	placeholder := client.Call(fake.Read, login).Text("result.structuredContent.token")
	contains(t, "the replayed secret", placeholder, "[REDACTED:")
	for i, use := range uses {
		returned(t, client.Call(fake.Read, fmt.Sprintf(use, placeholder)), calls[i+1].returns)
		returned(t, client.Call(fake.Read, fmt.Sprintf(use, issued)), calls[i+1].returns)
		missed(t, client.Call(fake.Read, fmt.Sprintf(use, "another4712one")))
	}
	missed(t, client.Call(fake.Read, `{"password":"wrong-horse-8"}`))
}

func TestReplayedWaitsStandInTheLedgerAndTakeNoTime(t *testing.T) {
	t.Parallel()
	runDir := t.TempDir()
	client := replaying(t, stockTape(t, testkit.Legacy), "--run-dir", runDir, "--preset", "mcp-slow-tools", "--seed", "7")
	start := time.Now()
	for range 20 {
		returned(t, client.Call(fake.Read, `{}`), `{"n":0}`)
	}
	if took := time.Since(start); took > testkit.Patience {
		t.Errorf("twenty calls took %v", took)
	}
	var waited time.Duration
	var free time.Time
	for _, record := range logged(t, runDir, "@this").Array() {
		wait, at := time.Duration(record.Get("waited_ms").Int())*time.Millisecond, record.Get("time").Time()
		if record.Get("duration_ms").Float() < record.Get("waited_ms").Float()-1 || at.Before(free) {
			t.Errorf("the timeline leaves out a wait: %s", record.Raw)
		}
		waited, free = waited+wait, at.Add(wait-2*time.Millisecond)
	}
	if waited < 2*testkit.Patience {
		t.Errorf("the ledger has waits of only %v", waited)
	}
}

func TestAReplayEntryOutranksItsAddressAndIsRelativeToTheConfig(t *testing.T) {
	t.Parallel()
	var requests atomic.Int32
	live := testkit.Listen(t, func(http.ResponseWriter, *http.Request) { requests.Add(1) })
	config := testkit.Config(t, fmt.Sprintf("servers: {store: {url: %q, replay: tapes/one}}", live.URL))
	if err := os.CopyFS(filepath.Join(filepath.Dir(config), "tapes", "one"), os.DirFS(stockTape(t, testkit.Legacy))); err != nil {
		t.Fatal(err)
	}
	returned(t, testkit.Wrap(t, testkit.Legacy, "--config", config, "--server", "store").Open().Call(fake.Read, `{}`), `{"n":0}`)
	contains(t, "validate", testkit.Run(t, testkit.Command(t, "validate", config, "--test-connection")).Stdout, "is valid")
	equal(t, "the requests to the live server", requests.Load(), 0)
}

func TestAMissNeverFailsOverToALiveSecondary(t *testing.T) {
	t.Parallel()
	live, runDir := testkit.NewServer(t, fake.HTTP), t.TempDir()
	config := testkit.Config(t, fmt.Sprintf("servers: {store: {replay: %q, fallback: {server: backup, on_tool_error: true}}, backup: {url: %q}}",
		stockTape(t, testkit.Legacy), live.Args()[1]))
	client := testkit.Wrap(t, testkit.Legacy, "--config", config, "--server", "store", "--run-dir", runDir).Open()
	missed(t, client.Call(fake.Write, `{"name":"desk"}`))
	client.Close()
	equal(t, "the records", logged(t, runDir, "[effect,miss]").Raw, `[["not_run",true]]`)
}

func TestValidateFindsThatARecordingOrAMockIsGone(t *testing.T) {
	t.Parallel()
	for _, key := range []string{"replay", "mock"} {
		got := testkit.Run(t, testkit.Command(t, "validate", testkit.Config(t, "servers: {store: {"+key+": gone}}"), "--test-connection"))
		equal(t, "whether it failed", got.Code != 0, true)
		contains(t, "the output", got.Stdout+got.Stderr, "gone")
	}
}

func TestAFileOfCallRecordsIsARecording(t *testing.T) {
	t.Parallel()
	exported := testkit.Run(t, testkit.Command(t, "log", "--json", stockTape(t, testkit.Legacy))).Stdout
	foreign := `{"tool":"get_item","effect":"committed","shown":{"result":{"content":[],"structuredContent":{"n":0}}}}` + "\n"
	for _, records := range []string{exported, foreign} {
		file := filepath.Join(t.TempDir(), "calls.jsonl")
		if err := os.WriteFile(file, []byte(records), 0o600); err != nil {
			t.Fatal(err)
		}
		returned(t, replaying(t, file).Call(fake.Read, `{}`), `{"n":0}`)
		contains(t, "inspect", testkit.Run(t, testkit.Command(t, "inspect", "--replay", file)).Stdout, fake.Read)
	}
}

func TestTheListThatReplayMakesUpKeepsWhatTheRecordsSayOfATool(t *testing.T) {
	t.Parallel()
	const rest = `,"effect":"committed","shown":{"result":{"content":[]}}}` + "\n"
	file := filepath.Join(t.TempDir(), "calls.jsonl")
	records := `{"tool":"quote","write":false` + rest + `{"tool":"get_ticket","write":true,"idempotent":true` + rest + `{"tool":"get_item"` + rest
	if err := os.WriteFile(file, []byte(records), 0o600); err != nil {
		t.Fatal(err)
	}
	list := replaying(t, file).Do(testkit.Legacy.Request(`"list"`, "tools/list"))
	equal(t, "the annotations", list.Get("result.tools.#.annotations"), `[{"readOnlyHint":true},{"readOnlyHint":false,"idempotentHint":true}]`)
}
