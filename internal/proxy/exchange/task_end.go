package exchange

import (
	"bytes"
	"net/http"
	"sync"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// A taskEnd is what the chain made of a task's outcome. An agent can read an outcome
// many times. The first reading completes the call, and the others must agree with it.
type taskEnd struct {
	// waiting closes if a stage begins to wait, and done once the fields below are set.
	waiting, done chan struct{}
	// replacement is the reply that stands for the server's from now on, or nil.
	replacement []byte
	// missed is set if a fault broke the first delivery only, so that the next brings the truth.
	missed bool
	noted  sync.Once
}

// endTask returns the task's end, and whether the caller is the one to complete the
// call. The end is nil if the call has stopped waiting.
func (o *openCall) endTask() (end *taskEnd, first bool) {
	r := o.rounds
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.takeLocked(o) {
		return o.end, false
	}
	if r.ended == nil {
		r.ended = map[roundKey]*openCall{}
	}
	o.end, r.ended[o.key] = &taskEnd{waiting: make(chan struct{}), done: make(chan struct{})}, o
	o.origin.mu.Lock()
	defer o.origin.mu.Unlock()
	o.origin.turns = append(o.origin.turns, o.end.waiting)
	return o.end, true
}

func (o *openCall) forget() {
	o.rounds.mu.Lock()
	defer o.rounds.mu.Unlock()
	if o.rounds.ended[o.key] == o {
		delete(o.rounds.ended, o.key)
	}
}

// readOutcome returns what the agent is to see of an outcome that it asked for.
func (o *openCall) readOutcome(x *Exchange, id []byte, truth call.Reply) (shown call.Reply, changed bool) {
	end, first := o.endTask()
	if end == nil {
		return truth, false
	}
	x.Yield()
	if !first {
		return o.readAgain(id, truth)
	}
	x.RecordIn(o.first.Journal)
	shown = o.complete(id, truth)
	return shown, o.settle(truth, shown)
}

// settle keeps what later readings need, and reports whether the outcome was changed.
func (o *openCall) settle(truth, shown call.Reply) (changed bool) {
	defer close(o.end.done)
	if shown.Ending == call.Answered && shown.Status < http.StatusMultipleChoices && bytes.Equal(shown.Body, truth.Body) {
		o.forget()
		return false
	}
	if isWholeReply(shown) && shown.Status < http.StatusMultipleChoices {
		o.end.replacement = shown.Body
	} else {
		o.end.missed = true
	}
	time.AfterFunc(roundTimeout, o.forget)
	return true
}

func (o *openCall) readAgain(id []byte, truth call.Reply) (shown call.Reply, changed bool) {
	<-o.end.done
	if o.end.missed {
		o.end.noted.Do(func() { o.first.Journal.Note(call.Note{Interim: wire.Trim(truth.Body)}) })
	}
	if o.end.replacement == nil {
		return truth, false
	}
	truth.Body = wire.WithID(o.end.replacement, id)
	return truth, true
}

// Watch returns an outlet that takes notice of the notifications about tasks that
// pass through it to out. The header is the agent's, or nil on stdio.
func (r *Rounds) Watch(out Outlet, header http.Header) Outlet { return &watchedOutlet{out, r, header} }

type watchedOutlet struct {
	Outlet
	rounds *Rounds
	header http.Header
}

func (w *watchedOutlet) Forward(event wire.Event) bool {
	if w.rounds.idle() || !event.IsMessage() {
		return w.Outlet.Forward(event)
	}
	m, _ := wire.ParseValid(event.Data)
	if m.Method != "notifications/tasks" && m.Method != "notifications/tasks/status" {
		return w.Outlet.Forward(event)
	}
	o := w.rounds.task(taskKey(w.header, m.Params))
	if o == nil {
		return w.Outlet.Forward(event)
	}
	outcome := outcomeIn(m.Params, o.first.ID)
	if outcome == nil {
		o.noteState(m.Params, wire.ResultMessage(o.first.ID, m.Params))
		return w.Outlet.Forward(event)
	}
	end, first := o.endTask()
	if end == nil {
		return w.Outlet.Forward(event)
	}
	// The caller reads the server's messages, and so must not sit out a fault's wait.
	delivered := make(chan bool, 1)
	go func() { delivered <- w.announce(o, first, event, Answered(wire.ParseReply(outcome), 0, nil, false)) }()
	select {
	case ok := <-delivered:
		return ok
	case <-end.waiting:
	}
	select {
	case <-end.done:
		return <-delivered
	default:
		return true
	}
}

// announce passes on a notification that holds an outcome, as the chain has left that.
func (w *watchedOutlet) announce(o *openCall, first bool, event wire.Event, truth call.Reply) (delivered bool) {
	var shown call.Reply
	var changed bool
	if first {
		shown = o.complete(o.first.ID, truth)
		shown.Status = 0 // a notification has none, so the error in the body must do
		changed = o.settle(truth, shown)
	} else {
		shown, changed = o.readAgain(o.first.ID, truth)
	}
	switch {
	case !changed:
	case shown.Ending == call.Dropped:
		return w.Answer(shown, wire.Event{})
	case len(shown.Body) == 0:
		return true
	case isWholeReply(shown):
		state := wire.Parse(event.Data).Params
		event = event.WithData(rawjson.Replace(event.Data, state, withOutcome(state, shown.Body)))
	default:
		event = event.WithData(shown.Body)
	}
	if delivered = w.Outlet.Forward(event); first && !delivered {
		o.first.Journal.Note(call.Note{Undelivered: true})
	}
	return delivered
}
