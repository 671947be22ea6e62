package e2e

import (
	"net/http"
	"os"
	"runtime"
	"testing"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/testkit"
	"github.com/toolfault/toolfault/internal/testkit/fake"
)

func onFirstCall(t *testing.T, tool, fault string) []string {
	t.Helper()
	return []string{"--config", testkit.Config(t, "scenarios: [{name: planted, match: {tool_name: "+tool+"}, schedule: {calls: [1]}, fault: "+fault+"}]")}
}

func TestALateWriteLandsBeforeTheNextOneAndAtTheEnd(t *testing.T) {
	testkit.AllRoutes().Run(t, func(t *testing.T, route testkit.Route) {
		rig := route.Start(t, "--fault", "late_commit")
		hasTimedOut := func(reply testkit.Received) { isToolError("timed out")(t, observation{reply: reply}) }
		hasTimedOut(rig.Client.Call(fake.Write, `{"n":1}`))
		returned(t, rig.Client.Call(fake.Read, `{"n":1}`), `{"n":1}`)
		equal(t, "the writes so far", len(rig.Server.Writes()), 0)
		rig.Expect(call.NotRun, call.Committed)

		hasTimedOut(rig.Client.Call(fake.Write, `{"n":2}`))
		equal(t, "the writes so far", len(rig.Server.Writes()), 1)
		rig.Expect(call.Committed, call.Committed, call.NotRun)
		equal(t, "other messages", len(rig.Client.Unread()), 0)

		switch {
		case route.Front == fake.Stdio && (route.Era == testkit.Legacy || runtime.GOOS == "windows"):
			rig.Client.Close()
		case route.Front == fake.HTTP && rig.Client.HTTP.Session() != "":
			rig.Client.HTTP.Do(rig.Client.HTTP.Request(http.MethodDelete, ""))
		case rig.Shim.Signal(os.Interrupt) != nil:
			t.Skip("this system can't interrupt a process")
		default:
			rig.Shim.Wait()
		}
		equal(t, "the writes in the end", len(rig.Server.Writes()), 2)
		rig.Expect(call.Committed, call.Committed, call.Committed)
	})
}

func TestALateWriteLandsInTimeWithItsOwnOutcome(t *testing.T) {
	t.Parallel()
	rig := testkit.Route{Front: fake.Stdio, Upstream: fake.Stdio, Era: testkit.Legacy}.Start(t, onFirstCall(t, fake.Write, "{kind: late_commit, max_ms: 20}")...)
	rig.Server.Handle("tools/call", func(r *fake.Request) { r.Complete(`"content":[{"type":"text","text":"Sold out"}],"isError":true`) })
	rig.Client.Call(fake.Write, `{"n":1}`)
	contains(t, "the truth", rig.Settle(call.Failed)[0].Truth.String(), "Sold out")
}
