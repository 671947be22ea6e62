package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/testkit"
	"github.com/toolfault/toolfault/internal/testkit/fake"
)

// beginDelayed starts a write that a fault delays for ever, and waits until the
// shim has it, as the first call of the run.
func beginDelayed(t *testing.T, route testkit.Route) (*testkit.Rig, string) {
	t.Helper()
	rig := route.Start(t, testkit.Scenario(t, fake.Write, forever))
	id := rig.Client.Begin(fake.Write, "{}")
	testkit.Eventually(t, "the delay to begin", func() bool {
		if _, err := os.Stat(rig.RunDir); err != nil {
			return false
		}
		records := testkit.Log(t, rig.RunDir)
		return len(records) == 1 && len(records[0].Faults) == 1
	})
	return rig, id
}

func TestEverythingElseFlowsWhileACallIsDelayed(t *testing.T) {
	testkit.AllRoutes().Run(t, func(t *testing.T, route testkit.Route) {
		rig, _ := beginDelayed(t, route)
		client, server := rig.Client, rig.Server
		returned(t, client.Call(fake.Read, longRef), longRef)

		client.Send(withRaw(t, route.Era.ToolCall("1", held, "{}"), "params._meta.progressToken", `"p"`))
		request := server.AwaitCall(held)
		request.Send(progress(request.Get("params._meta.progressToken")))
		equal(t, "the progress", client.Next().Raw, progress(`"p"`))

		if route.Era == testkit.Legacy {
			for i, method := range []string{"sampling/createMessage", "elicitation/create"} {
				question, answer := route.Era.Request(fmt.Sprint(i), method), result(fmt.Sprint(i), `{"action":"accept"}`)
				request.Send(question)
				equal(t, "the server's request", client.Next().Raw, question)
				client.Send(answer)
				equal(t, "the client's answer", server.Await("").Raw, answer)
			}
			if route.Front == fake.HTTP {
				client.HTTP.Listen()
			}
			testkit.Eventually(t, "a stream for notifications", func() bool { return server.Push(listChanged) })
			equal(t, "the notification", client.Next().Raw, listChanged)
		}

		client.Cancel("1")
		server.AwaitCancel(request)
		equal(t, "the writes", len(server.Writes()), 0)
	})
}

func TestACallCancelledDuringADelayNeverRuns(t *testing.T) {
	testkit.AllRoutes().Run(t, func(t *testing.T, route testkit.Route) {
		rig, id := beginDelayed(t, route)
		rig.Client.Cancel(id)
		returned(t, rig.Client.Call(fake.Read, longRef), longRef)
		if route.Front == fake.Stdio {
			equal(t, "the exit code", rig.Client.Close(), 0)
		}
		equal(t, "what was shown", rig.Settle(call.NotRun, call.Committed)[0].Shown.String(), "null")
		equal(t, "the calls and cancellations at the server", len(rig.Server.Received("tools/call", "notifications/cancelled")), 1)
		equal(t, "other messages", fmt.Sprint(rig.Client.Unread()), "[]")
	})
}

func TestALateReplyStillSettlesACancelledCall(t *testing.T) {
	// In the stateless era, cancelling on HTTP closes the only way back.
	routes := append(testkit.AllRoutes().In(testkit.Legacy), testkit.AllRoutes().In(testkit.Stateless).To(fake.Stdio)...)
	routes.Run(t, func(t *testing.T, route testkit.Route) {
		rig := route.Start(t)
		id := rig.Client.Begin(held, "{}")
		request := rig.Server.AwaitCall(held)
		rig.Client.Cancel(id)
		rig.Server.AwaitCancel(request)
		rig.Expect(call.Unknown)
		request.Return(longRef)
		record := rig.Settle(call.Committed)[0]
		contains(t, "the truth", record.Truth.String(), longRef)
		equal(t, "what was shown", record.Shown.String(), "null")
	})
}

func TestACancellationNeverOvertakesItsRequest(t *testing.T) {
	routes := testkit.AllRoutes().From(fake.Stdio)
	append(routes.In(testkit.Legacy), routes.In(testkit.Stateless).To(fake.Stdio)...).Run(t, func(t *testing.T, route testkit.Route) {
		server := testkit.NewServer(t, route.Upstream)
		if route.Upstream == fake.HTTP {
			// Two POSTs have no order, so only the response's headers show that the first is in.
			server.Unknown = func(r *fake.Request) { r.Stream("") }
		}
		rig := route.Before(t, server)
		rig.Client.Open()
		for range 30 {
			rig.Client.Cancel(rig.Client.Begin(held, "{}"))
		}
		returned(t, rig.Client.Call(fake.Read, longRef), longRef)
		// A call may be dropped along with its cancellation, but neither goes alone.
		testkit.Eventually(t, "each call's cancellation", func() bool {
			return len(rig.Server.Received("notifications/cancelled")) >= len(rig.Server.Received("tools/call"))-1
		})
		arrived := map[string]bool{}
		for _, message := range rig.Server.Received("tools/call", "notifications/cancelled") {
			if message.Method() == "tools/call" {
				arrived[message.ID()] = true
			} else if !arrived[message.Get("params.requestId")] {
				t.Errorf("%v came before its request", message)
			}
		}
	})
}

func TestUndelayedMessagesKeepTheirOrder(t *testing.T) {
	// Only these transports have one ordered channel each way.
	testkit.AllRoutes().From(fake.Stdio).To(fake.Stdio, fake.SSE).Run(t, func(t *testing.T, route testkit.Route) {
		rig := route.Start(t, testkit.Scenario(t, fake.Write, forever))
		var sent []string
		for n := range 40 {
			sent = append(sent, route.Era.ToolCall(fmt.Sprint(n), held, "{}"), fmt.Sprintf(`{"jsonrpc":"2.0","method":"notifications/acme","params":{"n":%d}}`, n))
		}
		delayed := rig.Client.Begin(fake.Write, "{}")
		rig.Client.Send(strings.Join(sent, "\n"))
		testkit.Eventually(t, "every message", func() bool { return len(rig.Server.Received("tools/call", "notifications/acme")) == len(sent) })

		var answered []string
		for i, message := range rig.Server.Received("tools/call", "notifications/acme") {
			equal(t, "the next message to the server", message.Raw, sent[i])
			answer := message.Raw
			if message.ID() != "" {
				answer = result(message.ID(), `{"content":[]}`)
			}
			message.Send(answer)
			answered = append(answered, answer)
		}
		for _, answer := range answered {
			if got := rig.Client.Next(); got.Raw != answer {
				t.Fatalf("the client got %v while %s was due", got, answer)
			}
		}
		rig.Client.Cancel(delayed)
	})
}

func TestProgressPrecedesItsReply(t *testing.T) {
	testkit.AllRoutes().Run(t, func(t *testing.T, route testkit.Route) {
		rig := route.Start(t, testkit.Scenario(t, held, shortenRef))
		rig.Client.Send(withRaw(t, route.Era.ToolCall("1", held, "{}"), "params._meta.progressToken", "5"))
		request := rig.Server.AwaitCall(held)
		step := func(token string, n int) string { return withRaw(t, progress(token), "params.progress", fmt.Sprint(n)) }
		for n := range 50 {
			request.Send(step(request.Get("params._meta.progressToken"), n))
		}
		request.Return(longRef)
		for n := range 50 {
			equal(t, "the next message", rig.Client.Next().Raw, step("5", n))
		}
		returned(t, rig.Client.Next(), shortRef)
	})
}
