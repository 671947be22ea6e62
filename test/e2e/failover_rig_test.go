package e2e

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/internal/testkit"
	"github.com/toolfault/toolfault/internal/testkit/fake"
)

const (
	byMain   = `{"by":"main"}`
	byBackup = `{"by":"backup"}`
	inLisbon = `{"city":"Lisbon"}`

	weatherMapping = "tools: {get_weather: {name: forecast, arguments: {location: city}}}"

	anyInput    = `"inputSchema":{"type":"object"}`
	readOnly    = `"annotations":{"readOnlyHint":true}`
	sharedTools = `{"name":"book",` + anyInput + `},{"name":"list_bookings",` + anyInput + `,` + readOnly + `},{"name":"get_or_create_customer",` + anyInput + `}`
	mainTools   = `"tools":[{"name":"get_weather",` + anyInput + `,` + readOnly + `},{"name":"get_map",` + anyInput + `,` + readOnly + `},` + sharedTools + `]`
	backupTools = `"tools":[{"name":"forecast","inputSchema":{"type":"object","properties":{"location":{"type":"string"},"units":{"type":"string"}}},` +
		readOnly + `},` + sharedTools + `]`
)

// A pair is a primary named main and a secondary named backup, on another transport.
type pair struct {
	*testkit.Rig
	main, backup *testkit.Server
	route        testkit.Route
	runDir       string
	t            *testing.T
}

// failoverRoutes has each front before each of the two current transports, in both eras.
func failoverRoutes() testkit.Routes { return testkit.AllRoutes().To(fake.Stdio, fake.HTTP) }

// twoRoutes is for rules that don't depend on the transport. The two have nothing in common.
func twoRoutes() testkit.Routes {
	return testkit.Routes{
		{Front: fake.Stdio, Upstream: fake.Stdio, Era: testkit.Legacy},
		{Front: fake.HTTP, Upstream: fake.HTTP, Era: testkit.Stateless},
	}
}

func otherTransport(route testkit.Route) fake.Transport {
	if route.Upstream == fake.Stdio {
		return fake.HTTP
	}
	return fake.Stdio
}

func otherEra(route testkit.Route) testkit.Era {
	if route.Era == testkit.Legacy {
		return testkit.Stateless
	}
	return testkit.Legacy
}

// newPair prepares the servers. The secondary speaks only the era that the client doesn't.
func newPair(t *testing.T, route testkit.Route) *pair {
	t.Helper()
	p := &pair{main: testkit.NewServer(t, route.Upstream), backup: testkit.NewServer(t, otherTransport(route)), route: route, runDir: t.TempDir(), t: t}
	p.main.Handle("tools/list", func(r *fake.Request) { r.Complete(mainTools) })
	p.main.Handle("tools/call", p.misbehave)

	stateless := otherEra(route) == testkit.Stateless
	inEra := func(answer func(*fake.Request)) func(*fake.Request) {
		return func(r *fake.Request) {
			if (r.Version() != "") != stateless {
				r.Refuse(-32600, "Unsupported protocol version")
				return
			}
			answer(r)
		}
	}
	p.backup.Handle("tools/list", inEra(func(r *fake.Request) { r.Complete(backupTools) }))
	p.backup.Handle("tools/call", inEra(func(r *fake.Request) { r.Return(byBackup) }))
	unknown := "server/discover"
	if stateless {
		unknown = "initialize"
	}
	p.backup.Handle(unknown, func(r *fake.Request) { r.Refuse(-32601, "Method not found") })
	return p
}

// asking returns arguments that make the primary, or a scenario, act in some way.
func asking(act string) string { return `{"act":"` + act + `"}` }

// misbehave answers a call to the primary as its arguments ask.
func (p *pair) misbehave(r *fake.Request) {
	switch r.Text("params.arguments.act") {
	case "hold":
	case "crash":
		go p.main.Crash()
	case "tool-error":
		r.Complete(`"content":[{"type":"text","text":"No such city"}],"isError":true`)
	case "invalid-params":
		r.Refuse(-32602, "Invalid params")
	case "internal-error":
		r.Refuse(-32603, "Internal error")
	case "429", "503":
		r.Respond(func(w http.ResponseWriter) { w.WriteHeader(statusAsked(r)) })
	default:
		r.Return(byMain)
	}
}

func statusAsked(r *fake.Request) int {
	if r.Text("params.arguments.act") == "429" {
		return http.StatusTooManyRequests
	}
	return http.StatusServiceUnavailable
}

// onAsking returns a scenario for each kind, which fires on calls that ask for it.
func onAsking(kinds ...string) (scenarios []string) {
	for _, kind := range kinds {
		scenarios = append(scenarios, fmt.Sprintf("{name: %s, match: {arguments: {act: %[1]s}}, fault: %[1]s}", kind))
	}
	return scenarios
}

// A setup is the config of a pair. Each part is YAML, and may be left out.
type setup struct {
	// main and backup replace a server's command or url.
	main, backup string
	// fallback holds more keys of the fallback entry.
	fallback  string
	scenarios []string
}

func (s setup) config(t *testing.T) string {
	t.Helper()
	return testkit.Config(t, fmt.Sprintf("servers:\n  main: {%s, fallback: {server: backup, %s, %s}}\n  backup: {%s}\nscenarios: [%s]",
		s.main, weatherMapping, s.fallback, s.backup, strings.Join(s.scenarios, ", ")))
}

// launch starts the shim, in the same run each time. The client has sent nothing yet.
func (p *pair) launch(s setup) *pair {
	p.t.Helper()
	s.main, s.backup = cmp.Or(s.main, testkit.Entry(p.main.Args())), cmp.Or(s.backup, testkit.Entry(p.backup.Args()))
	p.Rig = p.route.Launch(p.t, "--run-dir", p.runDir, "--config", s.config(p.t), "--server", "main")
	return p
}

// start launches the shim, opens a session and lists the tools.
func (p *pair) start(s setup) *pair {
	p.t.Helper()
	listed(p.launch(s).Client)
	return p
}

// servedBy calls a tool and checks whose success comes back.
func (p *pair) servedBy(want, tool, arguments string) {
	p.t.Helper()
	reply := p.Client.Call(tool, arguments)
	if reply.Get("result.structuredContent") != want {
		p.t.Errorf("%s %s gave %v, want %s", tool, arguments, reply, want)
	} else if want == byBackup && p.route.Era == testkit.Stateless {
		equal(p.t, "resultType", reply.Text("result.resultType"), "complete")
	}
}

// fails calls a tool and checks that it ends in an error, with no call to the secondary.
func (p *pair) fails(tool, arguments string) testkit.Received {
	p.t.Helper()
	before := len(p.backup.Received("tools/call"))
	reply := p.Client.Call(tool, arguments)
	if reply.Get("result") != "" && reply.Get("result.isError") != "true" {
		p.t.Errorf("%s %s gave %v, want an error", tool, arguments, reply)
	}
	equal(p.t, "the secondary's calls after "+tool+" "+arguments, len(p.backup.Received("tools/call")), before)
	return reply
}

// expectTrails checks the attempts of every record in the run.
func (p *pair) expectTrails(want ...string) []testkit.Record {
	p.t.Helper()
	records := testkit.Log(p.t, p.runDir)
	var got []string
	for _, record := range records {
		got = append(got, record.Trail())
	}
	if strings.Join(got, "; ") != strings.Join(want, "; ") {
		p.t.Fatalf("the ledger's attempts:\n got %q\nwant %q", got, want)
	}
	return records
}

// down returns the config entry of a server that won't start or can't be reached.
func down(t *testing.T, transport fake.Transport) string {
	t.Helper()
	if transport == fake.Stdio {
		return "command: [no-such-mcp-server]"
	}
	return "url: " + testkit.DeadURL(t)
}
