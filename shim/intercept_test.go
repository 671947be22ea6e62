package shim_test

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/testkit"
	"github.com/toolfault/toolfault/internal/testkit/fake"
	"github.com/toolfault/toolfault/ledger"
	"github.com/toolfault/toolfault/shim"
)

type (
	wrappedAgent   struct{ call.Agent }
	wrappedJournal struct{ call.Journal }
	// mutedJournal passes no note on.
	mutedJournal struct{}
)

func (mutedJournal) Note(call.Note) {}

func rebuilt(c *call.Call) *call.Call {
	return &call.Call{
		Target: c.Target, Server: c.Server, Method: c.Method, Tool: c.Tool, Body: c.Body, ID: c.ID,
		Arguments: c.Arguments, Stateless: c.Stateless, Header: c.Header, Agent: c.Agent, Journal: c.Journal,
	}
}

func wrapBoth(c *call.Call) *call.Call {
	c.Agent, c.Journal = wrappedAgent{c.Agent}, wrappedJournal{c.Journal}
	return c
}

// edits are the things that a stage may do to its copy of a call.
var edits = map[string]func(c call.Call) *call.Call{
	"copied":              func(c call.Call) *call.Call { return &c },
	"agent wrapped":       func(c call.Call) *call.Call { c.Agent = wrappedAgent{c.Agent}; return &c },
	"journal wrapped":     func(c call.Call) *call.Call { c.Journal = wrappedJournal{c.Journal}; return &c },
	"journal muted":       func(c call.Call) *call.Call { c.Journal = mutedJournal{}; return &c },
	"both wrapped twice":  func(c call.Call) *call.Call { return wrapBoth(wrapBoth(&c)) },
	"rebuilt":             func(c call.Call) *call.Call { return rebuilt(&c) },
	"rebuilt and wrapped": func(c call.Call) *call.Call { return wrapBoth(rebuilt(&c)) },
}

func intercept(edit func(call.Call) *call.Call, fresh bool) func(call.Stage) call.Stage {
	return func(next call.Stage) call.Stage {
		return call.StageFunc(func(ctx context.Context, c *call.Call) call.Reply {
			if fresh {
				ctx = context.Background()
			}
			return next.RoundTrip(ctx, edit(*c))
		})
	}
}

func eachIntercept(t *testing.T, test func(*testing.T, shim.Options)) {
	for name, edit := range edits {
		for _, fresh := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s,fresh=%v", name, fresh), func(t *testing.T) {
				test(t, shim.Options{Run: openRun(t), Intercept: intercept(edit, fresh)})
			})
		}
	}
}

func TestAnInterceptedWriteIsRecordedAndItsProgressRelayed(t *testing.T) {
	eachIntercept(t, func(t *testing.T, o shim.Options) {
		server := testkit.NewServer(t, fake.HTTP)
		server.Handle("tools/call", func(r *fake.Request) {
			r.Send(`{"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":1}}`)
			r.Return(`{"n":1}`)
		})
		_, url := serve(t, reach("shop", server), o)
		client := testkit.Dial(t, era, url).Open()
		id := client.Begin(fake.Write, `{}`)
		if progress := client.Await("notifications/progress"); progress.To != id {
			t.Errorf("progress came in the response to %q, want %s", progress.To, id)
		}
		if reply := client.Reply(id); reply.Get("result.structuredContent.n") != "1" {
			t.Errorf("the agent got %v", reply)
		}
		expectEffects(t, o.Run, call.Committed)
	})
}

func TestAnInterceptedWriteIsRecordedUnderAFault(t *testing.T) {
	eachIntercept(t, func(t *testing.T, o shim.Options) {
		o.Faults = faulting(t, "error_after_commit")
		reply := wrap(t, inProcess(), o).do(era.ToolCall("1", fake.Write, `{}`))
		if reply.Get("result.isError") != "true" && reply.Get("error") == "" {
			t.Errorf("the agent got %v, want an error", reply)
		}
		expectEffects(t, o.Run, call.Committed)
	})
}

func TestAnInterceptedWriteIsRecordedUnderFailover(t *testing.T) {
	eachIntercept(t, func(t *testing.T, o shim.Options) {
		backup := testkit.NewServer(t, fake.HTTP)
		server := shim.Server{Name: "shop", URL: testkit.DeadURL(t), Fallback: &shim.Fallback{Server: reach("backup", backup)}}
		wrap(t, server, o).open().do(era.ToolCall("1", fake.Write, `{}`))
		attempts := expectEffects(t, o.Run, call.Committed)[0].Attempts
		if len(attempts) != 2 || attempts[0].Effect != call.NotRun || attempts[1].Server != "backup" || len(backup.Writes()) != 1 {
			t.Errorf("the attempts are %+v, and the backup's writes %v", attempts, backup.Writes())
		}
	})
}

func TestAnInterceptedBatchStaysOneBatch(t *testing.T) {
	eachIntercept(t, func(t *testing.T, o shim.Options) {
		reply := wrap(t, inProcess(), o).do("[" + era.ToolCall("1", fake.Write, `{}`) + "," + era.ToolCall("2", fake.Write, `{}`) + "]")
		if reply.Get("#.id") != "[1,2]" {
			t.Errorf("the agent got %v", reply)
		}
		expectEffects(t, o.Run, call.Committed, call.Committed)
	})
}

func TestAnInterceptedCallMayTakeSeveralRequests(t *testing.T) {
	eachIntercept(t, func(t *testing.T, o shim.Options) {
		server := testkit.NewServer(t, fake.HTTP)
		server.Handle("tools/call", func(r *fake.Request) {
			if r.Get("params.requestState") == "" {
				r.Answer(`{"resultType":"input_required","requestState":"s"}`)
			} else {
				r.Return(`{"n":1}`)
			}
		})
		a := wrap(t, reach("shop", server), o)
		a.do(testkit.Stateless.ToolCall("1", fake.Write, `{}`))
		if reply := a.do(testkit.Stateless.ToolCall("2", fake.Write, `{}`, `"requestState":"s"`)); reply.ID() != "2" || reply.Get("result.structuredContent.n") != "1" {
			t.Errorf("the agent got %v", reply)
		}
		expectEffects(t, o.Run, call.Committed)
	})
}

func TestAStalledInterceptedCallBlocksNeitherTheAgentNorShutdown(t *testing.T) {
	for _, fresh := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			o := shim.Options{Run: openRun(t), Faults: stalling(t), Intercept: intercept(edits["both wrapped twice"], fresh)}
			a := wrap(t, inProcess(), o)
			a.send(era.ToolCall("1", fake.Write, `{}`))
			a.send(cancelled("1"))
			if reply := a.do(era.Request("2", "ping")); reply.ID() != "2" {
				t.Errorf("fresh=%v: the agent got %v", fresh, reply)
			}
			_, _ = a.close()
			if ending := expectEffects(t, o.Run, call.NotRun)[0].Ending; ending != ledger.Cancelled {
				t.Errorf("fresh=%v: the call ended as %s", fresh, ending)
			}
		})
	}
}

func TestAStageMayMakeCallsOfItsOwn(t *testing.T) {
	body := []byte(era.ToolCall(`"own"`, fake.Read, `{}`))
	for name, own := range map[string]*call.Call{
		"unattended": {Method: call.ToolsCall, ID: []byte(`"own"`), Body: body, Agent: call.Unattended{}, Journal: call.Unattended{}},
		"bare":       {Method: call.ToolsCall, ID: []byte(`"own"`), Body: body},
	} {
		t.Run(name, func(t *testing.T) {
			server, run := testkit.NewServer(t, fake.HTTP), openRun(t)
			readFirst := func(next call.Stage) call.Stage {
				return call.StageFunc(func(ctx context.Context, c *call.Call) call.Reply {
					if reply := next.RoundTrip(context.Background(), own); reply.Effect != call.Committed {
						t.Errorf("the stage's own call got %s", reply.Body)
					}
					return next.RoundTrip(ctx, c)
				})
			}
			wrap(t, reach("shop", server), shim.Options{Run: run, Intercept: readFirst}).open().do(era.ToolCall("1", fake.Write, `{}`))
			if attempts := expectEffects(t, run, call.Committed)[0].Attempts; len(attempts) != 1 {
				t.Errorf("the attempts are %+v, want only the agent's", attempts)
			}
		})
	}
}

func TestAStageMayKeepASecondLedger(t *testing.T) {
	run, second := openRun(t), openRun(t)
	o := shim.Options{Run: run, Intercept: func(next call.Stage) call.Stage { return second.Calls(second.Attempts(next)) }}
	wrap(t, inProcess(), o).do(era.ToolCall("1", fake.Write, `{}`))
	for _, r := range []*ledger.Run{run, second} {
		if attempts := expectEffects(t, r, call.Committed)[0].Attempts; len(attempts) != 1 {
			t.Errorf("the attempts are %+v, want one", attempts)
		}
	}
}

func TestTheLedgersStagesWorkAroundAnyStageWithoutAShim(t *testing.T) {
	eachIntercept(t, func(t *testing.T, o shim.Options) {
		chain := o.Run.Calls(o.Intercept(o.Run.Attempts(inProcess().Offline(nil))))
		chain.RoundTrip(t.Context(), &call.Call{Method: call.ToolsCall, ID: []byte("1"), Agent: call.Unattended{}, Journal: call.Unattended{}})
		expectEffects(t, o.Run, call.Committed)
	})
}
