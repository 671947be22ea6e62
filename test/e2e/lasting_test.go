package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/testkit"
	"github.com/toolfault/toolfault/internal/testkit/fake"
)

const oneItem = `{"n":1}`

func TestAnExpiredSessionStaysDeadAndANewOneWorks(t *testing.T) {
	testkit.AllRoutes().To(fake.Stdio, fake.HTTP).Run(t, func(t *testing.T, route testkit.Route) {
		rig := route.Start(t, "--fault", "session_expired:"+fake.Write)
		client := rig.Client
		if route.Era == testkit.Stateless {
			returned(t, client.Call(fake.Write, oneItem), oneItem)
			rig.Shim.Stderr.Await(t, "session_expired did not fire: this agent speaks a revision of MCP that has no sessions")
			return
		}
		hasStatus(t, route, client.Call(fake.Write, oneItem), http.StatusNotFound)
		hasStatus(t, route, client.Call(fake.Read, oneItem), http.StatusNotFound)
		hasStatus(t, route, client.Do(client.Request(client.NewID(), "tools/list")), http.StatusNotFound)
		if route.Front == fake.HTTP {
			equal(t, "the status of a GET", client.HTTP.Do(client.HTTP.Request(http.MethodGet, "")).StatusCode, http.StatusNotFound)
			old := client
			client = testkit.Dial(t, route.Era, old.HTTP.Request(http.MethodGet, "").URL.String())
			defer func() { hasStatus(t, route, old.Call(fake.Read, oneItem), http.StatusNotFound) }()
		}
		returned(t, client.Open().Call(fake.Write, oneItem), oneItem)
		rig.Expect(call.NotRun, call.NotRun, call.Committed)
	})
}

func TestAnExpiredTokenIsRefusedUntilItChanges(t *testing.T) {
	testkit.AllRoutes().From(fake.HTTP).To(fake.HTTP).Run(t, func(t *testing.T, route testkit.Route) {
		rig := route.Start(t, "--fault", "token_expired:"+fake.Write)
		send := func(token, tool string) testkit.Received {
			rig.Client.HTTP.Header.Set("Authorization", "Bearer "+token)
			return rig.Client.Call(tool, oneItem)
		}
		for _, tool := range []string{fake.Write, fake.Read} {
			refusal := send("old", tool)
			hasStatus(t, route, refusal, http.StatusUnauthorized)
			contains(t, "the challenge", refusal.Header.Get("WWW-Authenticate"), `Bearer error="invalid_token"`)
		}
		returned(t, send("new", fake.Write), oneItem)
		hasStatus(t, route, send("old", fake.Read), http.StatusUnauthorized)
		rig.Expect(call.NotRun, call.NotRun, call.Committed, call.NotRun)
	})
}

func TestToolsChangeInMidRun(t *testing.T) {
	testkit.AllRoutes().To(fake.Stdio, fake.HTTP).Run(t, func(t *testing.T, route testkit.Route) {
		rig := route.Start(t, "--fault", "tool_changed:"+fake.Write, "--fault", "tool_removed:"+fake.Read)
		client := rig.Client
		list := func() testkit.Received { return client.Do(client.Request(client.NewID(), "tools/list")) }
		contains(t, "the first list", list().Raw, fake.Read)
		if route.Era == testkit.Stateless {
			rig.Server.Hold("subscriptions/listen")
			client.Send(route.Era.Request(`"sub"`, "subscriptions/listen", `"notifications":{"toolsListChanged":true}`))
			rig.Server.Await("subscriptions/listen")
		}

		isToolError("'item_n' is a required property")(t, observation{reply: client.Call(fake.Write, oneItem)})
		notice := client.Await("notifications/tools/list_changed")
		equal(t, "whether it names the subscription", strings.Contains(notice.Raw, `"sub"`), route.Era == testkit.Stateless)
		equal(t, "what is required", list().Get(`result.tools.#(name=="`+fake.Write+`").inputSchema.required`), `["item_n"]`)
		isToolError("item_n")(t, observation{reply: client.Call(fake.Write, oneItem)})
		returned(t, client.Call(fake.Write, `{"item_n":1}`), oneItem)

		for range 2 {
			equal(t, "the error", client.Call(fake.Read, oneItem).Text("error.message"), "Unknown tool: "+fake.Read)
		}
		client.Await("notifications/tools/list_changed")
		equal(t, "whether it is listed", strings.Contains(list().Raw, fake.Read), false)
		equal(t, "the arguments delivered", string(rig.Expect(call.NotRun, call.NotRun, call.Committed, call.NotRun, call.NotRun)[2].Attempts[0].Arguments), oneItem)
	})
}
