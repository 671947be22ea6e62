package e2e

import (
	"testing"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/testkit"
	"github.com/toolfault/toolfault/internal/testkit/fake"
)

// sessionless starts serve before a server that gives out no sessions, and returns two of its clients.
func sessionless(t *testing.T, route testkit.Route, flags ...string) (rig *testkit.Rig, other *testkit.Client) {
	t.Helper()
	server := testkit.NewServer(t, route.Upstream)
	server.Sessionless.Store(true)
	rig = route.Before(t, server, flags...)
	return rig, testkit.Dial(t, route.Era, rig.Client.HTTP.URL)
}

func sessionlessRoutes() testkit.Routes {
	return testkit.AllRoutes().From(fake.HTTP).To(fake.HTTP, fake.Stdio).In(testkit.Legacy)
}

func TestALateCancellationLeavesAnotherClientsCallAlone(t *testing.T) {
	sessionlessRoutes().Run(t, func(t *testing.T, route testkit.Route) {
		rig, late := sessionless(t, route)
		late.Do(late.ToolCall("1", fake.Read, "{}"))
		rig.Client.Send(rig.Client.ToolCall("1", held, "{}"))
		request := rig.Server.AwaitCall(held)
		late.Cancel("1")
		request.Return(longRef)
		returned(t, rig.Client.Reply("1"), longRef)
		contains(t, "what was shown", rig.Expect(call.Committed, call.Committed)[1].Shown.String(), longRef)
	})
}

func TestALateCancellationDoesNotDropAnotherClientsDelayedCall(t *testing.T) {
	sessionlessRoutes().Run(t, func(t *testing.T, route testkit.Route) {
		rig, late := sessionless(t, route, testkit.Scenario(t, fake.Write, "{kind: latency, min_ms: 1000}"))
		late.Do(late.ToolCall("1", fake.Read, "{}"))
		rig.Client.Send(rig.Client.ToolCall("1", fake.Write, longRef))
		testkit.Eventually(t, "the second call", func() bool { return len(testkit.Log(t, rig.RunDir)) == 2 })
		late.Cancel("1")
		returned(t, rig.Client.Reply("1"), longRef)
	})
}

func TestAClientWithNoSessionCanCancelWhatIsSurelyItsOwn(t *testing.T) {
	sessionlessRoutes().Run(t, func(t *testing.T, route testkit.Route) {
		rig, other := sessionless(t, route, testkit.Scenario(t, fake.Write, forever))
		other.HTTP.Header.Set("User-Agent", "another")
		other.Do(other.ToolCall("1", fake.Read, "{}"))
		rig.Client.Send(rig.Client.ToolCall("1", fake.Write, "{}"))
		rig.Settle(call.Committed, call.NotRun)
		rig.Client.Cancel("1")
		rig.Client.AwaitEnd("1")
		equal(t, "the writes", len(rig.Server.Writes()), 0)
	})
}
