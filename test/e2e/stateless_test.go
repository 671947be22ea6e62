package e2e

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/testkit"
	"github.com/toolfault/toolfault/internal/testkit/fake"
)

func TestAnOlderServersRefusalOfDiscoverIsMirrored(t *testing.T) {
	testkit.AllRoutes().In(testkit.Stateless).Run(t, func(t *testing.T, route testkit.Route) {
		rig := route.Start(t)
		rig.Server.Handle("server/discover", func(r *fake.Request) { r.Refuse(-32601, "Method not found") })
		equal(t, "the reply", rig.Client.Do(route.Era.Opening()).Raw, `{"jsonrpc":"2.0","id":"open","error":{"code":-32601,"message":"Method not found"}}`)
		rig.Client.Era = testkit.Legacy
		returned(t, rig.Client.Open().Call(fake.Read, longRef), longRef)
	})
}

func TestAnIgnoredDiscoverStaysUnansweredAndBlocksNothing(t *testing.T) {
	testkit.AllRoutes().In(testkit.Stateless).Run(t, func(t *testing.T, route testkit.Route) {
		rig := route.Start(t)
		rig.Server.Hold("server/discover")
		rig.Client.Send(route.Era.Request("1", "server/discover"))
		rig.Server.Await("server/discover")
		rig.Client.Era = testkit.Legacy
		returned(t, rig.Client.Open().Call(fake.Read, longRef), longRef)
		if route.Front == fake.Stdio {
			equal(t, "the exit code", rig.Client.Close(), 0)
		}
		if !sharesProcess(route) { // there, serve declines for the server after a while
			equal(t, "other messages", fmt.Sprint(rig.Client.Unread()), "[]")
		}
	})
}

func TestAServerThatExitsOnDiscoverIsMirrored(t *testing.T) {
	testkit.AllRoutes().To(fake.Stdio).In(testkit.Stateless).Run(t, func(t *testing.T, route testkit.Route) {
		server := testkit.NewServer(t, fake.Stdio)
		server.Command = append(server.Command, "-exit", "9")
		server.Handle("server/discover", func(*fake.Request) { server.Crash() })
		rig := route.Before(t, server)
		rig.Client.Send(route.Era.Opening())
		if route.Front == fake.Stdio {
			equal(t, "the exit code", rig.Shim.Wait(), 9)
			rig.Client.Close()
			equal(t, "stdout", fmt.Sprint(rig.Client.Unread()), "[]")
			return
		}
		// Serve can't exit for one client, so it declines as an older HTTP server does.
		declined := rig.Client.Next()
		equal(t, "the status and code", fmt.Sprint(declined.Status, " ", declined.Get("error.code")), "400 -32601")
		rig.Client.Era = testkit.Legacy
		returned(t, rig.Client.Open().Call(fake.Read, longRef), longRef)
	})
}

func TestAStatelessClientFallsBackThroughToAnSSEServer(t *testing.T) {
	testkit.AllRoutes().To(fake.SSE).Run(t, func(t *testing.T, route testkit.Route) {
		route.Era = testkit.Stateless
		rig := route.Start(t)
		rig.Server.Handle("server/discover", func(r *fake.Request) { r.Refuse(-32601, "Method not found") })
		equal(t, "the result of discover", rig.Client.Do(route.Era.Opening()).Get("result"), "")
		rig.Client.Era = testkit.Legacy
		returned(t, rig.Client.Open().Call(fake.Read, longRef), longRef)
	})
}

func TestAStatelessTalkHasNoHandshakeSessionOrGetStream(t *testing.T) {
	testkit.AllRoutes().In(testkit.Stateless).Run(t, func(t *testing.T, route testkit.Route) {
		server := testkit.NewServer(t, route.Upstream)
		server.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
			equal(t, "the method and session", r.Method+r.Header.Get("Mcp-Session-Id"), http.MethodPost)
			return false
		})
		client := route.Before(t, server).Client
		for _, reply := range []testkit.Received{client.Do(route.Era.Opening()), client.Call(fake.Read, "{}")} {
			equal(t, "resultType", reply.Text("result.resultType"), "complete")
			equal(t, "the session", reply.Header.Get("Mcp-Session-Id"), "")
		}
		equal(t, "the handshakes", len(server.Received("initialize", "notifications/initialized")), 0)
	})
}

func subscribed(method, id string) string {
	return `{"jsonrpc":"2.0","method":"` + method + `","params":{"_meta":{"io.modelcontextprotocol/subscriptionId":` + id + `}}}`
}

func TestASubscriptionStaysOpenUntilCancelled(t *testing.T) {
	testkit.AllRoutes().In(testkit.Stateless).Run(t, func(t *testing.T, route testkit.Route) {
		rig := route.Start(t)
		rig.Client.Send(route.Era.Request(`"sub"`, "subscriptions/listen", `"notifications":{"toolsListChanged":true}`))
		request := rig.Server.Await("subscriptions/listen")
		for _, method := range []string{"notifications/subscriptions/acknowledged", "notifications/tools/list_changed"} {
			request.Send(subscribed(method, request.ID()))
			equal(t, "the notification", rig.Client.Next().Raw, subscribed(method, `"sub"`))
			returned(t, rig.Client.Call(fake.Read, longRef), longRef)
		}
		rig.Client.Cancel(`"sub"`)
		rig.Server.AwaitCancel(request)
	})
}

func TestAnOpenSubscriptionDoesNotKeepWrapAlive(t *testing.T) {
	testkit.AllRoutes().From(fake.Stdio).In(testkit.Stateless).Run(t, func(t *testing.T, route testkit.Route) {
		rig := route.Start(t)
		rig.Client.Send(route.Era.Request("1", "subscriptions/listen", `"notifications":{"toolsListChanged":true}`))
		rig.Server.Await("subscriptions/listen")
		equal(t, "the exit code", rig.Client.Close(), 0)
	})
}

func TestMadeUpRepliesFitTheStatelessEra(t *testing.T) {
	testkit.AllRoutes().In(testkit.Stateless).Run(t, func(t *testing.T, route testkit.Route) {
		rig := route.Start(t, "--config", testkit.Config(t, `scenarios:
  - {name: before, match: {tool_name: get_item}, fault: {kind: execution_error}}
  - {name: after, match: {tool_name: add_item}, fault: {kind: timeout_after_commit}}
  - {name: read, match: {method: resources/read}, fault: {kind: wrong_content}}
  - {name: prompt, match: {method: prompts/get}, fault: {kind: timeout}}
  - {name: rpc, match: {tool_name: rpc}, fault: {kind: network_error, as: rpc_error}}
  - {name: http, match: {tool_name: http}, fault: {kind: http_error}}`))
		for _, tool := range []string{fake.Read, fake.Write} {
			reply := rig.Client.Call(tool, "{}")
			equal(t, "isError and resultType", reply.Get("result.isError")+" "+reply.Text("result.resultType"), "true complete")
		}
		read := rig.Client.Do(route.Era.Request("1", "resources/read", `"uri":"fake://note"`))
		contains(t, "the read", read.Get("result"), `"resultType":"complete"`, `"ttlMs":`, `"cacheScope":`, `"contents":`)
		equal(t, "whether the read is the true one", strings.Contains(read.Raw, "note 4711"), false)

		for _, reply := range []testkit.Received{
			rig.Client.Do(route.Era.Request("2", "prompts/get", `"name":"greet"`)), rig.Client.Call("rpc", "{}"), rig.Client.Call("http", "{}"),
		} {
			if code, err := strconv.Atoi(reply.Get("error.code")); err != nil || -32099 <= code && code <= -32000 {
				t.Errorf("got %v, want an error outside MCP's own range", reply)
			}
		}
	})
}

// The fake server refuses any request whose Mcp-Method or Mcp-Name is wrong.
func TestMirroredHeadersMatchTheBody(t *testing.T) {
	testkit.AllRoutes().To(fake.HTTP).In(testkit.Stateless).Run(t, func(t *testing.T, route testkit.Route) {
		rig := route.Start(t)
		rig.Server.Handle("tools/list", func(r *fake.Request) {
			r.Complete(`"tools":[{"name":"add_item","inputSchema":{"type":"object","properties":{` +
				`"region":{"type":"string","x-mcp-header":"Region"},"absent":{"type":"string","x-mcp-header":"Absent"},` +
				`"limits":{"type":"object","properties":{"rows":{"type":"integer","x-mcp-header":"Rows"}}}}}}]`)
		})
		rig.Client.Do(route.Era.Request("1", "tools/list"))
		want := http.Header{
			"Mcp-Method": {"tools/call"}, "Mcp-Name": {fake.Write}, "Mcp-Param-Rows": {"42"},
			"Mcp-Param-Region": {"=?base64?" + base64.StdEncoding.EncodeToString([]byte("Zürich")) + "?="},
		}
		if route.Front == fake.HTTP {
			rig.Client.HTTP.Header = want.Clone()
		}
		const arguments = `{"region":"Zürich","limits":{"rows":42}}`
		returned(t, rig.Client.Call(fake.Write, arguments), arguments)
		got := rig.Server.AwaitCall(fake.Write).Header
		want["Mcp-Param-Absent"] = nil
		for name, values := range want {
			equal(t, name, fmt.Sprint(got.Values(name)), fmt.Sprint(values))
		}
	})
}

func TestClosingTheResponseCancelsTheCall(t *testing.T) {
	testkit.AllRoutes().In(testkit.Stateless).Run(t, func(t *testing.T, route testkit.Route) {
		rig := route.Start(t)
		id := rig.Client.Begin(held, "{}")
		request := rig.Server.AwaitCall(held)
		rig.Client.Cancel(id)
		rig.Server.AwaitCancel(request)
		returned(t, rig.Client.Call(fake.Read, longRef), longRef)
		equal(t, "what was shown", rig.Expect(call.Unknown, call.Committed)[0].Shown.String(), "null")
		equal(t, "other messages", fmt.Sprint(rig.Client.Unread()), "[]")
		if route.Upstream == fake.HTTP {
			equal(t, "the cancellations posted", len(rig.Server.Received("notifications/cancelled")), 0)
		}
	})
}
