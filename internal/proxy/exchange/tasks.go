package exchange

import (
	"net/http"
	"slices"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/intent"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// Tasks come in two forms. In revision 2025-11-25 a task's state has only a status,
// and tasks/result brings the outcome. In the later extension the state holds the
// outcome, and a notification brings it as well as tasks/get.
const (
	methodTaskGet    = "tasks/get"
	methodTaskResult = "tasks/result"
	methodTaskCancel = "tasks/cancel"
	methodTaskList   = "tasks/list"

	statusWorking   = "working"
	statusCompleted = "completed"
	statusFailed    = "failed"
	statusCancelled = "cancelled"
)

func isTaskRequest(method string) bool {
	return method == methodTaskGet || method == methodTaskResult || method == methodTaskCancel
}

// taskKey reads the task's id from a state, or from the params of a request.
func taskKey(header http.Header, holder []byte) roundKey {
	return roundKey{session: SessionOf(header), task: rawjson.Text(rawjson.Field(holder, "taskId"))}
}

func statusOf(state []byte) string { return rawjson.Text(rawjson.Field(state, "status")) }

// task returns the call that a task belongs to, or nil.
func (r *Rounds) task(key roundKey) *openCall {
	r.mu.Lock()
	defer r.mu.Unlock()
	if open := r.open[key]; len(open) > 0 {
		return open[0]
	}
	return r.ended[key]
}

// poll sends a request about the call's task to next.
func (o *openCall) poll(x *Exchange, c *call.Call, next call.Stage) call.Reply {
	reply := next.RoundTrip(x.ctx, c)
	m, _ := wire.ParseValid(reply.Body)
	if reply.Err != nil || reply.Ending != call.Answered || reply.Status >= http.StatusMultipleChoices || reply.Altered || x.ctx.Err() != nil {
		return reply // this reply says nothing about the task
	}
	switch {
	case c.Method == methodTaskResult && m.IsError() && !o.isOwnError(m, reply.Effect),
		c.Method == methodTaskGet && m.ErrorCode() == wire.InvalidParams:
		o.noteState(nil, reply.Body)
		return reply
	case c.Method == methodTaskResult:
		if o.knownStatus() == statusCancelled && reply.Effect == call.Failed {
			reply.Effect = call.Unknown // the work may have gone on
		}
		shown, _ := o.readOutcome(x, c.ID, reply)
		return shown
	}
	outcome := outcomeIn(m.Result, c.ID)
	if outcome == nil {
		o.noteState(m.Result, reply.Body)
		return reply
	}
	shown, changed := o.readOutcome(x, c.ID, Answered(wire.ParseReply(outcome), reply.Status, reply.Header, false))
	if !changed {
		return reply
	}
	if isWholeReply(shown) && shown.Status < http.StatusMultipleChoices {
		shown.Body = rawjson.Replace(reply.Body, m.Result, withOutcome(m.Result, shown.Body))
	}
	return shown
}

// isOwnError reports whether an error from tasks/result is the call's. It may instead
// be about that request, as when the server has purged the task.
func (o *openCall) isOwnError(m wire.Message, effect call.Effect) bool {
	if status := o.knownStatus(); status != "" {
		return status == statusFailed
	}
	return effect == call.Failed && !slices.Contains([]int{wire.InvalidParams, wire.InvalidRequest, wire.MethodNotFound}, m.ErrorCode())
}

func (o *openCall) knownStatus() string {
	o.rounds.mu.Lock()
	defer o.rounds.mu.Unlock()
	return o.status
}

// noteState records a message that holds no outcome, if it is the first to say that
// the task has ended, or if it has no state and so is an error.
func (o *openCall) noteState(state, message []byte) {
	isNews := o.learnStatus(state)
	o.rounds.mu.Lock()
	ended := o.end != nil
	o.rounds.mu.Unlock()
	if !ended && (isNews || state == nil) {
		o.first.Journal.Note(call.Note{Interim: wire.Trim(message), Effect: o.effectByStatus(state)})
	}
}

// learnStatus keeps a final status, and reports whether it is new.
func (o *openCall) learnStatus(state []byte) bool {
	status := statusOf(state)
	o.rounds.mu.Lock()
	defer o.rounds.mu.Unlock()
	if o.status != "" || status != statusCompleted && status != statusFailed && status != statusCancelled {
		return false
	}
	o.status = status
	return true
}

// effectByStatus returns "" if the status leaves the effect open.
func (o *openCall) effectByStatus(state []byte) call.Effect {
	switch status := statusOf(state); {
	case status == statusCompleted && !o.first.Stateless: // in the extension, a tool's error completes a task too
		return call.Committed
	case status == statusFailed && !intent.LeavesOutcomeOpen(rawjson.Text(rawjson.Field(state, "statusMessage"))):
		return call.Failed
	}
	return ""
}

// NoteListed takes notice of the statuses in a reply to tasks/list.
func (r *Rounds) NoteListed(c *call.Call, reply call.Reply) {
	if c.Method != methodTaskList || reply.Effect != call.Committed || reply.Altered {
		return
	}
	rawjson.Members(rawjson.Field(wire.Parse(reply.Body).Result, "tasks"), func(_ string, state []byte) {
		if o := r.task(taskKey(c.Header, state)); o != nil {
			o.noteState(state, wire.ResultMessage(c.ID, state))
		}
	})
}

// outcomeIn returns the outcome that a state holds, as the reply to a request with
// this id, or nil.
func outcomeIn(state, id []byte) []byte {
	result, failure := rawjson.Field(state, "result"), rawjson.Field(state, "error")
	switch status := statusOf(state); {
	case status == statusCompleted && result != nil:
		return wire.ResultMessage(id, result)
	case status == statusFailed && failure != nil:
		return wire.FailureMessage(id, failure)
	}
	return nil
}

// withOutcome returns the state of the same task, had it ended with this reply.
func withOutcome(state, reply []byte) []byte {
	m, status := wire.Parse(reply), statusCompleted
	if m.Result == nil {
		status = statusFailed
	}
	state = rawjson.WithField(rawjson.WithField(state, "result", m.Result), "error", m.Error)
	// The server's summary would give the real outcome away.
	return rawjson.WithField(rawjson.WithField(state, "status", rawjson.Quote(status)), "statusMessage", nil)
}

func isWholeReply(reply call.Reply) bool {
	m, _ := wire.ParseValid(reply.Body)
	return reply.Ending == call.Answered && (m.Result != nil || m.IsError())
}
