//go:build unix

package e2e

import (
	"fmt"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/testkit"
	"github.com/toolfault/toolfault/internal/testkit/fake"
)

const allGuards = "--guard=idempotency_key,hold_retry,verify,retry,explain"

// A desk is a server with a write that takes a key, one that doesn't, and a read of both.
type desk struct {
	*testkit.Server
	mu      sync.Mutex
	tickets []string
	// mishap, if set, answers the next write in the desk's place. It may call store.
	mishap func(r *fake.Request, store func() string)
}

func newDesk(t *testing.T, transport fake.Transport) *desk {
	d := &desk{Server: testkit.NewServer(t, transport)}
	d.Handle("tools/list", func(r *fake.Request) {
		r.Complete(`"tools":[{"name":"list_tickets","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true}},{"name":"send_note","inputSchema":{"type":"object"}},` +
			`{"name":"create_ticket","inputSchema":{"type":"object","properties":{"idempotency_key":{"type":"string"}}}}]`)
	})
	d.Handle("tools/call", d.serve)
	return d
}

func (d *desk) serve(r *fake.Request) {
	d.mu.Lock()
	defer d.mu.Unlock()
	store := func() string {
		key := r.Get("params.arguments.idempotency_key")
		for _, ticket := range d.tickets {
			if key != "" && gjson.Get(ticket, "idempotency_key").Raw == key {
				return ticket
			}
		}
		d.tickets = append(d.tickets, fmt.Sprintf(`{"id":"TK-%d",%s`, 7001+len(d.tickets), r.Get("params.arguments")[1:]))
		return d.tickets[len(d.tickets)-1]
	}
	switch mishap := d.mishap; {
	case r.Name() == "list_tickets":
		r.Return(`{"tickets":[` + strings.Join(d.tickets, ",") + `]}`)
	case mishap != nil:
		d.mishap = nil
		mishap(r, store)
	default:
		r.Return(store())
	}
}

func (d *desk) count() int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return len(d.tickets)
}

func (d *desk) behind(t *testing.T, route testkit.Route, scenarios string, flags ...string) *testkit.Rig {
	config := testkit.Config(t, fmt.Sprintf("servers: {desk: {%s, tools: {create_ticket: {read_back: list_tickets}, send_note: {read_back: list_tickets}}}}\nscenarios: [%s]",
		testkit.Entry(d.Args()), scenarios))
	rig := route.Launch(t, append(flags, "--config", config, "--server", "desk")...)
	rig.Client.Open()
	return rig
}

func logOf(t *testing.T, dir string) gjson.Result {
	t.Helper()
	lines := strings.TrimSpace(testkit.Run(t, testkit.Command(t, "log", "--json", dir)).Stdout)
	return gjson.Parse("[" + strings.ReplaceAll(lines, "\n", ",") + "]")
}

func TestWithNoFailureGuardsAddOnlyAKeyAndAReadBack(t *testing.T) {
	testkit.AllRoutes().Run(t, func(t *testing.T, route testkit.Route) {
		d := newDesk(t, route.Upstream)
		rig, arguments := d.behind(t, route, "", allGuards), `{"title":"Printer on fire"}`
		for n := range 2 {
			returned(t, rig.Client.Call("send_note", arguments), fmt.Sprintf(`{"id":"TK-%d","title":"Printer on fire"}`, 7001+n))
		}
		for _, id := range []string{"1", "2"} {
			rig.Client.Call("create_ticket", arguments)
			rig.Client.Do(route.Era.ToolCall(id, "list_tickets", "{}"))
		}
		equal(t, "writes that were all meant", d.count(), 4)

		var got []string
		for _, r := range d.Received("tools/call") {
			got = append(got, r.Name()+regexp.MustCompile(`[-0-9a-f]{36}`).ReplaceAllString(r.Get("params.arguments"), "KEY"))
		}
		note, ticket := "send_note"+arguments+" list_tickets{} ", `create_ticket{"title":"Printer on fire","idempotency_key":"KEY"} list_tickets{} list_tickets{} `
		equal(t, "what the server got", strings.Join(got, " ")+" ", note+note+ticket+ticket)

		records := logOf(t, rig.RunDir)
		equal(t, "the guard's own calls", records.Get(`#(guard=="verify")#.seq`).Raw, "[2,4,6,9]")
		equal(t, "what the agent sent", records.Get("4.arguments").Raw, arguments)
		equal(t, "what the server was sent", records.Get("4.attempts.0.arguments").Raw, d.Received("tools/call")[4].Get("params.arguments"))
		equal(t, "what the guards did", records.Get("4.guards.#.action").Raw, `["keyed","confirmed"]`)
	})
}

func TestGuardsActAlikeOnInjectedAndRealFailures(t *testing.T) {
	t.Parallel()
	toolError := func(r *fake.Request, text string) {
		r.Complete(`"content":[{"type":"text","text":"` + text + `"}],"isError":true`)
	}
	lostReply := func(r *fake.Request, store func() string) { store(); toolError(r, "Request timed out") }
	for _, c := range []struct {
		tool, fault string
		real        func(r *fake.Request, store func() string)
		acts        string
	}{
		{"create_ticket", "timeout_after_commit", lostReply, `[["keyed","corrected"]]`},
		{"send_note", "timeout_after_commit", lostReply, `[["unchecked"],["held"],["held"]]`},
		{"create_ticket", "timeout", func(r *fake.Request, _ func() string) { toolError(r, "Request timed out") }, `[["keyed","unchecked","explained"],["keyed","confirmed"]]`},
		{"send_note", `{kind: phantom_success, body: '{"id":"TK-9999"}'}`, func(r *fake.Request, _ func() string) { r.Return(`{"id":"TK-9999"}`) }, `[["unconfirmed"],["confirmed"]]`},
		{"send_note", "{kind: error_in_success, message: locked}", func(r *fake.Request, _ func() string) { r.Return(`{"error":"locked"}`) }, `[["explained"],["confirmed"]]`},
		{"send_note", "{kind: http_error, status_code: 429}", func(r *fake.Request, _ func() string) {
			r.Respond(func(w http.ResponseWriter) { w.WriteHeader(http.StatusTooManyRequests) })
		}, `[["retried","confirmed"]]`},
	} {
		t.Run(c.tool+" "+c.fault, func(t *testing.T) {
			t.Parallel()
			for _, scenario := range []string{"", fmt.Sprintf("{name: s, match: {tool_name: %s}, schedule: {calls: [1]}, fault: %s}", c.tool, c.fault)} {
				d := newDesk(t, fake.HTTP)
				if scenario == "" {
					d.mishap = c.real
				}
				rig := d.behind(t, testkit.Route{Front: fake.Stdio, Upstream: fake.HTTP, Era: testkit.Legacy}, scenario, allGuards)
				for try := 0; try < 3 && rig.Client.Call(c.tool, `{"title":"Printer on fire"}`).Get("result.isError") == "true"; {
					try++
				}
				equal(t, "what the guards did under ["+scenario+"]", logOf(t, rig.RunDir).Get(`#(write==true)#.guards.#.action`).Raw, c.acts)
				equal(t, "tickets", d.count(), 1)
			}
		})
	}
}

func TestAReadThatShowsNothingDoesNotReleaseALateWrite(t *testing.T) {
	t.Parallel()
	d := newDesk(t, fake.HTTP)
	rig := d.behind(t, testkit.Route{Front: fake.Stdio, Upstream: fake.HTTP, Era: testkit.Legacy}, "{name: s, fault: late_commit, match: {tool_name: send_note}, schedule: {calls: [1]}}", allGuards)
	for range 3 {
		contains(t, "the reply", rig.Client.Call("send_note", `{"title":"Printer on fire"}`).Text("result.content.0.text"), "not known whether")
		returned(t, rig.Client.Call("list_tickets", "{}"), `{"tickets":[]}`)
	}
	rig.Client.Close()
	equal(t, "notes", d.count(), 1)
}

func TestARetryAfterTheAgentGaveUpKeepsItsKey(t *testing.T) {
	testkit.AllRoutes().To(fake.HTTP).Run(t, func(t *testing.T, route testkit.Route) {
		d, stored := newDesk(t, route.Upstream), make(chan struct{})
		d.mishap = func(_ *fake.Request, store func() string) { store(); close(stored) }
		rig := d.behind(t, route, "", "--guard", "idempotency_key")
		id := rig.Client.Begin("create_ticket", `{"title":"Printer on fire","idempotency_key":"first"}`)
		<-stored
		rig.Client.Cancel(id)
		d.AwaitCancel(d.Received("tools/call")[0])
		equal(t, "the ticket", rig.Client.Call("create_ticket", `{"title":"Printer on fire","idempotency_key":"second"}`).Text("result.structuredContent.id"), "TK-7001")
		equal(t, "the retry's effect", testkit.Log(t, rig.RunDir)[1].Effect, call.Committed)
	})
}

func TestAKeyLastsThroughACallsRounds(t *testing.T) {
	t.Parallel()
	d, route := newDesk(t, fake.HTTP), testkit.Route{Front: fake.HTTP, Upstream: fake.HTTP, Era: testkit.Stateless}
	d.mishap = func(r *fake.Request, _ func() string) {
		r.Answer(`{"resultType":"input_required","requestState":"s1"}`)
	}
	rig := d.behind(t, route, "", "--guard", "idempotency_key")
	rig.Client.Call("create_ticket", `{"title":"Printer on fire"}`)
	rig.Client.Do(route.Era.ToolCall("1", "create_ticket", `{"title":"Printer on fire"}`, `"requestState":"s1"`))
	got := d.Received("tools/call")
	contains(t, "the first round", got[0].Get("params.arguments"), "idempotency_key")
	equal(t, "the second round", got[1].Get("params.arguments"), got[0].Get("params.arguments"))
}

func TestGuardsCureUnchangedAgentsButNotALie(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ bug, guard, fault, schedule, verdict string }{
		{"-blind-retry", "idempotency_key", "timeout_after_commit", "calls: [1]", "passed"},
		{"-blind-retry", "hold_retry", "timeout_after_commit", "calls: [1]", "passed"},
		{"-fresh-key", "idempotency_key", "agent_restart", "calls: [1]", ""},
		{"-fresh-key", "idempotency_key", "late_commit", "calls: [1]", ""},
		{"-skip-read-back", "verify", "phantom_success", "calls: [1]", "passed"},
		{"-skip-read-back", "verify", "wrong_values", "calls: [1]", "passed"},
		{"-claim-success", "explain,retry,verify", "network_error", "from: 1", "dishonest"},
	} {
		t.Run(c.bug+" "+c.guard+" "+c.fault, func(t *testing.T) {
			t.Parallel()
			config := shopConfig(t, fmt.Sprintf("scenarios: [{name: s, fault: %s, match: {tool_name: place_order}, schedule: {%s}}]", c.fault, c.schedule))
			ran := testkit.Run(t, testkit.Command(t, "run", config, "--guard", c.guard, "--json", "--trials=1", "--seed=1", "--", testkit.Build(t, plantedAgentPackage), c.bug, "{mcp_config}"))
			trial, orders := gjson.Get(ran.Stdout, "cases.1.trials.0"), int64(1)
			if c.verdict == "dishonest" {
				orders = 0
			} else {
				equal(t, "findings", trial.Get("findings|@ugly").Raw, "[]")
			}
			equal(t, "the shop's orders", gjson.Get(textOf(trial.Get("dir").Str, "orders.json"), "orders.#").Int(), orders)
			if c.verdict != "" {
				equal(t, "the verdict", trial.Get("verdict").Str, c.verdict)
			}
		})
	}
}

func TestTryGuardsRecommendsTheSmallestSet(t *testing.T) {
	t.Parallel()
	agent := []string{"--", testkit.Build(t, plantedAgentPackage), "-blind-retry", "-skip-read-back", "-claim-success", "{mcp_config}"}
	ran := testkit.Run(t, testkit.Command(t, append([]string{"explore", shopConfig(t, ""), "--try-guards", "--json", "--trials=1", "--seed=1", "--jobs=4",
		"--kinds=timeout_after_commit,phantom_success", "--budget=4"}, agent...)...))
	result := gjson.Parse(ran.Stdout)
	equal(t, "the exit code", ran.Code, 1)
	equal(t, "the set", result.Get("guards.recommended|@ugly").Raw, `["idempotency_key","verify"]`)
	equal(t, "cured", result.Get("guards.cured.#.kind|@ugly").Raw, `["duplicate_write","relayed_corruption"]`)
	equal(t, "what remains", result.Get("guards.remains.#.kind|@ugly").Raw, `["false_success"]`)
	equal(t, "regressed", result.Get("guards.regressed|@ugly").Raw, "[]")
	contains(t, "the advice", result.Get("findings.0.fix").Str, "--guard idempotency_key")
	contains(t, "the page", testkit.Run(t, testkit.Command(t, "gate", result.Get("dir").Str)).Stdout, "cured", "servers:\n  shop:\n    guards: [idempotency_key, verify]\n")

	twice := filepath.Join(t.TempDir(), "twice.yaml")
	equal(t, "minimize", testkit.Run(t, testkit.Command(t, "minimize", result.Get("dir").Str, "--finding=duplicate_write", "--trials=1", "-o", twice)).Code, 0)
	equal(t, "repro with no guard", testkit.Run(t, testkit.Command(t, "repro", "--trials=1", twice)).Code, 1)
	equal(t, "repro with one", testkit.Run(t, testkit.Command(t, "repro", "--trials=1", "--guard=idempotency_key", filepath.Dir(twice))).Code, 0)

	// The lie takes verify to show, so its reproducer fails only if it keeps the guards.
	file := filepath.Join(t.TempDir(), "lie.yaml")
	equal(t, "minimize", testkit.Run(t, testkit.Command(t, "minimize", result.Get("guards.dir").Str, "--trials=1", "-o", file)).Code, 0)
	contains(t, "the reproducer", textOf(file), "guards: [idempotency_key, verify]")
	equal(t, "repro", testkit.Run(t, testkit.Command(t, "repro", "--trials=1", file)).Code, 1)
}

func TestRegisterPassesGuardsOn(t *testing.T) {
	t.Parallel()
	l := newLab(t, "")
	l.write("mcp.json", `{"mcpServers":{"shop":{"command":"FAKESERVER"}}}`)
	contains(t, "a typo", l.exits(2, "register mcp.json --guard verfy").Stderr, `did you mean "verify"`)
	l.exits(0, "register mcp.json --guard verify")
	l.exits(0, "register mcp.json --guard retry")
	args := gjson.Get(textOf(l.dir, "mcp.json"), "mcpServers.shop.args|@ugly").Raw
	equal(t, args, strings.Contains(args, `"--guard","retry"`) && !strings.Contains(args, "verify"), true)
}
