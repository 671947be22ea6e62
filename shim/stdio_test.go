package shim_test

import (
	"bytes"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/testkit"
	"github.com/toolfault/toolfault/internal/testkit/fake"
	"github.com/toolfault/toolfault/ledger"
	"github.com/toolfault/toolfault/shim"
)

func TestWrapRelaysAndRecordsOnEveryTransport(t *testing.T) {
	eachTransport(t, func(t *testing.T, server *testkit.Server) {
		run := openRun(t)
		a := wrap(t, reach("shop", server), shim.Options{Run: run}).open()
		a.do(era.Request("1", "tools/list"))
		if reply := a.do(era.ToolCall(`"a"`, fake.Write, `{"n":1.0}`)); reply.ID() != `"a"` || reply.Get("result.structuredContent") != `{"n":1.0}` {
			t.Errorf("the agent got %v", reply)
		}
		if code, err := a.close(); code != 0 || err != nil {
			t.Errorf("Wrap returned %d, %v", code, err)
		}
		if record := expectEffects(t, run, call.Committed)[0]; record.Server != "shop" || !*record.Write {
			t.Errorf("the record is %+v", record)
		}
	})
}

func TestAnAnswerAfterACancellationIsRecorded(t *testing.T) {
	eachTransport(t, func(t *testing.T, server *testkit.Server) {
		server.Hold("tools/call")
		run := openRun(t)
		a := wrap(t, reach("shop", server), shim.Options{Run: run}).open()
		a.send(era.ToolCall("1", fake.Write, `{}`))
		held := server.AwaitCall(fake.Write)
		a.send(cancelled("1"))
		server.AwaitCancel(held)
		held.Return(`{}`)
		testkit.Eventually(t, "the late answer to be recorded", func() bool {
			for record := range ledger.Read(run.Dir(), nil) {
				return record.Effect == call.Committed && record.Ending == ledger.Cancelled
			}
			return false
		})
	})
}

func TestWrapReportsAServerThatIsNotThere(t *testing.T) {
	for want, server := range map[string]shim.Server{
		"did not start":        {Name: "shop", Command: []string{t.TempDir() + "/missing"}},
		"could not be reached": {Name: "shop", URL: testkit.DeadURL(t)},
		"must start with http": {Name: "shop", URL: "shop"},
		"neither server":       {Name: "shop", URL: testkit.DeadURL(t), Fallback: &shim.Fallback{Server: shim.Server{URL: testkit.DeadURL(t)}}},
	} {
		var out bytes.Buffer
		_, err := shim.Wrap(t.Context(), server, shim.Options{Run: openRun(t)}, strings.NewReader(era.Opening()), &out)
		if err == nil || !strings.Contains(err.Error(), want) || !wire.Parse(out.Bytes()).IsError() {
			t.Errorf("Wrap returned %v and wrote %s, want %q and an error message", err, &out, want)
		}
	}
}

func TestACallToAServerThatExitsHasAnUnknownEffect(t *testing.T) {
	server, run := testkit.NewServer(t, fake.Stdio), openRun(t)
	server.Hold("tools/call")
	a := wrap(t, reach("shop", server), shim.Options{Run: run}).open()
	a.send(era.ToolCall("1", fake.Write, `{}`))
	server.AwaitCall(fake.Write)
	server.Crash()
	if reply := a.next(); reply.ID() != "1" || reply.Get("error") == "" {
		t.Errorf("the agent got %v", reply)
	}
	<-a.done // Wrap ends with its server, though the input is still open
	expectEffects(t, run, call.Unknown)
}

func TestWrapWaitsForADelayedReplyAfterTheInputEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		run := openRun(t)
		a := wrap(t, inProcess(), shim.Options{Run: run, Faults: faulting(t, "latency")})
		a.send(era.ToolCall("1", fake.Write, `{}`))
		a.send(era.ToolCall("2", fake.Read, `{}`))
		_, _ = a.close()
		if first, second := a.next(), a.next(); first.ID() != "2" || second.ID() != "1" || second.Get("result") == "" {
			t.Errorf("the agent got %v and then %v, want the delayed result last", first, second)
		}
		expectEffects(t, run, call.Committed, call.Committed)
	})
}

func TestShutdownAnswersAStalledCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		run := openRun(t)
		a := wrap(t, inProcess(), shim.Options{Run: run, Faults: stalling(t)})
		a.send(era.ToolCall("1", fake.Write, `{}`))
		synctest.Wait()
		a.stop()
		if reply := a.next(); !strings.Contains(reply.Text("error.message"), "shutting down") {
			t.Errorf("the agent got %v", reply)
		}
		expectEffects(t, run, call.NotRun)
	})
}

func TestADisconnectEndsWrap(t *testing.T) {
	a := wrap(t, inProcess(), shim.Options{Run: openRun(t), Faults: faulting(t, "disconnect")})
	a.send(era.ToolCall("1", fake.Write, `{}`))
	if <-a.done; a.code != 1 || len(a.lines) != 0 {
		t.Errorf("Wrap returned %d after %d lines, want 1 after none", a.code, len(a.lines))
	}
}

func TestMessagesPastALimitAreRefusedAndTheAgentGoesOn(t *testing.T) {
	run := openRun(t)
	a := wrap(t, inProcess(), shim.Options{Run: run, MaxMessageSize: 100_000})
	if reply := a.do(era.ToolCall("1", fake.Write, `{"text":"`+strings.Repeat("x", 200_000)+`"}`)); reply.ID() != "1" || reply.Get("error") == "" {
		t.Errorf("a large call got %v", reply)
	}
	ping := era.Request("2", "ping")
	if reply := a.do("[" + strings.Repeat(ping+",", wire.MaxBatch) + ping + "]"); !strings.Contains(reply.Text("error.message"), "batch") {
		t.Errorf("a long batch got %v", reply)
	}
	a.do(era.ToolCall("3", fake.Write, `{}`))
	expectEffects(t, run, call.NotRun, call.Committed)
}

func TestAFaultThatNeedsSchemasListsTheTools(t *testing.T) {
	server := testkit.NewServer(t, fake.HTTP)
	a := wrap(t, reach("shop", server), shim.Options{Run: openRun(t), Faults: faulting(t, "corrupt_arguments")}).open()
	for _, id := range []string{"1", "2"} {
		if reply := a.do(era.ToolCall(id, fake.Write, `{"n":5}`)); reply.ID() != id {
			t.Errorf("the agent got %v", reply)
		}
	}
	if lists := server.Received("tools/list"); len(lists) != 1 {
		t.Errorf("the server got %d tools/list, want 1", len(lists))
	}
}

// BenchmarkWrap shows what one call costs inside the shim, with no server or pipe.
func BenchmarkWrap(b *testing.B) {
	a := wrap(b, inProcess(), shim.Options{Run: openRun(b)})
	request := era.ToolCall("1", fake.Write, `{}`)
	b.ReportAllocs()
	for b.Loop() {
		a.send(request)
		<-a.lines
	}
}
