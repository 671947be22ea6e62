package e2e

import (
	"testing"

	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/testkit"
	"github.com/toolfault/toolfault/internal/testkit/fake"
)

// servePages lists a tool on each of two pages. The second page's cursor leads
// back to itself. Each tool's annotation contradicts its name.
func servePages(server *testkit.Server) {
	server.Handle("tools/list", func(r *fake.Request) {
		tool := `{"name":"get_ticket","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":false}}`
		if r.Text("params.cursor") == "more" {
			tool = `{"name":"` + held + `","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true}}`
		}
		r.Complete(`"tools":[` + tool + `],"nextCursor":"more"`)
	})
}

func TestEveryPageOfAListTellsWhichToolsWrite(t *testing.T) {
	testkit.AllRoutes().Run(t, func(t *testing.T, route testkit.Route) {
		rig := route.Start(t)
		servePages(rig.Server)
		rig.Client.Do(route.Era.Request("1", "tools/list"))
		equal(t, "the cursor", rig.Client.Do(route.Era.Request("2", "tools/list", `"cursor":"more"`)).Text("result.nextCursor"), "more")
		for _, tool := range []string{"get_ticket", held} {
			id := rig.Client.Begin(tool, "{}")
			rig.Server.AwaitCall(tool).Return("{}")
			rig.Client.Reply(id)
		}
		records := rig.Expect(call.Committed, call.Committed)
		equal(t, "write, for the first page's tool", records[0].Write, true)
		equal(t, "write, for the second page's tool", records[1].Write, false)
	})
}

func TestInspectEndsOnARepeatingCursor(t *testing.T) {
	testkit.AllRoutes().From(fake.Stdio).Run(t, func(t *testing.T, route testkit.Route) {
		server := testkit.NewServer(t, route.Upstream)
		servePages(server)
		if route.Era == testkit.Legacy {
			server.Handle("server/discover", func(r *fake.Request) { r.Refuse(-32601, "Method not found") })
		}
		ran := testkit.Run(t, testkit.Command(t, append([]string{"inspect", "--json"}, server.Args()...)...))
		equal(t, "the exit code", ran.Code, 0)
		equal(t, "the tools", gjson.Get(ran.Stdout, "tools.#.name").Raw, `["get_ticket","`+held+`"]`)
	})
}
