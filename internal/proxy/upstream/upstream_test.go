package upstream

import (
	"errors"
	"io"
	"net/http"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/fallback"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/proxy/exchange"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/testkit"
	"github.com/toolfault/toolfault/internal/testkit/fake"
)

func TestMain(m *testing.M) { testkit.Main(m) }

const era = testkit.Legacy

func connect(t *testing.T, server Server) *Link {
	t.Helper()
	link, err := Connect(server, testSettings(), func([]byte) {})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(link.Close)
	return link
}

func TestEveryTransportCarriesACallForBothFronts(t *testing.T) {
	for _, transport := range []fake.Transport{fake.Stdio, fake.HTTP, fake.SSE} {
		t.Run(string(transport), func(t *testing.T) {
			fakeServer := testkit.NewServer(t, transport)
			server := Server{Command: fakeServer.Command, URL: fakeServer.URL}
			link := connect(t, server)
			if (link.Process != nil) != (transport == fake.Stdio) {
				t.Errorf("the link's process is %v", link.Process)
			}
			send(link, nil, era.Opening())
			alone := send(link, nil, era.ToolCall("1", fake.Write, `{"n":1}`))

			endpoint, err := Serve(server, testSettings())
			if err != nil {
				t.Fatal(err)
			}
			defer endpoint.Close()
			header := http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, " + wire.EventStream}}
			header.Set(mcp.HeaderSessionID, exchange.SessionOf(send(endpoint, header.Clone(), era.Opening()).Header))
			served := send(endpoint, header, era.ToolCall("1", fake.Write, `{"n":2}`))
			if writes := fakeServer.Writes(); alone.Effect != call.Committed || served.Effect != call.Committed || len(writes) != 2 {
				t.Errorf("got %s and %s; the writes are %v", alone.Body, served.Body, writes)
			}
		})
	}
}

func TestTheEffectOfAFailedPOSTDependsOnHowFarItGot(t *testing.T) {
	broken := testkit.Listen(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	for url, want := range map[string]call.Effect{testkit.DeadURL(t): call.NotRun, broken.URL: call.Unknown} {
		if reply := send(connect(t, Server{URL: url}), nil, toolCall); reply.Effect != want || reply.Err == nil {
			t.Errorf("got %s (%v), want %s", reply.Effect, reply.Err, want)
		}
	}
}

func TestCredentialsDoNotFollowARedirectToAnotherOrigin(t *testing.T) {
	seen := make(chan string, 2)
	other := testkit.Listen(t, func(w http.ResponseWriter, r *http.Request) {
		seen <- r.Header.Get("X-Key")
		_, _ = io.WriteString(w, `{"id":1,"result":{}}`)
	})
	first := testkit.Listen(t, func(w http.ResponseWriter, r *http.Request) {
		seen <- r.Header.Get("X-Key")
		http.Redirect(w, r, other.URL, http.StatusTemporaryRedirect)
	})
	reply := send(connect(t, Server{URL: first.URL, Header: http.Header{"X-Key": {"k"}}}), nil, toolCall)
	if own, foreign := <-seen, <-seen; own != "k" || foreign != "" || reply.Effect != call.Committed {
		t.Errorf("the server saw %q and the other %q; the reply is %s", own, foreign, reply.Body)
	}
}

func TestAStatelessRequestIsMirroredInItsHeaders(t *testing.T) {
	server := testkit.NewServer(t, fake.HTTP)
	send(connect(t, Server{URL: server.URL}), nil, testkit.Stateless.ToolCall("1", fake.Read, `{}`))
	got := server.AwaitCall(fake.Read)
	c := exchange.NewCall(nil, []byte(got.Raw), got.Header, wire.Parse([]byte(got.Raw)))
	if refusal, ok := checkRequest(c); !ok || got.Header.Get(mcp.HeaderName) != fake.Read {
		t.Errorf("the header is %v: %v", got.Header, refusal.Err)
	}
	c.Header = got.Header.Clone()
	c.Header.Set(mcp.HeaderName, fake.Write)
	if refusal, _ := checkRequest(c); wire.Parse(refusal.Body).ErrorCode() != mcp.HEADER_MISMATCH {
		t.Errorf("a wrong name got %s", refusal.Body)
	}
}

func TestAStandInAnswersAllButCallsWhileThePrimaryIsDown(t *testing.T) {
	s := testSettings()
	rules := fallback.Rules{Tools: map[string]fallback.Mapping{"buy": {Name: fake.Write}}}
	standIn := NewStandIn(Server{Name: "shop"}, NewSecondary(Server{URL: testkit.NewServer(t, fake.HTTP).URL}, s), rules, s)
	standIn.SetPrimary(Unavailable(errors.New("down")))
	defer standIn.Close()
	if reply := send(standIn, nil, era.Opening()); wire.Parse(reply.Body).Result == nil {
		t.Errorf("initialize got %s", reply.Body)
	}
	if names := rawjson.Get(send(standIn, nil, era.Request("1", "tools/list")).Body, "result.tools.#.name").Raw; names != `["get_item","buy"]` {
		t.Errorf("the tools are %s", names)
	}
	if reply := send(standIn, nil, era.ToolCall("2", "buy", `{}`)); reply.Effect != call.NotRun || standIn.NeitherReached() {
		t.Errorf("a call got %s", reply.Body)
	}
}
