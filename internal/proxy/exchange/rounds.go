package exchange

import (
	"bytes"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// roundTimeout is how long an unfinished call waits for the agent's next request.
const roundTimeout = time.Hour

// Rounds joins the requests that make up one call: the retries that bring what
// an input_required result asked for, and the polls of a task. The call stays
// inside the chain meanwhile, so the stages above see one call and one reply.
type Rounds struct {
	mu   sync.Mutex
	open map[roundKey][]*openCall
	// ended holds the calls whose task's outcome is on its way up the chain, or was changed there.
	ended map[roundKey]*openCall
}

// A roundKey is what a later request has in common with the call it continues.
type roundKey struct{ session, task, method, name, state string }

// An openCall has had an interim reply, and waits for the request that completes
// it.
type openCall struct {
	rounds  *Rounds
	key     roundKey
	first   *call.Call
	origin  *Exchange
	next    call.Stage
	interim call.Reply
	final   chan call.Reply

	// status is its task's final status, once that is known, and end is set by the
	// first message with the outcome. Rounds.mu guards both.
	status string
	end    *taskEnd
}

// Stage sends calls to next and keeps those that aren't complete. Their later
// requests go to later, which leads to the same server.
func (r *Rounds) Stage(next, later call.Stage) call.Stage {
	return call.StageFunc(func(ctx context.Context, c *call.Call) call.Reply {
		reply := next.RoundTrip(ctx, c)
		key, unfinished := interimKey(c, reply)
		if !unfinished {
			return reply
		}
		reply.Effect = call.Unknown
		x := Of(c)
		if ctx.Err() != nil || !SameSlice(c.ID, wire.Parse(x.Body).ID) {
			return reply // nobody will continue it
		}
		open := &openCall{rounds: r, first: c, origin: x, next: later, interim: reply, final: make(chan call.Reply, 1)}
		x.engaged.Store(true)
		open.wait(key, reply)
		x.Finish(reply)

		timer := time.NewTimer(roundTimeout)
		defer timer.Stop()
		evicted, leave := x.Park()
		defer leave()
		select {
		case final := <-open.final:
			return final
		case <-ctx.Done():
		case <-timer.C:
		case <-evicted:
		}
		if r.take(open) {
			return reply
		}
		return <-open.final // a later request is completing the call
	})
}

// IsInterim reports whether a reply leaves its call unfinished: it asks for
// input or hands out a task.
func IsInterim(c *call.Call, reply call.Reply) bool {
	_, unfinished := interimKey(c, reply)
	return unfinished
}

// interimKey reports whether a reply leaves its call unfinished, and by what
// the next request can be known.
func interimKey(c *call.Call, reply call.Reply) (roundKey, bool) {
	if reply.Effect != call.Committed {
		return roundKey{}, false
	}
	parse := wire.ParseReply
	if x := Of(c); x != nil {
		parse = x.ParseReply
	}
	m := parse(reply.Body)
	switch rawjson.Text(m.ResultType) {
	case "input_required":
		return retryKey(c, rawjson.Field(m.Result, "requestState")), true
	case "task":
		task := rawjson.Field(m.Result, "taskId")
		return roundKey{session: SessionOf(c.Header), task: rawjson.Text(task)}, task != nil
	}
	task := rawjson.Text(rawjson.Field(m.Task, "taskId"))
	if task == "" || rawjson.Field(wire.Parse(c.Body).Params, "task") == nil {
		return roundKey{}, false
	}
	return roundKey{session: SessionOf(c.Header), task: task}, true
}

func retryKey(c *call.Call, state []byte) roundKey {
	return roundKey{session: SessionOf(c.Header), method: c.Method, name: c.Tool.Name, state: rawjson.Text(state)}
}

// wait notes an interim reply and lists the call for its next request.
func (o *openCall) wait(key roundKey, interim call.Reply) {
	state := rawjson.Field(wire.Parse(interim.Body).Result, "task") // a quick task has ended already
	o.learnStatus(state)
	o.first.Journal.Note(call.Note{Interim: wire.Trim(interim.Body), Effect: o.effectByStatus(state)})
	r := o.rounds
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.open == nil {
		r.open = map[roundKey][]*openCall{}
	}
	o.key = key
	r.open[key] = append(r.open[key], o)
}

// take removes a call from the open ones. The caller that gets true must complete
// it.
func (r *Rounds) take(o *openCall) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.takeLocked(o)
}

func (r *Rounds) takeLocked(o *openCall) bool {
	at := slices.Index(r.open[o.key], o)
	if at < 0 {
		return false
	}
	if r.open[o.key] = slices.Delete(r.open[o.key], at, at+1); len(r.open[o.key]) == 0 {
		delete(r.open, o.key)
	}
	return true
}

func (r *Rounds) idle() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.open)+len(r.ended) == 0
}

// A Round is a request that continues an open call.
type Round struct {
	*openCall
	isPoll bool
}

// Continued returns the round if a request continues an open call, and otherwise
// nil.
func (r *Rounds) Continued(c *call.Call, m wire.Message) *Round {
	if r.idle() || !m.IsRequest() {
		return nil
	}
	if isTaskRequest(c.Method) {
		// A poll leaves the call listed, since another may overtake it.
		if o := r.task(taskKey(c.Header, m.Params)); o != nil {
			return &Round{o, true}
		}
		return nil
	}
	state := rawjson.Field(m.Params, "requestState")
	if state == nil && rawjson.Field(m.Params, "inputResponses") == nil {
		return nil
	}

	r.mu.Lock()
	var best *openCall
	for _, o := range r.open[retryKey(c, state)] {
		// Calls to one tool may share a state, or have none; then the arguments decide.
		if best == nil || !sameArguments(best, c) && sameArguments(o, c) {
			best = o
		}
	}
	r.mu.Unlock()
	if best == nil || !r.take(best) {
		return nil
	}
	return &Round{best, false}
}

func sameArguments(o *openCall, c *call.Call) bool {
	return bytes.Equal(rawjson.Field(wire.Parse(o.origin.Body).Params, "arguments"), c.Arguments)
}

// Resume sends the round's request, and returns what the agent is to see. A poll
// goes to polls, since it can have faults of its own.
func (r *Round) Resume(x *Exchange, c *call.Call, polls call.Stage) call.Reply {
	r.origin.mu.Lock()
	withheld := r.origin.withheld
	r.origin.mu.Unlock()
	if withheld {
		x.Withhold()
	}
	if r.isPoll {
		return r.poll(x, c, polls)
	}

	defer context.AfterFunc(x.ctx, func() { r.origin.GiveUp(context.Canceled) })()
	reply := r.next.RoundTrip(x.ctx, r.asFirstSent(c))
	if key, unfinished := interimKey(c, reply); unfinished {
		r.wait(key, reply)
		if r.origin.ctx.Err() != nil && r.rounds.take(r.openCall) {
			r.final <- r.interim
		}
		return reply
	}
	if reply.Effect == call.NotRun {
		reply.Effect = call.Unknown // the first round did reach the server
	}
	x.Yield()
	x.RecordIn(r.first.Journal)
	return r.complete(c.ID, reply)
}

// asFirstSent gives a later round the arguments with which the first reached the server, such as a guard's key.
func (o *openCall) asFirstSent(c *call.Call) *call.Call {
	if !sameArguments(o, c) || bytes.Equal(o.first.Arguments, c.Arguments) {
		return c
	}
	edited := *c
	edited.Body, edited.Arguments = wire.WithArguments(c.Body, o.first.Arguments), o.first.Arguments
	return &edited
}

// complete passes the final reply up the chain, and returns what came out at
// the top, under the id of the request that it now answers.
func (o *openCall) complete(id []byte, final call.Reply) call.Reply {
	shown := make(chan call.Reply, 1)
	o.origin.mu.Lock()
	o.origin.finalReply = shown
	o.origin.mu.Unlock()
	final.Body = wire.WithID(final.Body, o.first.ID)
	o.final <- final
	reply := <-shown
	reply.Body = wire.WithID(reply.Body, id)
	return reply
}
