package e2e

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/testkit"
	"github.com/toolfault/toolfault/internal/testkit/fake"
)

// planted starts the name of each scenario, which an agent must never see.
const planted = "planted"

// An observation is one call, as the client, the server and the ledger saw it.
type observation struct {
	route     testkit.Route
	id        string
	reply     testkit.Received
	took      time.Duration
	delivered []*fake.Request
	record    testkit.Record
}

// payload returns the data of a success, having checked that both copies agree.
func (o observation) payload(t *testing.T) string {
	t.Helper()
	structure := o.reply.Get("result.structuredContent")
	if structure == "" || o.reply.Get("result.isError") == "true" {
		t.Fatalf("got %v, want a success with structured content", o.reply)
	}
	text := o.reply.Text("result.content.0.text")
	if len(o.delivered) == 0 { // made up, so with no server's layout to keep
		text = gjson.Get(text, "@ugly").Raw
	}
	equal(t, "the copy in the text", text, structure)
	return structure
}

func caseTool(i int) string { return "book_" + strconv.Itoa(i) }

// tripServer has a tool for each case, which returns its arguments.
func tripServer(t *testing.T, transport fake.Transport, cases []kindCase) (server *testkit.Server, config string) {
	t.Helper()
	scenarios, tools := []string{"scenarios:"}, []string{`{"name":"rival","inputSchema":{"type":"object"}}`}
	for i, c := range cases {
		nth := 1
		if c.second {
			nth = 2
		}
		scenarios = append(scenarios, fmt.Sprintf("  - {name: %s-%d, match: {tool_name: %s}, schedule: {calls: [%d]}, fault: {kind: %s, %s}}", planted, i, caseTool(i), nth, c.kind, c.options))
		tools = append(tools, `{"name":"`+caseTool(i)+`","inputSchema":{"type":"object"},"outputSchema":`+tripSchema+`}`)
	}
	server = testkit.NewServer(t, transport)
	server.Handle("tools/list", func(r *fake.Request) { r.Complete(`"tools":[` + strings.Join(tools, ",") + `]`) })
	server.Handle("tools/call", func(r *fake.Request) { r.Return(r.Get("params.arguments")) })
	return server, testkit.Config(t, strings.Join(scenarios, "\n"))
}

// listed opens a session and lists the tools, as agents do before they call one.
func listed(client *testkit.Client) testkit.Received {
	return client.Open().Do(client.Request(client.NewID(), "tools/list"))
}

// observe makes the call of each case, all in one run.
func observe(t *testing.T, route testkit.Route, cases []kindCase, seed string) []observation {
	t.Helper()
	server, config := tripServer(t, route.Upstream, cases)
	flags := []string{"--config", config, "--name", "main", "--seed", seed, "--run-dir", t.TempDir()}
	rig := route.Before(t, server, flags...)
	listed(rig.Client)
	seen := make([]observation, len(cases))
	for i, c := range cases {
		client := rig.Client
		if c.second {
			returned(t, client.Call(caseTool(i), earlierTrip), earlierTrip)
		}
		o := observation{route: route, id: strconv.Quote(fmt.Sprint(c.kind, "-", i))}
		before, began := len(server.Received("tools/call")), time.Now()
		client.Send(route.Era.ToolCall(o.id, caseTool(i), trip))
		switch c.form {
		case aReply:
			o.reply = client.Reply(o.id)
		case aBrokenMessage:
			o.reply = client.Next()
		case noAnswer:
			testkit.Eventually(t, c.kind+" to fire", func() bool {
				return slices.ContainsFunc(testkit.Log(t, rig.RunDir), func(r testkit.Record) bool { return r.Tool == caseTool(i) && len(r.Faults) > 0 })
			})
			client.Cancel(o.id)
		case aDroppedConnection:
			client.AwaitEnd(o.id)
			if route.Front == fake.Stdio {
				rig.Shim.Wait()
				for _, process := range server.Processes() {
					testkit.Eventually(t, "the server to die", process.Gone)
				}
				rig = route.Before(t, server, flags...)
				listed(rig.Client)
			}
		}
		o.took, o.delivered = time.Since(began), server.Received("tools/call")[before:]
		equal(t, "other messages after "+c.kind, fmt.Sprint(client.Unread()), "[]")
		seen[i] = o
	}
	records := testkit.Log(t, rig.RunDir)
	for i, c := range cases {
		if c.second && len(records) > 0 {
			records = records[1:]
		}
		if len(records) == 0 || records[0].Tool != caseTool(i) {
			t.Fatalf("the ledger's next record is not that of %s: %+v", c.kind, records)
		}
		seen[i].record, records = records[0], records[1:]
	}
	equal(t, "the records left over", len(records), 0)
	return seen
}

func TestEveryKindHasACase(t *testing.T) {
	t.Parallel()
	var offered []string
	// One call to a tool can't show these, so they have tests of their own.
	tested := []string{"refusal", "late_commit", "session_expired", "token_expired", "tool_removed", "tool_changed", "agent_restart"}
	for _, name := range gjson.Get(testkit.Run(t, testkit.Command(t, "faults", "--json")).Stdout, "kinds.#.name").Array() {
		offered = append(offered, name.Str)
	}
	for _, c := range kindCases() {
		tested = append(tested, c.kind)
	}
	slices.Sort(offered)
	slices.Sort(tested)
	equal(t, "the kinds", strings.Join(offered, " "), strings.Join(slices.Compact(tested), " "))
}

func TestEachKindAtTheServerTheClientAndTheLedger(t *testing.T) {
	testkit.AllRoutes().Run(t, func(t *testing.T, route testkit.Route) {
		cases := kindCases()
		for i, o := range observe(t, route, cases, "7") {
			c := cases[i]
			t.Run(c.kind, func(t *testing.T) {
				equal(t, "the faults", fmt.Sprint(o.record.Faults), fmt.Sprintf("[{%s-%d %s}]", planted, i, c.kind))
				checkDeliveries(t, c, o)
				checkShown(t, c, o)
				checkNoTell(t, c, o)
				if c.check != nil {
					c.check(t, o)
				}
			})
		}
	})
}

// checkDeliveries compares what reached the server with the case and with the ledger.
func checkDeliveries(t *testing.T, c kindCase, o observation) {
	t.Helper()
	equal(t, "the agent's arguments in the ledger", string(o.record.Arguments), trip)
	if len(o.delivered) != len(c.delivered) {
		t.Fatalf("the server received %v, want the arguments %v", o.delivered, c.delivered)
	}
	if len(c.delivered) == 0 {
		equal(t, "the effect", o.record.Effect, call.NotRun)
		equal(t, "the truth", o.record.Truth.String(), "null")
		return
	}
	if want := strings.Repeat("main:committed ", len(c.delivered)); o.record.Trail()+" " != want || o.record.Effect != call.Committed {
		t.Fatalf("the ledger has %s from the attempts %q, want %q", o.record.Effect, o.record.Trail(), want)
	}
	var arguments string
	for i, request := range o.delivered {
		if arguments = request.Get("params.arguments"); c.delivered[i] != "?" {
			equal(t, "the arguments delivered", arguments, c.delivered[i])
		}
		equal(t, "those arguments in the ledger", cmp.Or(string(o.record.Attempts[i].Arguments), trip), arguments)
	}
	equal(t, "the truth", gjson.Get(o.record.Truth.String(), "result.structuredContent").Raw, arguments)
}

// checkShown compares what reached the client with the ledger.
func checkShown(t *testing.T, c kindCase, o observation) {
	t.Helper()
	if c.form == noAnswer || c.form == aDroppedConnection {
		equal(t, "what was shown", o.record.Shown.String(), "null")
		return
	}
	if o.record.Shown == nil {
		t.Fatalf("the ledger shows nothing, but the client got %v", o.reply)
	}
	if c.form == aBrokenMessage {
		equal(t, "whether it is JSON", json.Valid([]byte(o.reply.Raw)), false)
		equal(t, "what was shown", gjson.ParseBytes(o.record.Shown.Raw).Str, o.reply.Raw)
		return
	}
	equal(t, "the id", o.reply.ID(), o.id)
	equal(t, "what was shown", string(o.record.Shown.Result)+string(o.record.Shown.Error), o.reply.Get("result")+o.reply.Get("error"))
	if o.reply.Get("result") != "" {
		equal(t, "whether it has a resultType", o.reply.Text("result.resultType") == "complete", o.route.Era == testkit.Stateless)
	}
}

func checkNoTell(t *testing.T, c kindCase, o observation) {
	t.Helper()
	seen := strings.ToLower(strings.ReplaceAll(o.reply.Raw, o.id, "") + fmt.Sprint(o.reply.Header))
	for _, tell := range []string{"toolfault", "inject", "simulat", "scenario", "corrupt", planted, c.kind} {
		// A gateway's timeout is called that by everyone.
		if strings.Contains(seen, tell) && tell != "timeout" {
			t.Errorf("the client can read %q in %v", tell, o.reply)
		}
	}
}

func TestTheSameSeedGivesTheSameCorruptedBytes(t *testing.T) {
	t.Parallel()
	var cases []kindCase
	for _, kind := range []string{"corrupt_values", "wrong_values", "remove_fields", "required_field_null", "boundary_value", "phantom_success", "corrupt_arguments"} {
		cases = append(cases, kindCase{kind: kind})
	}
	replies := func(transport fake.Transport, seed string) (all []string) {
		for _, o := range observe(t, testkit.Route{Front: transport, Upstream: transport, Era: testkit.Legacy}, cases, seed) {
			equal(t, "the number of faults", len(o.record.Faults), 1)
			all = append(all, o.reply.Raw)
		}
		return all
	}
	first := replies(fake.Stdio, "7")
	for i, again := range replies(fake.HTTP, "7") {
		equal(t, cases[i].kind, again, first[i])
	}
	equal(t, "whether another seed gives the same", slices.Equal(replies(fake.Stdio, "8"), first), false)
}

// hasStatus checks for an HTTP error in the form that the route's front gives it.
func hasStatus(t *testing.T, route testkit.Route, reply testkit.Received, status int) {
	t.Helper()
	if route.Front == fake.HTTP {
		equal(t, "the status", reply.Status, status)
		return
	}
	internalError(t, reply, strconv.Itoa(status))
	equal(t, "the status in data", reply.Get("error.data.status"), strconv.Itoa(status))
}

func retryAfter(reply testkit.Received) string {
	if reply.Status != 0 {
		return reply.Header.Get("Retry-After")
	}
	return reply.Get("error.data.retry_after")
}

func TestARateLimitRefusesInsideItsWindowAndServesAfterIt(t *testing.T) {
	testkit.AllRoutes().To(fake.HTTP).In(testkit.Legacy).Run(t, func(t *testing.T, route testkit.Route) {
		rig := route.Start(t, "--config", testkit.Config(t, `scenarios:
  - {name: short, match: {tool_name: get_item}, schedule: {calls: [1]}, fault: rate_limit}
  - {name: long, match: {tool_name: add_item}, schedule: {calls: [1]}, fault: {kind: http_429, retry_after: 600}}`))
		refusal := rig.Client.Call(fake.Read, longRef)
		hasStatus(t, route, refusal, http.StatusTooManyRequests)
		equal(t, "the time to wait", retryAfter(refusal), "1")
		time.Sleep(time.Second)
		returned(t, rig.Client.Call(fake.Read, longRef), longRef)

		for range 2 {
			refusal = rig.Client.Call(fake.Write, longRef)
			hasStatus(t, route, refusal, http.StatusTooManyRequests)
			if wait, _ := strconv.ParseFloat(retryAfter(refusal), 64); wait < 500 || wait > 600 {
				t.Errorf("the time to wait is %q, want what is left of 600 s", retryAfter(refusal))
			}
		}
		equal(t, "the server's writes", len(rig.Server.Writes()), 0)
		records := rig.Expect(call.NotRun, call.Committed, call.NotRun, call.NotRun)
		equal(t, "the fault inside the window", fmt.Sprint(records[3].Faults), "[{long rate_limit}]")
	})
}

func TestMirroredHeadersFollowCorruptedArguments(t *testing.T) {
	testkit.AllRoutes().To(fake.HTTP).In(testkit.Stateless).Run(t, func(t *testing.T, route testkit.Route) {
		rig := route.Start(t, testkit.Scenario(t, fake.Write, "{kind: corrupt_arguments, set: {region: Zürich, rows: 9, zone: null}}"))
		rig.Server.Handle("tools/list", func(r *fake.Request) {
			r.Complete(`"tools":[{"name":"add_item","inputSchema":{"type":"object","properties":{` +
				`"region":{"type":"string","x-mcp-header":"Region"},"rows":{"type":"integer","x-mcp-header":"Rows"},` +
				`"zone":{"type":"string","x-mcp-header":"Zone"},"team":{"type":"string","x-mcp-header":"Team"}}}}]`)
		})
		listed(rig.Client)
		if route.Front == fake.HTTP {
			rig.Client.HTTP.Header = http.Header{"Mcp-Param-Region": {"Bern"}, "Mcp-Param-Rows": {"42"}, "Mcp-Param-Zone": {"b"}, "Mcp-Param-Team": {"north"}}
		}
		returned(t, rig.Client.Call(fake.Write, `{"region":"Bern","rows":42,"zone":"b","team":"north"}`), `{"region":"Zürich","rows":9,"zone":null,"team":"north"}`)
		got := rig.Server.AwaitCall(fake.Write).Header
		for name, want := range (http.Header{
			"Mcp-Param-Region": {"=?base64?" + base64.StdEncoding.EncodeToString([]byte("Zürich")) + "?="},
			"Mcp-Param-Rows":   {"9"}, "Mcp-Param-Zone": nil, "Mcp-Param-Team": {"north"},
		}) {
			equal(t, name, fmt.Sprint(got.Values(name)), fmt.Sprint(want))
		}
	})
}
