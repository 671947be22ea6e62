package shim_test

import (
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/testkit"
	"github.com/toolfault/toolfault/internal/testkit/fake"
	"github.com/toolfault/toolfault/ledger"
	"github.com/toolfault/toolfault/shim"
)

func TestHandlerRelaysAndRecordsOnEveryTransport(t *testing.T) {
	eachTransport(t, func(t *testing.T, server *testkit.Server) {
		run := openRun(t)
		_, url := serve(t, reach("shop", server), shim.Options{Run: run})
		client := testkit.Dial(t, era, url).Open()
		if reply := client.Call(fake.Write, `{"n":1.0}`); reply.Status != http.StatusOK || reply.Get("result.structuredContent") != `{"n":1.0}` {
			t.Errorf("the agent got %d %v", reply.Status, reply)
		}
		expectEffects(t, run, call.Committed)

		client.HTTP.Listen()
		testkit.Eventually(t, "a stream to push on", func() bool { return server.Push(`{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}`) })
		client.Await("notifications/tools/list_changed")
	})
}

func TestHandlerShowsTheStatusOfAFault(t *testing.T) {
	server, run := testkit.NewServer(t, fake.HTTP), openRun(t)
	_, url := serve(t, reach("shop", server), shim.Options{Run: run, Faults: faulting(t, "http_502")})
	if reply := testkit.Dial(t, era, url).Open().Call(fake.Write, `{}`); reply.Status != http.StatusBadGateway || len(server.Writes()) != 0 {
		t.Errorf("the agent got status %d, and the server's writes are %v", reply.Status, server.Writes())
	}
	expectEffects(t, run, call.NotRun)
}

func TestHandlerRefusesWhatItCannotRelay(t *testing.T) {
	handler, _ := serve(t, inProcess(), shim.Options{Run: openRun(t), MaxMessageSize: 1000})
	expect := func(method, body string, want int) {
		t.Helper()
		response := httptest.NewRecorder()
		handler.ServeHTTP(response, httptest.NewRequest(method, "/", strings.NewReader(body)))
		if response.Code != want {
			t.Errorf("%s %.40q got status %d, want %d", method, body, response.Code, want)
		}
	}
	expect(http.MethodPost, "{", http.StatusBadRequest)
	expect(http.MethodPost, era.ToolCall("1", fake.Write, `{"text":"`+strings.Repeat("x", 2000)+`"}`), http.StatusRequestEntityTooLarge)
	expect(http.MethodGet, "", http.StatusMethodNotAllowed)
	expect(http.MethodPost, era.Request("2", "ping"), http.StatusOK)
	_ = handler.Close()
	expect(http.MethodPost, era.Request("3", "ping"), http.StatusServiceUnavailable)
}

func TestACommandThatCannotStartNeedsAFallback(t *testing.T) {
	server, o := shim.Server{Name: "shop", Command: []string{t.TempDir() + "/missing"}}, shim.Options{Run: openRun(t)}
	if _, err := shim.NewHandler(server, o); err == nil {
		t.Fatal("NewHandler took a command that does not exist")
	}
	backup := testkit.NewServer(t, fake.HTTP)
	server.Fallback = &shim.Fallback{Server: reach("backup", backup)}
	_, url := serve(t, server, o)
	testkit.Dial(t, era, url).Open().Call(fake.Write, `{}`)
	if len(backup.Writes()) != 1 {
		t.Errorf("the backup's writes are %v, want one", backup.Writes())
	}
}

func TestDialSendsOnlyWhatItIsGiven(t *testing.T) {
	eachTransport(t, func(t *testing.T, server *testkit.Server) {
		conn, err := shim.Dial(t.Context(), reach("shop", server), nil)
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		reply := conn.RoundTrip(t.Context(), &call.Call{Body: []byte(era.Opening())})
		if got := server.Received("initialize", "notifications/initialized", "tools/list"); reply.Effect != call.Committed || len(got) != 1 {
			t.Errorf("the reply is %s, and the server got %v", reply.Body, got)
		}
	})
}

// A closedConnection takes a short answer into its buffer, as net/http does, and fails when that is sent.
type closedConnection struct{ http.ResponseWriter }

func (closedConnection) FlushError() error { return net.ErrClosed }

func TestAnAnswerThatMetAClosedConnectionIsUndelivered(t *testing.T) {
	run := openRun(t)
	handler, _ := serve(t, inProcess(), shim.Options{Run: run})
	request := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(era.ToolCall("1", fake.Write, "{}")))
	handler.ServeHTTP(closedConnection{httptest.NewRecorder()}, request)
	if r := expectEffects(t, run, call.Committed)[0]; r.Ending != ledger.Undelivered || r.Shown != nil {
		t.Errorf("the call ended as %s, and was shown %v", r.Ending, r.Shown)
	}
}
