package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/testkit"
	"github.com/toolfault/toolfault/internal/testkit/fake"
)

func TestLookAlikeIDsPairCorrectly(t *testing.T) {
	testkit.AllRoutes().Run(t, func(t *testing.T, route testkit.Route) {
		rig := route.Start(t)
		ids := []string{`0`, `1`, `"1"`}
		var requests []*fake.Request
		for _, id := range ids {
			rig.Client.Send(route.Era.ToolCall(id, held, `{"for":`+id+`}`))
			requests = append(requests, rig.Server.AwaitCall(held))
		}
		if route.Era == testkit.Legacy {
			const ping = `{"jsonrpc":"2.0","id":1,"method":"ping"}`
			requests[1].Send(ping)
			equal(t, "the server's request", rig.Client.Await("ping").Raw, ping)
			rig.Client.Send(result("1", "{}"))
			equal(t, "the client's answer", rig.Server.Await("").Raw, result("1", "{}"))
		}
		for i, request := range slices.Backward(requests) {
			request.Return(request.Get("params.arguments"))
			reply := rig.Client.Reply(ids[i])
			equal(t, "the id", reply.ID(), ids[i])
			returned(t, reply, `{"for":`+ids[i]+`}`)
		}
		for i, record := range rig.Expect(call.Committed, call.Committed, call.Committed) {
			equal(t, "the arguments", string(record.Arguments), `{"for":`+ids[i]+`}`)
			contains(t, "the truth", record.Truth.String(), string(record.Arguments))
		}
	})
}

func TestInjectedRepliesEchoTheRawID(t *testing.T) {
	testkit.AllRoutes().Run(t, func(t *testing.T, route testkit.Route) {
		rig := route.Start(t, "--fault", "network_error:"+fake.Read, "--fault", "timeout_after_commit:"+fake.Write)
		for _, id := range []string{`0`, `"1"`, `-1`, `""`, `9007199254740993`, `"\u0061<é"`} {
			for _, tool := range []string{fake.Read, fake.Write} {
				reply := rig.Client.Do(route.Era.ToolCall(id, tool, "{}"))
				equal(t, "the id", reply.ID(), id)
				equal(t, "isError", reply.Get("result.isError"), "true")
			}
		}
	})
}

func TestConcurrentPostsWithOneIDPairByExchange(t *testing.T) {
	testkit.AllRoutes().From(fake.HTTP).Run(t, func(t *testing.T, route testkit.Route) {
		rig := route.Start(t)
		payloads := []string{`{"n":1}`, `{"n":2}`}
		var responses []func() testkit.Response
		var requests []*fake.Request
		for _, payload := range payloads {
			responses = append(responses, rig.Client.HTTP.Post(route.Era.ToolCall("7", held, payload)))
			requests = append(requests, rig.Server.AwaitCall(held))
		}
		for i, request := range slices.Backward(requests) {
			request.Return(payloads[i])
			contains(t, "the response", responses[i]().Text(), `"id":7,`, payloads[i])
		}
		for _, record := range rig.Expect(call.Committed, call.Committed) {
			contains(t, "the truth", record.Truth.String(), string(record.Arguments))
		}
	})
}

func TestServeStartsAProcessForEachSessionAndOneForStatelessClients(t *testing.T) {
	t.Parallel()
	server := testkit.NewServer(t, fake.Stdio)
	endpoint := testkit.Serve(t, server.Args()...).URL + "/mcp"
	var clients []*testkit.Client
	var requests []*fake.Request
	for i, era := range []testkit.Era{testkit.Legacy, testkit.Legacy, testkit.Stateless, testkit.Stateless} {
		client := testkit.Dial(t, era, endpoint).Open()
		client.Send(withRaw(t, era.ToolCall("1", held, fmt.Sprintf(`{"n":%d}`, i)), "params._meta.progressToken", `"p"`))
		clients, requests = append(clients, client), append(requests, server.AwaitCall(held))
	}
	equal(t, "the number of processes", len(server.Processes()), 3)
	for i, request := range requests {
		request.Send(progress(request.Get("params._meta.progressToken")))
		equal(t, "the progress", clients[i].Next().Raw, progress(`"p"`))
	}
	for i, request := range requests {
		request.Return(request.Get("params.arguments"))
		returned(t, clients[i].Reply("1"), fmt.Sprintf(`{"n":%d}`, i))
		equal(t, "other messages", fmt.Sprint(clients[i].Unread()), "[]")
	}

	ended := clients[0].HTTP
	equal(t, "the class of DELETE's status", ended.Do(ended.Request(http.MethodDelete, "")).StatusCode/100, 2)
	testkit.Eventually(t, "the session's process to end", server.Processes()[0].Gone)
	equal(t, "the status in an ended session", clients[0].Call(fake.Read, "{}").Status, http.StatusNotFound)
	returned(t, clients[1].Call(fake.Read, longRef), longRef)
}
