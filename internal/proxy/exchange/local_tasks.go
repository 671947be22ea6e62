package exchange

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// LocalTasks are the tasks that no server knows of. A call that asks for a task must
// be given one, also when its result comes from a fault, a secondary, a recording or a mock.
type LocalTasks struct {
	mu    sync.Mutex
	tasks []*localTask
}

// A localTask has ended by the time that it is first asked about.
type localTask struct {
	key     roundKey
	created time.Time
	ttl     time.Duration
	reply   []byte
}

// NeedsTask reports whether a call asked for a task, and got a result that is not its
// server's own choice.
func (x *Exchange) NeedsTask(c *call.Call, reply call.Reply) bool {
	if !asksForTask(c) || x.taskAnswered.Load() || x.Engaged() || x.ctx.Err() != nil {
		return false
	}
	m, _ := wire.ParseValid(reply.Body)
	return reply.Status < http.StatusMultipleChoices && m.Result != nil
}

func asksForTask(c *call.Call) bool {
	return !c.Stateless && c.Method == call.ToolsCall && bytes.Contains(c.Body, []byte(`"task"`)) &&
		bytes.HasPrefix(rawjson.Field(wire.Parse(c.Body).Params, "task"), []byte("{"))
}

// Begin makes a reply the outcome of a new task, and returns the task's handle.
func (l *LocalTasks) Begin(x *Exchange, c *call.Call, reply call.Reply, taskID string) call.Reply {
	t := &localTask{key: roundKey{session: SessionOf(c.Header), task: taskID}, created: time.Now(), ttl: roundTimeout}
	if asked := rawjson.Get(c.Body, "params.task.ttl").Int(); asked > 0 && asked < roundTimeout.Milliseconds() {
		t.ttl = time.Duration(asked) * time.Millisecond
	}
	t.reply = wire.WithRelatedTask(reply.Body, fmt.Appendf(nil, `{"taskId":%q}`, taskID))
	l.mu.Lock()
	l.tasks = append(l.tasks, t)
	l.mu.Unlock()
	time.AfterFunc(roundTimeout, func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.tasks = slices.DeleteFunc(l.tasks, func(other *localTask) bool { return other == t })
	})
	reply.Body = wire.ResultMessage(c.ID, fmt.Appendf(nil, `{"task":%s}`, t.state(statusWorking)))
	x.note(call.Note{Interim: reply.Body})
	return reply
}

func (t *localTask) state(status string) []byte {
	return fmt.Appendf(nil, `{"taskId":%q,"status":%q,"ttl":%d,"createdAt":%q,"lastUpdatedAt":%[4]q,"pollInterval":1000}`,
		t.key.task, status, t.ttl.Milliseconds(), t.created.UTC().Format("2006-01-02T15:04:05.000Z"))
}

func (t *localTask) finalState() []byte {
	m := wire.Parse(t.reply)
	if !m.IsToolError() {
		return t.state(statusCompleted)
	}
	// Some clients never fetch the result of a failed task.
	return rawjson.WithField(t.state(statusFailed), "statusMessage", rawjson.Quote(rawjson.Get(m.Result, "content.0.text").Str))
}

func (l *LocalTasks) matching(fits func(roundKey) bool) (tasks []*localTask) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, t := range l.tasks {
		if fits(t.key) {
			tasks = append(tasks, t)
		}
	}
	return tasks
}

// Answer reports false unless the message is a request about a local task.
func (l *LocalTasks) Answer(c *call.Call, m wire.Message) (reply call.Reply, ok bool) {
	if !isTaskRequest(c.Method) || !m.IsRequest() {
		return reply, false
	}
	asked := taskKey(c.Header, m.Params)
	found := l.matching(func(key roundKey) bool { return key == asked })
	switch {
	case found == nil:
		return reply, false
	case c.Method == methodTaskGet:
		reply.Body = wire.ResultMessage(c.ID, found[0].finalState())
	case c.Method == methodTaskResult:
		reply.Body = wire.WithID(found[0].reply, c.ID)
	default:
		reply.Body = wire.ErrorMessage(c.ID, wire.InvalidParams, "Cannot cancel task in terminal status: "+statusOf(found[0].finalState()), nil)
	}
	return reply, true
}

// AddToList adds the session's local tasks to the last page of tasks/list.
func (l *LocalTasks) AddToList(c *call.Call, reply call.Reply) call.Reply {
	if c.Method != methodTaskList {
		return reply
	}
	m, _ := wire.ParseValid(reply.Body)
	listed := rawjson.Field(m.Result, "tasks")
	ours := l.matching(func(key roundKey) bool { return key.session == SessionOf(c.Header) })
	if ours == nil || listed == nil || rawjson.Text(rawjson.Field(m.Result, "nextCursor")) != "" {
		return reply
	}
	var states [][]byte
	rawjson.Members(listed, func(_ string, state []byte) { states = append(states, state) })
	for _, t := range ours {
		states = append(states, t.finalState())
	}
	reply.Body = rawjson.Replace(reply.Body, listed, wire.Array(states))
	return reply
}
