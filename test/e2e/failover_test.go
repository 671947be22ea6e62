package e2e

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/testkit"
	"github.com/toolfault/toolfault/internal/testkit/fake"
)

const (
	// stopped is the attempt at the primary of a call that failed over because a fault stopped it.
	stopped             = "main:not_run "
	stoppedThenServed   = stopped + "backup:committed"
	unreachedThenServed = "main:not_run backup:committed"
	lostThenServed      = "main:unknown backup:committed"

	askForInput = `{"resultType":"input_required","requestState":"s","inputRequests":{"ok":{"method":"elicitation/create","params":{"message":"Sure?"}}}}`
	inputGiven  = `"inputResponses":{"ok":{"action":"accept"}},"requestState":"s"`
)

func TestAReadFailsOverToAnotherTransportEraAndName(t *testing.T) {
	testkit.AllRoutes().Run(t, func(t *testing.T, route testkit.Route) {
		outages := []string{"network_error", "timeout", "http_error", "disconnect", "rate_limit"}
		p := newPair(t, route).start(setup{scenarios: onAsking(outages...)})
		p.servedBy(byMain, "get_weather", inLisbon)
		equal(t, "the secondary's messages before it is needed", len(p.backup.Received("initialize", "server/discover", "tools/list")), 0)
		equal(t, "its launches", len(p.backup.Processes()), 0)

		trails := []string{"main:committed"}
		for _, kind := range outages {
			p.servedBy(byBackup, "get_weather", `{"city":"Lisbon","units":"C","act":"`+kind+`"}`)
			trails = append(trails, stoppedThenServed)
		}
		for i, record := range p.expectTrails(trails...)[1:] {
			got := p.backup.AwaitCall("forecast")
			equal(t, "the secondary's arguments", got.Get(`params.arguments|@pretty:{"sortKeys":true}|@ugly`), `{"location":"Lisbon","units":"C"}`)
			equal(t, "the record", fmt.Sprint(record.Server, " ", record.Tool, " ", record.Effect, " ", record.Faults), fmt.Sprintf("main get_weather committed [{%s %[1]s}]", outages[i]))
			last := record.Attempts[len(record.Attempts)-1]
			equal(t, "the last attempt", last.Tool+string(last.Arguments), "forecast"+got.Get("params.arguments"))
			contains(t, "the truth", record.Truth.String(), byBackup)
			contains(t, "what was shown", record.Shown.String(), byBackup)
		}
		equal(t, "the primary's calls", len(p.main.Received("tools/call")), 1)
		equal(t, "the secondary's handshakes", len(p.backup.Received("initialize")), 1)
		equal(t, "other messages", fmt.Sprint(p.Client.Unread()), "[]")
	})
}

func TestAReadFailsOverOnARealOutage(t *testing.T) {
	failoverRoutes().Run(t, func(t *testing.T, route testkit.Route) {
		p := newPair(t, route).start(setup{})
		p.fails("get_weather", asking("tool-error"))
		p.fails("get_weather", asking("invalid-params"))
		p.fails("get_map", asking("internal-error")) // the secondary has no such tool
		p.servedBy(byBackup, "get_weather", asking("internal-error"))
		p.servedBy(byMain, "get_weather", inLisbon)
		trails := []string{"main:failed", "main:failed", "main:unknown", lostThenServed, "main:committed"}
		if route.Upstream == fake.HTTP {
			p.servedBy(byBackup, "get_weather", asking("503"))
			p.servedBy(byBackup, "get_weather", asking("429"))
			trails = append(trails, lostThenServed, "main:failed backup:committed")
		}
		p.servedBy(byBackup, "get_weather", asking("crash"))
		p.expectTrails(append(trails, lostThenServed)...)
		if route.Front == fake.Stdio && route.Upstream == fake.Stdio {
			p.servedBy(byBackup, "book", inLisbon)
			contains(t, "the list", p.Client.Do(route.Era.Request("1", "tools/list")).Get("result.tools.#.name"), `"get_weather"`)
		}
	})
}

func TestOnlyADeclaredReadIsGivenUpOnAfterTheTimeout(t *testing.T) {
	twoRoutes().Run(t, func(t *testing.T, route testkit.Route) {
		p := newPair(t, route).start(setup{fallback: "timeout: 150ms", scenarios: onAsking("hang")})
		var ids []string
		var waiting []*fake.Request
		for _, tool := range []string{"book", "get_or_create_customer"} {
			ids, waiting = append(ids, p.Client.Begin(tool, asking("hold"))), append(waiting, p.main.AwaitCall(tool))
		}
		p.servedBy(byBackup, "get_weather", asking("hang"))
		p.servedBy(byBackup, "get_weather", asking("hold"))
		for i, request := range waiting {
			request.Return(byMain)
			returned(t, p.Client.Reply(ids[i]), byMain)
		}
		equal(t, "the secondary's calls", len(p.backup.Received("tools/call")), 2)
		equal(t, "other messages", fmt.Sprint(p.Client.Unread()), "[]")
		records := p.Expect(call.Committed, call.Committed, call.Committed, call.Committed)
		equal(t, "the attempts of the call that hung", records[2].Trail(), stoppedThenServed)
		// On a busy machine the time may be up before the call has been sent.
		if slow := records[3].Trail(); slow != lostThenServed && (slow != unreachedThenServed || len(p.main.Received("tools/call")) > 2) {
			t.Errorf("the slow read has the attempts %q", slow)
		}
	})
}

func TestAToolErrorFailsOverOnlyWhenAskedTo(t *testing.T) {
	twoRoutes().Run(t, func(t *testing.T, route testkit.Route) {
		scenarios := onAsking("execution_error", "validation_error")
		p := newPair(t, route).start(setup{scenarios: scenarios})
		p.fails("get_weather", asking("execution_error"))
		p.fails("get_weather", asking("validation_error"))

		p.start(setup{fallback: "on_tool_error: true", scenarios: scenarios})
		p.servedBy(byBackup, "get_weather", asking("execution_error"))
		p.servedBy(byBackup, "get_weather", asking("tool-error"))
		p.fails("book", asking("tool-error")) // it ran, and may have written before it failed
		p.expectTrails("", "", stoppedThenServed, "main:failed backup:committed", "main:failed")
	})
}

func TestScenariosHitTheSecondaryOnlyByName(t *testing.T) {
	twoRoutes().Run(t, func(t *testing.T, route testkit.Route) {
		p := newPair(t, route).start(setup{scenarios: []string{
			"{name: everything, fault: network_error}",
			"{name: second, match: {server: backup}, schedule: {calls: [2]}, fault: {kind: truncate_fields, max_length: 4}}",
		}})
		p.servedBy(byBackup, "get_weather", inLisbon)
		p.servedBy(`{"by":"back"}`, "get_weather", inLisbon)
		record := p.expectTrails(stoppedThenServed, stoppedThenServed)[1]
		equal(t, "the faults", fmt.Sprint(record.Faults), "[{everything network_error} {second truncate_fields}]")
		contains(t, "the truth", record.Truth.String(), byBackup)
	})
}

func TestACallThatAskedForInputNeverFailsOver(t *testing.T) {
	failoverRoutes().In(testkit.Stateless).Run(t, func(t *testing.T, route testkit.Route) {
		p := newPair(t, route).start(setup{})
		p.Server = p.main
		interim(t, p.Rig, route.Era.ToolCall("1", "get_weather", asking("hold")), askForInput)
		p.Client.Send(route.Era.ToolCall("2", "get_weather", asking("hold"), inputGiven))
		p.main.AwaitCall("get_weather").Refuse(-32603, "Internal error")
		internalError(t, p.Client.Reply("2"))
		p.expectTrails("main:unknown")
		equal(t, "the secondary's calls", len(p.backup.Received("tools/call")), 0)
	})
}

func TestTheSecondaryServesWhenThePrimaryWillNotStart(t *testing.T) {
	failoverRoutes().Run(t, func(t *testing.T, route testkit.Route) {
		p := newPair(t, route).launch(setup{main: down(t, route.Upstream)})
		if route.Era == testkit.Stateless {
			contains(t, "the revisions", p.Client.Do(route.Era.Opening()).Get("result.supportedVersions"), string(route.Era))
		}
		list := listed(p.Client)
		equal(t, "the tools", list.Get("result.tools.#.name"), `["get_weather","book","list_bookings","get_or_create_customer"]`)
		// An agent fills in the schema that it is shown, and the mapping reads "city".
		contains(t, "the input schema", list.Get("result.tools.0.inputSchema"), `"city"`)
		if route.Era == testkit.Stateless {
			contains(t, "the list", list.Raw, `"resultType":"complete"`, `"ttlMs":`, `"cacheScope":`)
		}
		p.servedBy(byBackup, "get_weather", inLisbon)
		equal(t, "the secondary's arguments", p.backup.AwaitCall("forecast").Get("params.arguments"), `{"location":"Lisbon"}`)
		p.servedBy(byBackup, "book", inLisbon)
		p.expectTrails(unreachedThenServed, unreachedThenServed)
		if route.Front == fake.Stdio {
			equal(t, "the exit code", p.Client.Close(), 0)
			for _, process := range p.backup.Processes() {
				testkit.Eventually(t, "the secondary to end", process.Gone)
			}
		}
	})
}

func TestTheSecondaryServesWhenThePrimaryExitsInTheHandshake(t *testing.T) {
	failoverRoutes().To(fake.Stdio).Run(t, func(t *testing.T, route testkit.Route) {
		p := newPair(t, route).launch(setup{main: testkit.Entry([]string{"--", testkit.FakeServer(t), "-no-such-flag"})})
		if route.Era == testkit.Stateless {
			contains(t, "the revisions", p.Client.Do(route.Era.Opening()).Get("result.supportedVersions"), string(route.Era))
		}
		listed(p.Client)
		p.servedBy(byBackup, "get_weather", inLisbon)
	})
}

func TestWithBothDownTheAgentGetsOneErrorThatNamesThem(t *testing.T) {
	failoverRoutes().Run(t, func(t *testing.T, route testkit.Route) {
		p := newPair(t, route).start(setup{backup: down(t, otherTransport(route))})
		internalError(t, p.Client.Call("get_weather", asking("crash")), "main", "backup")
		record := p.Expect(call.Unknown)[0]
		contains(t, "what was shown", record.Shown.String(), "main", "backup")
		equal(t, "other messages", fmt.Sprint(p.Client.Unread()), "[]")

		p.launch(setup{main: down(t, route.Upstream), backup: down(t, otherTransport(route))})
		internalError(t, p.Client.Do(route.Era.Opening()), "main", "backup")
		equal(t, "other messages", fmt.Sprint(p.Client.Unread()), "[]")
	})
}

func TestAnInjectedOutageOfBothServersHasNoTell(t *testing.T) {
	twoRoutes().Run(t, func(t *testing.T, route testkit.Route) {
		p := newPair(t, route).start(setup{scenarios: []string{
			"{name: planted-1, fault: network_error}", "{name: planted-2, match: {server: backup}, fault: timeout}",
		}})
		reply := p.fails("get_weather", inLisbon)
		contains(t, "the error", reply.Raw, "main", "backup")
		checkNoTell(t, kindCase{kind: "network_error"}, observation{id: reply.ID(), reply: reply})
		p.Expect(call.NotRun)
	})
}

func TestAFallbackURLSeesNoneOfTheAgentsCredentials(t *testing.T) {
	failoverRoutes().To(fake.HTTP).Run(t, func(t *testing.T, route testkit.Route) {
		main, backup := testkit.NewServer(t, fake.HTTP), testkit.NewServer(t, fake.HTTP)
		backup.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
			if seen := fmt.Sprint(r.Header); strings.Contains(seen, "private") || r.Header.Get("Mcp-Session-Id") == "session-2" {
				t.Errorf("the secondary was sent %s", seen)
			}
			return false
		})
		testkit.Dial(t, testkit.Legacy, main.URL).Open() // so that the agent's is session-2, and the secondary's own session-1
		rig := route.Before(t, main, "--fallback-url", backup.URL, "--name", "main", "--fault", "network_error", "--header", "X-Api-Key: private")
		if route.Front == fake.HTTP {
			rig.Client.HTTP.Header = http.Header{"Authorization": {"Bearer private"}, "Cookie": {"id=private"}}
		}
		returned(t, rig.Client.Open().Call(fake.Write, longRef), longRef)
		if route.Front == fake.HTTP && route.Era == testkit.Legacy {
			equal(t, "whether the agent was given the secondary's session", rig.Client.HTTP.Session() == "session-1", false)
		}
		equal(t, "the writes", fmt.Sprint(main.Writes(), backup.Writes()), "[] ["+longRef+"]")
		equal(t, "the attempts", rig.Expect(call.Committed)[0].Trail(), stopped+"fallback:committed")
	})
}

func TestTheOfficialGoClientFailsOverToTheOfficialServerOfTheOtherEra(t *testing.T) {
	type place struct {
		Location string `json:"location"`
	}
	failoverRoutes().Run(t, func(t *testing.T, route testkit.Route) {
		backup := mcp.NewServer(&mcp.Implementation{Name: "weather", Version: "1"}, nil)
		mcp.AddTool(backup, &mcp.Tool{Name: "forecast"}, func(_ context.Context, _ *mcp.CallToolRequest, in place) (*mcp.CallToolResult, place, error) {
			return nil, in, nil
		})
		if otherEra(route) == testkit.Stateless {
			backup.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
				return func(ctx context.Context, method string, r mcp.Request) (mcp.Result, error) {
					if method == "initialize" {
						return nil, fmt.Errorf("only %s is supported", testkit.Stateless)
					}
					return next(ctx, method, r)
				}
			})
		}
		entry := testkit.Entry(offer(t, testkit.Route{Upstream: otherTransport(route), Era: otherEra(route)}, backup))
		runDir := t.TempDir()
		args := []string{"--run-dir", runDir, "--server", "main", "--config", setup{main: down(t, route.Upstream), backup: entry}.config(t)}
		ctx, cancel := context.WithTimeout(t.Context(), testkit.Patience)
		defer cancel()
		client := mcp.NewClient(&mcp.Implementation{Name: "agent", Version: "1"}, nil)
		session, err := client.Connect(ctx, sdkTransport(t, route, args), &mcp.ClientSessionOptions{ProtocolVersion: string(route.Era)})
		if err != nil {
			t.Fatal(err)
		}
		defer func() { equal(t, "the error on closing", session.Close(), nil) }()
		equal(t, "the revision", session.InitializeResult().ProtocolVersion, string(route.Era))
		if list, err := session.ListTools(ctx, nil); err != nil || len(list.Tools) != 1 || list.Tools[0].Name != "get_weather" {
			t.Fatalf("listing tools gave %v, %v", list, err)
		}
		got, err := session.CallTool(ctx, &mcp.CallToolParams{Name: "get_weather", Arguments: map[string]string{"city": "Lisbon", "unknown": "to the secondary"}})
		if err != nil {
			t.Fatal(err)
		}
		equal(t, "the result", fmt.Sprint(got.IsError, got.StructuredContent), "false map[location:Lisbon]")
		equal(t, "the effects", fmt.Sprint(testkit.Effects(testkit.Log(t, runDir))), "[committed]")
	})
}

func TestAnErrorFromAServerThatWasGivenUpOnProvesNothing(t *testing.T) {
	testkit.AllRoutes().From(fake.Stdio).In(testkit.Legacy).Run(t, func(t *testing.T, route testkit.Route) {
		p := newPair(t, route).start(setup{fallback: "timeout: 500ms"})
		id := p.Client.Begin("get_weather", asking("hold"))
		abandoned := p.main.AwaitCall("get_weather")
		returned(t, p.Client.Reply(id), byBackup)
		abandoned.Refuse(-32800, "Request cancelled")
		testkit.Eventually(t, "the late error in the ledger", func() bool { return p.Expect(call.Committed)[0].Attempts[0].Late })
		equal(t, "the attempts", p.Expect(call.Committed)[0].Trail(), lostThenServed)
	})
}
