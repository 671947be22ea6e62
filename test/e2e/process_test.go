package e2e

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/testkit"
	"github.com/toolfault/toolfault/internal/testkit/fake"
)

func TestAFloodOnTheServersStderrStallsNothing(t *testing.T) {
	testkit.AllRoutes().To(fake.Stdio).Run(t, func(t *testing.T, route testkit.Route) {
		server := testkit.NewServer(t, fake.Stdio)
		server.Command = append(server.Command, "-stderr", fmt.Sprint(1<<20))
		rig := route.Before(t, server)
		returned(t, rig.Client.Open().Call(fake.Read, longRef), longRef)
		testkit.Eventually(t, "all of the server's stderr", func() bool { return strings.Count(rig.Shim.Stderr.String(), "~") >= 1<<20 })
	})
}

func TestPipedRequestsAreAllAnsweredAfterStdinCloses(t *testing.T) {
	testkit.AllRoutes().From(fake.Stdio).Run(t, func(t *testing.T, route testkit.Route) {
		rig := route.Before(t, testkit.NewServer(t, route.Upstream), testkit.Scenario(t, fake.Write, "{kind: latency, min_ms: 300, max_ms: 300}"))
		lines := []string{route.Era.Opening()}
		if route.Era == testkit.Legacy {
			lines = append(lines, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
		}
		lines = append(lines, route.Era.ToolCall("1", fake.Write, `{"n":1}`), route.Era.ToolCall("2", held, "{}"), route.Era.ToolCall("3", fake.Read, `{"n":3}`))
		fmt.Fprint(rig.Client.Stdin, strings.Join(lines, "\n")) // the last line has no line end
		_ = rig.Client.Stdin.Close()

		returned(t, rig.Client.Reply("3"), `{"n":3}`)
		returned(t, rig.Client.Reply("1"), `{"n":1}`)
		rig.Server.AwaitCall(held).Return(`{"n":2}`)
		returned(t, rig.Client.Reply("2"), `{"n":2}`)
		equal(t, "the exit code", rig.Client.Close(), 0)
		rig.Expect(call.Committed, call.Committed, call.Committed)
	})
}

// connect starts a prepared wrap or serve and opens a session with it.
func connect(t *testing.T, route testkit.Route, cmd *exec.Cmd) *testkit.Client {
	t.Helper()
	if route.Front == fake.Stdio {
		return testkit.Stdio(t, route.Era, cmd).Open()
	}
	cmd.Args = slices.Insert(cmd.Args, slices.Index(cmd.Args, "serve")+1, "--listen", "127.0.0.1:0")
	return testkit.Dial(t, route.Era, testkit.StartShim(t, cmd).URL+"/mcp").Open()
}
