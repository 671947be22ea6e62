package testkit

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/testkit/fake"
)

// A Route is one way through the shim. A stdio front is wrap, and an HTTP one serve.
type Route struct {
	Front, Upstream fake.Transport
	Era             Era
}

// Routes is a set of routes to run a test on.
type Routes []Route

// AllRoutes returns every front before every upstream, in each era that the
// upstream's transport exists in.
func AllRoutes() Routes {
	var routes Routes
	for _, front := range []fake.Transport{fake.Stdio, fake.HTTP} {
		routes = append(routes,
			Route{front, fake.Stdio, Legacy}, Route{front, fake.HTTP, Legacy}, Route{front, fake.SSE, Legacy},
			Route{front, fake.Stdio, Stateless}, Route{front, fake.HTTP, Stateless})
	}
	return routes
}

// From keeps the routes with this front.
func (rs Routes) From(front fake.Transport) Routes {
	return slices.DeleteFunc(slices.Clone(rs), func(r Route) bool { return r.Front != front })
}

// To keeps the routes with one of these upstreams.
func (rs Routes) To(upstreams ...fake.Transport) Routes {
	return slices.DeleteFunc(slices.Clone(rs), func(r Route) bool { return !slices.Contains(upstreams, r.Upstream) })
}

// In keeps the routes of this era.
func (rs Routes) In(era Era) Routes {
	return slices.DeleteFunc(slices.Clone(rs), func(r Route) bool { return r.Era != era })
}

// Run makes t parallel, and runs test as a parallel subtest for each route.
func (rs Routes) Run(t *testing.T, test func(*testing.T, Route)) {
	t.Helper()
	t.Parallel()
	if len(rs) == 0 {
		t.Fatal("no route to test")
	}
	for _, route := range rs {
		t.Run(route.String(), func(t *testing.T) {
			t.Parallel()
			test(t, route)
		})
	}
}

// Command returns the toolfault command that provides the route's front.
func (r Route) Command() string {
	if r.Front == fake.Stdio {
		return "wrap"
	}
	return "serve"
}

func (r Route) String() string { return fmt.Sprintf("%s-%s-%.4s", r.Command(), r.Upstream, r.Era) }

// A Rig is a client, the shim and a server, connected.
type Rig struct {
	Client *Client
	Shim   *Process
	// Server is nil after Launch.
	Server *Server
	RunDir string

	t testing.TB
}

// Start puts the shim, with these flags, before a new server, and opens a session.
func (r Route) Start(t testing.TB, flags ...string) *Rig {
	t.Helper()
	rig := r.Before(t, NewServer(t, r.Upstream), flags...)
	rig.Client.Open()
	return rig
}

// Before puts the shim before a server that the test has prepared. The client
// has sent nothing yet.
func (r Route) Before(t testing.TB, server *Server, flags ...string) *Rig {
	t.Helper()
	rig := r.Launch(t, slices.Concat(flags, server.Args())...)
	rig.Server = server
	return rig
}

// Launch starts the route's front with arguments that name an upstream. The run
// is a new one unless they have --run-dir. The client has sent nothing yet.
func (r Route) Launch(t testing.TB, args ...string) *Rig {
	t.Helper()
	if !slices.Contains(args, "--run-dir") {
		args = append([]string{"--run-dir", filepath.Join(t.TempDir(), "run")}, args...)
	}
	rig := &Rig{RunDir: args[slices.Index(args, "--run-dir")+1], t: t}
	if r.Front == fake.Stdio {
		rig.Client = Wrap(t, r.Era, args...)
		rig.Shim = rig.Client.Process
	} else {
		shim := Serve(t, args...)
		rig.Client, rig.Shim = Dial(t, r.Era, shim.URL+"/mcp"), shim.Process
	}
	return rig
}

// Expect returns the ledger, having checked that it holds exactly these effects.
func (r *Rig) Expect(effects ...call.Effect) []Record {
	r.t.Helper()
	records := Log(r.t, r.RunDir)
	if got := Effects(records); !slices.Equal(got, effects) {
		r.t.Fatalf("the ledger has the effects %v, want %v", got, effects)
	}
	return records
}

// Settle is Expect for outcomes that the client is not told of, and so has to wait for.
func (r *Rig) Settle(effects ...call.Effect) (records []Record) {
	r.t.Helper()
	defer func() {
		if got := Effects(records); !slices.Equal(got, effects) {
			r.t.Logf("the ledger has the effects %v", got)
		}
	}()
	Eventually(r.t, fmt.Sprint("the effects ", effects), func() bool {
		records = Log(r.t, r.RunDir)
		return slices.Equal(Effects(records), effects)
	})
	return records
}

// Effects returns the effect of each record.
func Effects(records []Record) []call.Effect {
	effects := make([]call.Effect, len(records))
	for i, record := range records {
		effects[i] = record.Effect
	}
	return effects
}

// Config writes a config file in a new folder and returns its path.
func Config(t testing.TB, yaml string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "toolfault.yaml")
	if err := os.WriteFile(path, []byte("version: 1\n"+yaml+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// Scenario returns the --config flag for a fault, in YAML, on every call of a tool.
func Scenario(t testing.TB, tool, fault string) string {
	t.Helper()
	return "--config=" + Config(t, "scenarios:\n  - {name: test, match: {tool_name: "+tool+"}, fault: "+fault+"}")
}
