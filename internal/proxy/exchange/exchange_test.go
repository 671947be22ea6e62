package exchange

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
)

// A recorder is an Outlet that keeps the answers, and a Journal that keeps the notes.
type recorder struct {
	PlainOutlet
	gone    bool
	answers []string
	notes   []call.Note
}

func (r *recorder) Forward(wire.Event) bool { return true }

func (r *recorder) Answer(reply call.Reply, _ wire.Event) bool {
	r.answers = append(r.answers, string(reply.Body))
	return !r.gone
}

func (r *recorder) Note(note call.Note) { r.notes = append(r.notes, note) }

func receive(body string) (*Exchange, *call.Call, *recorder) {
	out := &recorder{}
	x := New(context.Background(), out, []byte(body), nil)
	return x, x.Call(wire.Parse(x.Body)), out
}

func isClosed(ch <-chan struct{}) bool {
	select {
	case <-ch:
		return true
	default:
		return false
	}
}

func TestATurnEndsWhenTheExchangeYields(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		x, _, _ := receive(`{}`)
		request, reply := x.TakeTurn(), x.TakeReplyTurn()
		if x.YieldRequest(); !isClosed(request) || isClosed(reply) {
			t.Error("YieldRequest must end the request's turn, and only that")
		}
		x.YieldSoon()()
		if time.Sleep(time.Second); isClosed(reply) {
			t.Error("a YieldSoon that was stopped ended the turn")
		}
		x.YieldSoon()
		if time.Sleep(time.Second); !isClosed(reply) {
			t.Error("YieldSoon did not end the turn")
		}
		if x.Finish(Accepted()); !isClosed(x.TakeTurn()) {
			t.Error("a finished exchange holds a turn")
		}
	})
}

func TestAReplyThatCannotBeWrittenIsNoted(t *testing.T) {
	for _, gone := range []bool{false, true} {
		x, _, out := receive(`{}`)
		out.gone = gone
		x.RecordIn(out)
		x.Finish(Accepted())
		if noted := len(out.notes) == 1 && out.notes[0].Undelivered; noted != gone {
			t.Errorf("gone is %v, and the notes are %+v", gone, out.notes)
		}
	}
}

func TestACancellationEndsTheOneRequestThatItNames(t *testing.T) {
	var open Requests
	x, _, _ := receive(`{"id":7,"method":"tools/call"}`)
	open.Add(wire.Parse(x.Body), x)
	context.AfterFunc(x.Context(), x.Yield)
	_, other, _ := receive(string(CancelMessage([]byte(`"7"`))))
	if open.Cancel(wire.Parse(other.Body), other) || !open.Pending(time.Hour) {
		t.Error(`"7" cancelled 7`)
	}
	_, notice, _ := receive(string(CancelMessage([]byte("7"))))
	if !open.Cancel(wire.Parse(notice.Body), notice) || CancelNotice(x.Context()) != notice || open.Pending(time.Hour) {
		t.Error("7 was not cancelled")
	}
}

func TestAtTheLimitAParkedRequestMakesWay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slots := NewSlots(1)
		slots.Take()
		for _, want := range []time.Duration{time.Second, 0} {
			if start := time.Now(); slots.Take() || time.Since(start) != want {
				t.Errorf("want a refusal after %v; %v passed", want, time.Since(start))
			}
		}
		evicted, leave := slots.Park()
		go func() {
			<-evicted
			leave()
			slots.Release()
		}()
		if !slots.Take() {
			t.Error("the parked request kept its slot")
		}
	})
}

func TestABatchIsSentAsItCameUnlessAMemberChanged(t *testing.T) {
	const batch = `[{"id":1,"method":"a"} , {"id":2,"method":"b"}]`
	for changed, want := range map[string]string{"": batch, "b": `[{"id":1,"method":"a"},{"id":2,"method":"c"}]`} {
		var sent string
		server := call.StageFunc(func(_ context.Context, c *call.Call) call.Reply {
			sent = string(c.Body)
			return call.Reply{Body: []byte(`[{"id":1,"result":1},{"id":2,"result":2}]`)}
		})
		start := func(member *Exchange) <-chan struct{} {
			turn, c := member.TakeTurn(), member.Call(wire.Parse(member.Body))
			if c.Method == changed {
				c.Body = []byte(`{"id":2,"method":"c"}`)
			}
			go func() { member.Finish(member.Send(member.Context(), c, server)) }()
			return turn
		}
		x, _, _ := receive(batch)
		reply := RunBatch(x, wire.Batch(x.Body), start, server)
		if sent != want || string(reply.Body) != `[{"id":1,"result":1},{"id":2,"result":2}]` {
			t.Errorf("sent %s, want %s; the reply is %s", sent, want, reply.Body)
		}
	}
}

func TestATaskIsOneCallUntilItCompletesOrExpires(t *testing.T) {
	server := call.StageFunc(func(_ context.Context, c *call.Call) call.Reply {
		result := `{"resultType":"task","taskId":"t"}`
		if c.Method == "tasks/get" {
			result = `{"status":"completed","result":{"n":1}}`
		}
		return Answered(wire.ParseReply(wire.ResultMessage(c.ID, []byte(result))), 0, nil, false)
	})
	for wait, want := range map[time.Duration]call.Effect{time.Minute: call.Committed, 2 * roundTimeout: call.Unknown} {
		synctest.Test(t, func(t *testing.T) {
			var rounds Rounds
			var final call.Reply
			x, c, out := receive(`{"id":1,"method":"tools/call"}`)
			go func() {
				final = rounds.Stage(server, server).RoundTrip(x.Context(), c)
				x.Finish(final)
			}()
			time.Sleep(wait)
			poll, c2, _ := receive(`{"id":2,"method":"tasks/get","params":{"taskId":"t"}}`)
			if round := rounds.Continued(c2, wire.Parse(poll.Body)); round != nil {
				round.Resume(poll, c2, round.next)
			}
			if synctest.Wait(); final.Effect != want || len(out.answers) != 1 {
				t.Errorf("after %v the effect is %s, want %s; the first request got %v", wait, final.Effect, want, out.answers)
			}
		})
	}
}

func TestTheEffectOfAnAnswer(t *testing.T) {
	for _, c := range []struct {
		body      string
		status    int
		cancelled bool
		want      call.Effect
	}{
		{`{"result":{}}`, 0, true, call.Committed},
		{`{"result":{"isError":true}}`, 200, false, call.Failed},
		{`{"error":{"code":-32602}}`, 0, false, call.Failed},
		{`{"error":{"code":-32602}}`, 0, true, call.Unknown},
		{`{"error":{"code":-32603}}`, 0, false, call.Unknown},
		{`{"error":{"code":-32001,"message":"Request timed out"}}`, 0, false, call.Unknown},
		{`{"error":{"code":-32001,"message":"No such seat"}}`, 0, false, call.Failed},
		{`{"result":`, 200, false, call.Unknown},
		{``, 403, false, call.Failed},
		{``, 504, false, call.Unknown},
	} {
		if got := Answered(wire.ParseReply([]byte(c.body)), c.status, nil, c.cancelled).Effect; got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestAnHTTPFailureBecomesAnErrorForTheRequest(t *testing.T) {
	for _, body := range []string{"<html>busy</html>", `{"id":null,"error":{"code":1,"message":"busy"}}`} {
		m := wire.Parse(AsMessage([]byte("7"), call.Reply{Status: 503, Body: []byte(body)}).Body)
		if string(m.ID) != "7" || !strings.Contains(string(m.Error), "busy") {
			t.Errorf("%s became id %s, error %s", body, m.ID, m.Error)
		}
	}
}
