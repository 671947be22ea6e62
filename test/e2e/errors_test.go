package e2e

import (
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/testkit"
	"github.com/toolfault/toolfault/internal/testkit/fake"
)

func TestAMissingCommandIsAClearError(t *testing.T) {
	t.Parallel()
	for _, command := range []string{"no-such-mcp-server", filepath.Join(t.TempDir(), "no-such-mcp-server")} {
		ran := testkit.Run(t, testkit.Command(t, "wrap", "--", command))
		equal(t, "the exit code", ran.Code, 3)
		equal(t, "stdout", ran.Stdout, "")
		contains(t, "stderr", ran.Stderr, "no-such-mcp-server")
	}
}

// Serve may refuse to start, or else must tell each client.
func TestServeReportsAMissingCommand(t *testing.T) {
	t.Parallel()
	shim := testkit.Start(t, testkit.Command(t, "serve", "--listen", "127.0.0.1:0", "--", "no-such-mcp-server"))
	address := regexp.MustCompile(`http://\S+/mcp`)
	testkit.Eventually(t, "serve to listen or exit", func() bool { return shim.Exited() || address.MatchString(shim.Stderr.String()) })
	if shim.Exited() {
		equal(t, "the exit code", shim.Wait(), 3)
	} else {
		for _, era := range []testkit.Era{testkit.Legacy, testkit.Stateless} {
			reply := testkit.Dial(t, era, address.FindString(shim.Stderr.String())).Do(era.Opening())
			internalError(t, reply, "no-such-mcp-server")
			equal(t, "the status", reply.Status, http.StatusBadGateway)
		}
	}
	shim.Stderr.Await(t, "no-such-mcp-server")
}

func TestAnUnreachableURLGivesEachRequestAnError(t *testing.T) {
	testkit.AllRoutes().To(fake.HTTP, fake.SSE).Run(t, func(t *testing.T, route testkit.Route) {
		dead := testkit.DeadURL(t)
		args := []string{"--url", dead}
		if route.Upstream == fake.SSE {
			args = append(args, "--transport", "sse")
		}
		rig := route.Launch(t, args...)
		replies := []testkit.Received{rig.Client.Do(route.Era.Opening())}
		// An HTTP client whose handshake failed has no session to call in.
		if route.Front == fake.Stdio || route.Era == testkit.Stateless {
			replies = append(replies, rig.Client.Call(fake.Write, "{}"), rig.Client.Call(fake.Write, "{}"))
			equal(t, "the truth", rig.Expect(call.NotRun, call.NotRun)[0].Truth.String(), "null")
		}
		for _, reply := range replies {
			internalError(t, reply, strings.TrimSuffix(strings.TrimPrefix(dead, "http://"), "/mcp"))
			if route.Front == fake.HTTP {
				equal(t, "the status", reply.Status, http.StatusBadGateway)
			}
		}
	})
}

func TestAServerThatDiesInMidCallLeavesNothingUnanswered(t *testing.T) {
	testkit.AllRoutes().Run(t, func(t *testing.T, route testkit.Route) {
		server := testkit.NewServer(t, route.Upstream)
		server.Command = append(server.Command, "-exit", "9")
		rig := route.Before(t, server)
		returned(t, rig.Client.Open().Call(fake.Read, longRef), longRef)
		rig.Client.Send(route.Era.ToolCall("1", held, "{}"))
		server.AwaitCall(held)
		rig.Client.Send(route.Era.Request("2", "acme/unknown"))
		server.Await("acme/unknown")
		server.Crash()
		for _, id := range []string{"1", "2"} {
			reply := rig.Client.Reply(id)
			internalError(t, reply)
			equal(t, "the id", reply.ID(), id)
		}
		record := rig.Expect(call.Committed, call.Unknown)[1]
		equal(t, "the truth", record.Truth.String(), "null")
		contains(t, "what was shown", record.Shown.String(), "-32603")
		equal(t, "the deliveries", len(server.Received("tools/call")), 2)

		switch {
		case route.Front == fake.Stdio && route.Upstream == fake.Stdio:
			equal(t, "the exit code", rig.Shim.Wait(), 9)
		case route.Era == testkit.Stateless:
			returned(t, rig.Client.Call(fake.Read, longRef), longRef)
		}
	})
}

func TestADelayedCallIsAnsweredWhenTheServerDies(t *testing.T) {
	testkit.AllRoutes().From(fake.Stdio).To(fake.Stdio).Run(t, func(t *testing.T, route testkit.Route) {
		rig, id := beginDelayed(t, route)
		_ = rig.Server.AwaitProcess().Close()
		internalError(t, rig.Client.Reply(id))
		rig.Shim.Wait()
		rig.Expect(call.NotRun)
	})
}

func TestAReplyJustBeforeTheServerExitsStillArrives(t *testing.T) {
	testkit.AllRoutes().To(fake.Stdio).Run(t, func(t *testing.T, route testkit.Route) {
		rig := route.Start(t)
		id := rig.Client.Begin(held, "{}")
		rig.Server.AwaitCall(held).Return(longRef)
		rig.Server.Crash()
		returned(t, rig.Client.Reply(id), longRef)
		rig.Expect(call.Committed)
	})
}

// oversized is well over the limit that these tests set.
func oversized() string { return `{"text":"` + strings.Repeat("~", 200_000) + `"}` }

func TestARequestOverTheLimitIsRefused(t *testing.T) {
	testkit.AllRoutes().Run(t, func(t *testing.T, route testkit.Route) {
		rig := route.Start(t, "--max-message-size", "64KiB")
		// The TypeScript SDK writes the id last, beyond the limit.
		idLast := withRaw(t, strings.Replace(route.Era.ToolCall("2", fake.Write, oversized()), `"id":2,`, "", 1), "id", "2")
		for _, request := range []string{route.Era.ToolCall("1", fake.Write, oversized()), idLast} {
			reply := rig.Client.Do(request)
			contains(t, "the error", reply.Text("error.message"), "--max-message-size")
			if route.Front == fake.HTTP {
				equal(t, "the status", reply.Status, http.StatusRequestEntityTooLarge)
			}
		}
		returned(t, rig.Client.Call(fake.Write, longRef), longRef)
		equal(t, "the server's writes", strings.Join(rig.Server.Writes(), " "), longRef)
	})
}

func TestAReplyOverTheLimitBecomesAnError(t *testing.T) {
	testkit.AllRoutes().Run(t, func(t *testing.T, route testkit.Route) {
		rig := route.Start(t, "--max-message-size", "64KiB")
		bystander := rig.Client.Begin("other", "{}")
		waiting := rig.Server.AwaitCall("other")

		id := rig.Client.Begin(held, "{}")
		rig.Server.AwaitCall(held).Return(oversized())
		internalError(t, rig.Client.Reply(id), "--max-message-size")

		id = rig.Client.Begin(held, "{}")
		request := rig.Server.AwaitCall(held)
		request.Send(`{"result":{"content":[],"structuredContent":` + oversized() + `},"jsonrpc":"2.0","id":` + request.ID() + `}`)
		internalError(t, rig.Client.Reply(id), "--max-message-size")

		waiting.Return(longRef)
		returned(t, rig.Client.Reply(bystander), longRef)
		rig.Expect(call.Committed, call.Unknown, call.Unknown)
	})
}

func TestTheDefaultLimitIs64MiB(t *testing.T) {
	t.Parallel()
	rig := stdioOnly.Start(t)
	rig.Client.Send(testkit.Legacy.ToolCall("1", fake.Write, `{"text":"`+strings.Repeat("~", 64<<20)+`"}`))
	contains(t, "the error", rig.Client.Reply("1").Text("error.message"), "64", "--max-message-size")
	equal(t, "the writes", len(rig.Server.Writes()), 0)
}
