package gateway_test

import (
	"context"
	"net"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/internal/proxy/gateway"
	"github.com/toolfault/toolfault/internal/testkit"
	"github.com/toolfault/toolfault/ledger"
	"github.com/toolfault/toolfault/shim"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func TestCallBetweenTrialsIsRefusedAndTheSessionLasts(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address, stopped := gateway.NewSwitch(gateway.New(nil, shim.Options{}, "")), make(chan error)
	ctx, stop := context.WithCancel(t.Context())
	go func() { stopped <- address.Serve(ctx, listener) }()
	beginTrial := func() (end func() (calls int)) {
		run, err := ledger.Open(t.TempDir(), ledger.Options{})
		if err != nil {
			t.Fatal(err)
		}
		line := gateway.NewLine(gateway.New([]shim.Server{{Name: "shop", Command: []string{testkit.FakeServer(t)}}}, shim.Options{Run: run}, ""))
		address.Attach(line)
		return func() (calls int) {
			defer run.Close()
			line.Close()
			for range ledger.Read(run.Dir(), nil) {
				calls++
			}
			return calls
		}
	}

	end := beginTrial()
	agent := testkit.Dial(t, testkit.Legacy, "http://"+listener.Addr().String()+"/mcp").Open()
	agent.HTTP.Listen()
	for trial := range 3 {
		if trial > 0 {
			end = beginTrial()
		}
		if reply := agent.Call("add_item", `{"name":"lamp"}`); !strings.Contains(reply.Raw, `"result"`) {
			t.Errorf("in trial %d: %s", trial, reply.Raw)
		}
		if calls := end(); calls != 1 {
			t.Errorf("trial %d has %d calls, want 1", trial, calls)
		}
		if reply := agent.Call("add_item", `{"name":"lamp"}`); !strings.Contains(reply.Raw, "no trial is running") {
			t.Errorf("after trial %d: %s", trial, reply.Raw)
		}
	}
	stop()
	if err := <-stopped; err != nil {
		t.Error(err)
	}
}
