package e2e

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/testkit"
	"github.com/toolfault/toolfault/internal/testkit/fake"
)

var stdioOnly = testkit.Route{Front: fake.Stdio, Upstream: fake.Stdio, Era: testkit.Legacy}

func TestARequestPastTheLimitOfOpenOnesIsRefusedAndRecorded(t *testing.T) {
	t.Parallel()
	const limit = 4096
	rig := stdioOnly.Start(t)
	first := rig.Client.Begin(held, "{}")
	for range limit - 1 {
		rig.Client.Begin(held, "{}")
	}
	internalError(t, rig.Client.Call(fake.Write, longRef), "4096 requests")

	// What is no request still passes, and a request once there is room.
	rig.Client.Send(progress("1"))
	rig.Server.Await("notifications/progress")
	rig.Server.AwaitCall(held).Return(longRef)
	returned(t, rig.Client.Reply(first), longRef)
	testkit.Eventually(t, "a call to be let in", func() bool { return rig.Client.Call(fake.Read, "{}").Get("result") != "" })
	equal(t, "the refused call's effect", testkit.Log(t, rig.RunDir)[limit].Effect, call.NotRun)
	equal(t, "the writes", len(rig.Server.Writes()), 0)
}

func TestRequestsThatOnlyWaitMakeWayAtTheLimit(t *testing.T) {
	t.Parallel()
	const calls = 4096 + 10
	for name, park := range map[string]func(*testkit.Rig){
		"hung":      func(rig *testkit.Rig) { rig.Client.Begin("hung", "{}") },
		"cancelled": func(rig *testkit.Rig) { rig.Client.Cancel(rig.Client.Begin(held, "{}")) },
		"asking for input": func(rig *testkit.Rig) {
			id := rig.Client.Begin(held, "{}")
			rig.Server.AwaitCall(held).Answer(`{"resultType":"input_required"}`)
			rig.Client.Reply(id)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rig := stdioOnly.Start(t, "--fault", "hang:hung")
			for range calls {
				park(rig)
			}
			returned(t, rig.Client.Call(fake.Read, longRef), longRef)
			equal(t, "refusals", strings.Count(rig.Shim.Stderr.String(), "limit"), 0)
		})
	}
}

func TestABatchPastTheLimitIsRefusedWhole(t *testing.T) {
	testkit.AllRoutes().In(testkit.Legacy).To(fake.Stdio).Run(t, func(t *testing.T, route testkit.Route) {
		rig := route.Start(t)
		rig.Client.Send("[" + strings.Repeat(progress("1")+",", 1001) + route.Era.ToolCall("1", fake.Write, longRef) + "]")
		contains(t, "the error", rig.Client.Next().Text("error.message"), "limit of 1000")
		returned(t, rig.Client.Call(fake.Read, longRef), longRef)
		equal(t, "the writes", len(rig.Server.Writes()), 0)
	})
}

func TestNoProcessStartsForASessionPastTheLimit(t *testing.T) {
	t.Parallel()
	const limit = 64
	server := testkit.NewServer(t, fake.Stdio)
	server.Hold("initialize")
	client := testkit.Dial(t, testkit.Legacy, testkit.Serve(t, server.Args()...).URL+"/mcp")
	for range limit {
		client.HTTP.Post(testkit.Legacy.Opening())
	}
	for range limit {
		server.Await("initialize")
	}
	refusal := client.HTTP.Post(testkit.Legacy.Opening())()
	equal(t, "the status", refusal.StatusCode, http.StatusServiceUnavailable)
	contains(t, "the refusal", refusal.Text(), "64 sessions")
	equal(t, "the number of processes", len(server.Processes()), limit)
}

func TestAConnectionPastTheLimitIsTurnedAway(t *testing.T) {
	t.Parallel()
	const limit = 4096
	address := testkit.Serve(t, testkit.NewServer(t, fake.HTTP).Args()...).URL
	var open []net.Conn
	for range limit {
		conn, err := net.Dial("tcp", strings.TrimPrefix(address, "http://"))
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		open = append(open, conn)
	}
	health := func() string {
		response, err := (&http.Client{Transport: &http.Transport{DisableKeepAlives: true}}).Get(address + "/healthz")
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		body, _ := io.ReadAll(response.Body)
		return fmt.Sprint(response.StatusCode, " ", string(body))
	}
	contains(t, "the answer", health(), "503", "4096 connections")
	_ = open[0].Close()
	testkit.Eventually(t, "a connection to be let in", func() bool { return strings.HasPrefix(health(), "200") })
}
