package agentbreak

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/ledger"
)

func openRun(t testing.TB, ended func(ledger.Record)) *ledger.Run {
	t.Helper()
	run, err := ledger.Open(t.TempDir(), ledger.Options{Ended: ended, Secrets: []string{"open-sesame-77"}, Now: func() time.Time { return time.Unix(0, 0) }})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = run.Close() })
	return run
}

// send records a call that the server answers with served. A fault, if one is named, shows an empty reply.
func send(run *ledger.Run, target call.Target, arguments, fault string, served call.Reply) {
	server := run.Attempts(call.StageFunc(func(context.Context, *call.Call) call.Reply { return served }))
	run.Calls(call.StageFunc(func(ctx context.Context, c *call.Call) call.Reply {
		reply := server.RoundTrip(ctx, c)
		if fault != "" {
			c.Journal.Note(call.Note{Fired: &call.Fault{Scenario: "s-" + fault, Kind: fault}})
			reply.Body = nil
		}
		return reply
	})).RoundTrip(context.Background(), &call.Call{Target: target, Method: call.ToolsCall, Tool: call.Tool{Name: "book"}, Arguments: json.RawMessage(arguments)})
}

func succeeded() call.Reply {
	return call.Reply{Body: []byte(`{"jsonrpc":"2.0","id":1,"result":{"content":[]}}`), Effect: call.Committed}
}

func get(board *Scoreboard, route string) string {
	response := httptest.NewRecorder()
	NewView(board, "", nil, nil).ServeHTTP(response, httptest.NewRequest(http.MethodGet, RoutePrefix+route, nil))
	return strings.TrimSpace(response.Body.String())
}

func TestTheLiveScorecardsAreThoseOfTheLedger(t *testing.T) {
	board := NewScoreboard()
	run := openRun(t, board.Add)
	for _, target := range []call.Target{call.MCPTool, call.LLMChat} {
		for _, fault := range []string{"", "http_error", "", "empty_response", "latency"} {
			for i, served := range []call.Reply{
				succeeded(),
				{Body: []byte(`{"jsonrpc":"2.0","id":1,"error":{"code":1,"message":"no"}}`), Effect: call.Failed},
				{Body: []byte("Bad gateway"), Status: 502, Effect: call.Unknown},
				{Body: []byte("not JSON"), Effect: call.Unknown},
				{Ending: call.Dropped, Effect: call.Unknown},
				{Ending: call.Silent, Effect: call.Unknown},
			} {
				send(run, target, fmt.Sprintf(`{"n":%d,"word":"open-sesame-77"}`, i), fault, served)
			}
		}
	}
	stored, err := tallyOf(ledger.Read(run.Dir(), nil))
	if err != nil || stored.mcp.RequestsSeen != 30 || stored.mcp.Successes == 0 {
		t.Fatalf("got %+v, %v", stored, err)
	}
	for route, want := range map[string]string{
		"scorecard": encoded(stored.model), "requests": encoded(recentRequests[modelRequest]{stored.modelRequests}),
		"mcp-scorecard": encoded(stored.mcp), "mcp-requests": encoded(recentRequests[mcpRequest]{stored.mcpRequests}),
	} {
		if got := get(board, route); got != want || strings.Contains(got, "sesame") {
			t.Errorf("%s:\n got %s\nwant %s", route, got, want)
		}
	}
}

func encoded[T any](value T) string {
	text, _ := json.Marshal(value)
	return string(text)
}

// BenchmarkScorecard reports how the cost of a request grows with the run, and what counting adds to
// recording a call.
func BenchmarkScorecard(b *testing.B) {
	fill := func(ended func(ledger.Record), calls int) time.Duration {
		run, start := openRun(b, ended), time.Now()
		for i := range calls {
			send(run, call.MCPTool, fmt.Sprintf(`{"order_id":%d,"note":"a few words"}`, i), "", succeeded())
		}
		return time.Since(start)
	}
	short, long := NewScoreboard(), NewScoreboard()
	fill(short.Add, 1000)
	plain, counted := fill(nil, 100_000), fill(long.Add, 100_000)
	spent := map[*Scoreboard]time.Duration{}
	for b.Loop() {
		for _, board := range []*Scoreboard{short, long} {
			start := time.Now()
			get(board, "mcp-scorecard")
			spent[board] += time.Since(start)
		}
	}
	b.ReportMetric(float64(spent[long].Microseconds())/float64(b.N), "µs/request")
	b.ReportMetric(float64(spent[long])/float64(spent[short]), "100k/1k")
	b.ReportMetric(float64((counted-plain).Microseconds())/100_000, "µs-added/call")
}
