package shim_test

import (
	"context"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/faults"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/testkit"
	"github.com/toolfault/toolfault/internal/testkit/fake"
	"github.com/toolfault/toolfault/ledger"
	"github.com/toolfault/toolfault/shim"
)

func TestMain(m *testing.M) { testkit.Main(m) }

const era = testkit.Legacy

func openRun(t testing.TB) *ledger.Run {
	t.Helper()
	run, err := ledger.Open(t.TempDir(), ledger.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = run.Close() })
	return run
}

// expectEffects checks the effect of each of a run's calls, and returns the records.
func expectEffects(t *testing.T, run *ledger.Run, want ...call.Effect) (records []ledger.Record) {
	t.Helper()
	var got []call.Effect
	for record, err := range ledger.Read(run.Dir(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		records, got = append(records, record), append(got, record.Effect)
	}
	if !slices.Equal(got, want) {
		t.Fatalf("the ledger has %v, want %v", got, want)
	}
	return records
}

// faulting returns an engine that gives every call of the stock write one fault.
func faulting(t *testing.T, kind string) *faults.Engine { return newEngine(t, kind, faults.Options{}) }

// stalling returns an engine that holds the stock write until its context ends.
func stalling(t *testing.T) *faults.Engine {
	return newEngine(t, "latency", faults.Options{Sleep: func(ctx context.Context, _ time.Duration) error {
		<-ctx.Done()
		return ctx.Err()
	}})
}

func newEngine(t *testing.T, kind string, o faults.Options) *faults.Engine {
	t.Helper()
	fault, err := faults.NewFault(kind)
	if err != nil {
		t.Fatal(err)
	}
	scenario := faults.Scenario{Name: kind, Match: faults.Match{ToolName: fake.Write}, Schedule: faults.Schedule{Mode: faults.Always}, Faults: []faults.Fault{fault}}
	engine, err := faults.New([]faults.Scenario{scenario}, o)
	if err != nil {
		t.Fatal(err)
	}
	return engine
}

// reach returns the way to a fake server.
func reach(name string, server *testkit.Server) shim.Server {
	return shim.Server{Name: name, Command: server.Command, URL: server.URL}
}

// inProcess returns a server that answers every request with an empty result.
func inProcess() shim.Server {
	answer := call.StageFunc(func(_ context.Context, c *call.Call) call.Reply {
		return call.Reply{Body: wire.ResultMessage(c.ID, []byte(`{"content":[]}`)), Effect: call.Committed}
	})
	return shim.Server{Name: "shop", Offline: func(*ledger.Run) call.Stage { return answer }}
}

// An agent talks to shim.Wrap in this process.
type agent struct {
	t     testing.TB
	in    *io.PipeWriter
	lines chan string
	stop  context.CancelFunc
	// done closes when Wrap has returned code and err.
	done chan struct{}
	code int
	err  error
}

func wrap(t testing.TB, server shim.Server, o shim.Options) *agent {
	shimIn, in := io.Pipe()
	ctx, stop := context.WithCancel(context.Background())
	a := &agent{t: t, in: in, lines: make(chan string, 64), stop: stop, done: make(chan struct{})}
	go func() {
		defer close(a.done)
		a.code, a.err = shim.Wrap(ctx, server, o, shimIn, a)
	}()
	t.Cleanup(func() {
		stop()
		_ = in.Close()
		<-a.done
	})
	return a
}

// Write takes a line of the shim's output.
func (a *agent) Write(line []byte) (int, error) {
	a.lines <- strings.TrimSuffix(string(line), "\n")
	return len(line), nil
}

func (a *agent) send(message string) { _, _ = io.WriteString(a.in, message+"\n") }

func (a *agent) next() fake.Message {
	a.t.Helper()
	select {
	case line := <-a.lines:
		return fake.Message{Raw: line}
	case <-time.After(30 * time.Second):
		a.t.Fatal("the agent got no message")
		return fake.Message{}
	}
}

func (a *agent) do(request string) fake.Message {
	a.t.Helper()
	a.send(request)
	return a.next()
}

func (a *agent) open() *agent {
	a.t.Helper()
	a.do(era.Opening())
	a.send(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	return a
}

// close ends the agent's input and returns what Wrap did.
func (a *agent) close() (int, error) {
	_ = a.in.Close()
	<-a.done
	return a.code, a.err
}

func cancelled(id string) string {
	return `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":` + id + `}}`
}

// serve returns a Handler for server, and its URL.
func serve(t *testing.T, server shim.Server, o shim.Options) (*shim.Handler, string) {
	t.Helper()
	handler, err := shim.NewHandler(server, o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = handler.Close() })
	return handler, testkit.Listen(t, handler.ServeHTTP).URL
}

func eachTransport(t *testing.T, test func(*testing.T, *testkit.Server)) {
	for _, transport := range []fake.Transport{fake.Stdio, fake.HTTP, fake.SSE} {
		t.Run(string(transport), func(t *testing.T) { test(t, testkit.NewServer(t, transport)) })
	}
}
