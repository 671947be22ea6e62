package faults

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/ledger"
)

// launch returns the engine of one more process of the run in dir.
func launch(t *testing.T, dir string, now func() time.Time, s Scenario) *Engine {
	t.Helper()
	run, err := ledger.Open(dir, ledger.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = run.Close() })
	return engine(t, Options{State: run, Now: now}, s)
}

func TestRateLimitWindow(t *testing.T) {
	dir, start := t.TempDir(), time.Unix(1772532000, 0)
	s := always(fault(t, "http_429", "retry_after", "5"))
	s.Schedule = Schedule{Mode: OnCalls, Calls: []int{1, 2}}
	for _, step := range []struct {
		ms           int
		server, wait string
	}{{0, "a", "5"}, {1500, "a", "4"}, {1600, "b", ""}, {4999, "a", "1"}, {5000, "a", ""}} {
		c := toolCall("book")
		c.Server = step.server
		o := send(t.Context(), launch(t, dir, func() time.Time { return start.Add(time.Duration(step.ms) * time.Millisecond) }, s), c, success())
		if step.wait == "" && o.story() == "sent" {
			continue
		}
		if o.story() != "fired:rate_limit" || o.Status != 429 || !o.Altered || !o.Outage || o.Header.Get("Retry-After") != step.wait ||
			rawjson.Get(o.Body, "error.data.retry_after").Raw != step.wait {
			t.Errorf("%+v: %s, %+v, %s", step, o.story(), o.Header, o.Body)
		}
	}
	if left, _ := filepath.Glob(filepath.Join(dir, "state-*")); left != nil {
		t.Errorf("a closed window left %s", left)
	}
}

func TestStaleResult(t *testing.T) {
	const secret, plain, other = `{"password":"hunter2-hunter2"}`, `{"a": 1.0}`, `{"a":2}`
	dir, s := t.TempDir(), always(fault(t, "stale_result"))
	s.Schedule = Schedule{Mode: OnCalls, Calls: []int{2, 3, 4, 5, 6, 7, 8, 9}}
	first, second := launch(t, dir, nil, s), launch(t, dir, nil, s)
	for i, step := range []struct {
		e                *Engine
		tool, real, want string
	}{
		{first, "a", plain, plain}, {second, "b", other, other}, {second, "a", other, plain}, {first, "a", other, other},
		{first, "a", secret, other}, {first, "a", plain, secret}, {first, "a", secret, plain}, {second, "a", other, other}, {first, "a", plain, other},
	} {
		id := []byte{byte('1' + i)}
		o := send(t.Context(), step.e, toolCall(step.tool), call.Reply{Body: wire.ResultMessage(id, []byte(step.real)), Effect: call.Committed})
		if stale := step.real != step.want; !bytes.Equal(o.Body, wire.ResultMessage(id, []byte(step.want))) || o.Altered != stale || strings.Contains(o.story(), " fired") != stale {
			t.Errorf("call %s: %s, %s", id, o.story(), o.Body)
		}
		files, _ := filepath.Glob(filepath.Join(dir, "*"))
		for _, file := range files {
			if content, _ := os.ReadFile(file); bytes.Contains(content, []byte("hunter2")) {
				t.Errorf("call %s left the secret in %s", id, file)
			}
		}
	}
}

func TestStaleResultGoesByTheOrderOfCallsAndNotOfReplies(t *testing.T) {
	const calls, refused, stuck = 6, 2, 4
	s := always(fault(t, "stale_result"))
	for seed := range uint64(20) {
		synctest.Test(t, func(t *testing.T) {
			e, delays := engine(t, Options{}, s), rand.New(rand.NewPCG(seed, 0)).Perm(calls+1)
			shown := make([]string, calls+1)
			var all sync.WaitGroup
			for i := range shown {
				if i == calls {
					all.Wait()
				}
				c := toolCall("a")
				c.Agent, c.Journal = call.Unattended{}, call.Unattended{}
				all.Go(func() {
					reply := e.Stage(call.StageFunc(func(context.Context, *call.Call) call.Reply {
						time.Sleep(time.Duration(delays[i]+1) * time.Millisecond)
						reply := call.Reply{Body: wire.ResultMessage(c.ID, fmt.Appendf(nil, `{"n":%d}`, i)), Effect: call.Committed}
						switch i {
						case refused:
							reply.Effect = call.Failed
						case stuck:
							time.Sleep(time.Hour)
						}
						return reply
					})).RoundTrip(t.Context(), &c)
					shown[i] = rawjson.Get(reply.Body, "result.n").Raw
				})
				synctest.Wait()
			}
			all.Wait()
			if got := strings.Join(shown, " "); got != "0 0 2 1 3 3 5" {
				t.Errorf("with the delays %v, the calls were shown %s", delays, got)
			}
		})
	}
}
