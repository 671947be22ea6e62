package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/testkit"
	"github.com/toolfault/toolfault/internal/testkit/fake"
)

const (
	askForTask  = `"task":{"ttl":60000}`
	relatedTask = `result._meta.io\.modelcontextprotocol/related-task.taskId`
)

func taskState(id, status string, members ...string) string {
	return fmt.Sprintf(`{"taskId":%q,%s}`, id, strings.Join(append([]string{`"status":"` + status + `"`}, members...), ","))
}

// beginTask makes a call that the server answers with the handle of a task.
func beginTask(rig *testkit.Rig, era testkit.Era, task string) {
	id := rig.Client.NewID()
	if era == testkit.Legacy {
		rig.Client.Send(era.ToolCall(id, held, "{}", askForTask))
		rig.Server.AwaitCall(held).Answer(`{"task":` + taskState(task, "working") + `}`)
	} else {
		rig.Client.Send(era.ToolCall(id, held, "{}"))
		rig.Server.AwaitCall(held).Answer(taskState(task, "working", `"resultType":"task"`))
	}
	rig.Client.Reply(id)
}

// askAbout sends a request about a task. The server's answer is a result, or an error if it has a code.
func askAbout(rig *testkit.Rig, era testkit.Era, method, task, answer string) testkit.Received {
	id := rig.Client.NewID()
	rig.Client.Send(era.Request(id, method, `"taskId":"`+task+`"`))
	if request := rig.Server.Await(method); strings.HasPrefix(answer, `{"code"`) {
		request.Reply(`{"jsonrpc":"2.0","id":` + request.ID() + `,"error":` + answer + `}`)
	} else {
		request.Answer(answer)
	}
	return rig.Client.Reply(id)
}

// announce has the server send a task's state on a subscription, and returns it as sent and as received.
func announce(rig *testkit.Rig, era testkit.Era, state string) (sent string, got testkit.Received) {
	id := rig.Client.NewID()
	rig.Server.Hold("subscriptions/listen")
	rig.Client.Send(era.Request(id, "subscriptions/listen", `"notifications":{"taskIds":["t1"]}`))
	listen := rig.Server.Await("subscriptions/listen")
	message := func(id string) string {
		return `{"jsonrpc":"2.0", "method":"notifications/tasks","params":{"_meta":{"io.modelcontextprotocol/subscriptionId":` + id + `},` + state[1:] + `}`
	}
	listen.Send(message(listen.ID()))
	return message(id), rig.Client.Await("notifications/tasks")
}

func TestATasksOutcomeComesByNotification(t *testing.T) {
	done := taskState("t1", "completed", `"statusMessage":"Booked"`, `"result":{"content":[],"structuredContent":`+longRef+`}`)
	testkit.AllRoutes().In(testkit.Stateless).Run(t, func(t *testing.T, route testkit.Route) {
		rig := route.Start(t, "--config", testkit.Config(t, `scenarios:
  - {name: value, fault: `+shortenRef+`, schedule: {calls: [2]}}
  - {name: lost, fault: {kind: timeout_after_commit, as: http, min_ms: 20, max_ms: 20}, schedule: {calls: [3]}}
  - {name: page, fault: wrong_content, schedule: {calls: [4]}}`))

		beginTask(rig, route.Era, "t1")
		sent, got := announce(rig, route.Era, done)
		equal(t, "the notification", got.Raw, sent)
		rig.Expect(call.Committed)

		beginTask(rig, route.Era, "t1")
		_, got = announce(rig, route.Era, done)
		equal(t, "the corrupted outcome", got.Get("params.result.structuredContent")+got.Get("params.statusMessage"), shortRef)
		equal(t, "the same, polled", askAbout(rig, route.Era, "tasks/get", "t1", done).Get("result.result.structuredContent"), shortRef)

		beginTask(rig, route.Era, "t1")
		_, got = announce(rig, route.Era, done)
		equal(t, "the lost outcome", got.Get("params.[status,error.code,result]"), `["failed",-32603]`)

		beginTask(rig, route.Era, "t1")
		failed := taskState("t1", "failed", `"error":{"code":-32000,"message":"sold out"}`)
		equal(t, "the page", askAbout(rig, route.Era, "tasks/get", "t1", failed).Get("result.[status,error,result.content.0.type]"), `["completed","text"]`)
		_, got = announce(rig, route.Era, failed)
		equal(t, "the same, announced", got.Get("params.[status,error,result.content.0.type]"), `["completed","text"]`)

		records := rig.Expect(call.Committed, call.Committed, call.Committed, call.Failed)
		contains(t, "the truth", records[1].Truth.String(), longRef)
		contains(t, "what was shown", records[1].Shown.String(), shortRef)
	})
}

func TestATasksStatusSaysWhatItsResultNoLongerCan(t *testing.T) {
	const purged, soldOut, booked = `{"code":-32602,"message":"Task has expired"}`, `{"code":-32000,"message":"sold out"}`, `{"content":[]}`
	completed, failed := taskState("T", "completed"), taskState("T", "failed")
	histories := []struct {
		want call.Effect
		// steps are pairs of a method and the server's answer.
		steps []string
	}{
		{call.Committed, []string{"tasks/get", completed}},
		{call.Committed, []string{"tasks/get", completed, "tasks/result", purged}},
		{call.Committed, []string{"tasks/list", `{"tasks":[` + completed + `]}`, "tasks/get", purged}},
		{call.Committed, []string{"notifications/tasks/status", completed, "tasks/result", soldOut}},
		{call.Committed, []string{"tasks/result", `{"code":-32603,"message":"store is busy"}`, "tasks/result", booked}},
		{call.Failed, []string{"notifications/tasks/status", failed}},
		{call.Failed, []string{"tasks/get", failed, "tasks/result", purged}},
		{call.Failed, []string{"tasks/result", soldOut}},
		{call.Failed, []string{"tasks/get", completed, "tasks/result", `{"content":[],"isError":true}`}},
		{call.Unknown, []string{"tasks/result", purged}},
		{call.Unknown, []string{"tasks/get", taskState("T", "failed", `"statusMessage":"Request timed out"`)}},
		{call.Unknown, []string{"tasks/cancel", taskState("T", "cancelled"), "tasks/result", soldOut}},
	}
	testkit.AllRoutes().From(fake.Stdio).In(testkit.Legacy).Run(t, func(t *testing.T, route testkit.Route) {
		rig := route.Start(t)
		var want []call.Effect
		for i, h := range histories {
			task := fmt.Sprint("t", i)
			beginTask(rig, route.Era, task)
			for at := 0; at < len(h.steps); at += 2 {
				method, answer := h.steps[at], strings.Replace(h.steps[at+1], `"T"`, `"`+task+`"`, 1)
				if strings.HasPrefix(method, "tasks/") {
					rig.Server.Hold(method)
					contains(t, "the reply", askAbout(rig, route.Era, method, task, answer).Raw, answer)
					continue
				}
				testkit.Eventually(t, "a stream to push on", func() bool {
					return rig.Server.Push(`{"jsonrpc":"2.0","method":"` + method + `","params":` + answer + `}`)
				})
				rig.Client.Await(method)
			}
			want = append(want, h.want)
		}
		rig.Expect(want...)
		rig.Client.Close()
		record := rig.Expect(want...)[1]
		contains(t, "the truth", record.Truth.String(), "completed")
		contains(t, "what was shown", record.Shown.String(), "expired")
	})
}

func TestAFaultedTaskResultNamesItsTaskAndStaysAsItWas(t *testing.T) {
	outcome := func(task, text string) string {
		return `{"content":[{"type":"text","text":"` + text + `"}],"_meta":{"io.modelcontextprotocol/related-task":{"taskId":"` + task + `"}}}`
	}
	testkit.AllRoutes().To(fake.Stdio).In(testkit.Legacy).Run(t, func(t *testing.T, route testkit.Route) {
		rig := route.Start(t, "--config", testkit.Config(t, `scenarios:
  - {name: lost, fault: {kind: timeout_after_commit, min_ms: 0, max_ms: 0}, schedule: {calls: [1]}}
  - {name: page, fault: {kind: wrong_content, body: Back soon}, schedule: {calls: [2]}}
  - {name: old, fault: stale_result, schedule: {calls: [3]}}
  - {name: rpc, fault: {kind: error_after_commit, as: http}, schedule: {calls: [4]}}
  - {name: poll, match: {method: tasks/get}, fault: validation_error}`))
		for i, want := range []string{"Request timed out", "Back soon", "seat t1"} {
			task := fmt.Sprint("t", i)
			beginTask(rig, route.Era, task)
			for range 2 {
				got := askAbout(rig, route.Era, "tasks/result", task, outcome(task, "seat "+task))
				equal(t, "the result", got.Text("result.content.0.text")+" of "+got.Text(relatedTask), want+" of "+task)
			}
		}
		beginTask(rig, route.Era, "t3")
		poll := rig.Client.Do(route.Era.Request(rig.Client.NewID(), "tasks/get", `"taskId":"t3"`))
		equal(t, "a poll with a fault of its own", poll.Get("error.code"), "-32602")
		equal(t, "an HTTP error", askAbout(rig, route.Era, "tasks/result", "t3", outcome("t3", "seat t3")).Get("error.code"), "-32603")
		contains(t, "the next reading", askAbout(rig, route.Era, "tasks/result", "t3", outcome("t3", "seat t3")).Raw, "seat t3")
		rig.Expect(call.Committed, call.Committed, call.Committed, call.Committed, call.NotRun)
	})
}

func TestASecondaryAndARecordingAnswerWithATaskWhereOneWasAskedFor(t *testing.T) {
	t.Parallel()
	route := testkit.Route{Front: fake.Stdio, Upstream: fake.Stdio, Era: testkit.Legacy}
	outcome := func(client *testkit.Client, tool, arguments string) testkit.Received {
		task := client.Do(route.Era.ToolCall(client.NewID(), tool, arguments, askForTask)).Text("result.task.taskId")
		return client.Do(route.Era.Request(client.NewID(), "tasks/result", `"taskId":"`+task+`"`))
	}
	returned(t, outcome(newPair(t, route).start(primaryRefuses()).Client, "get_weather", inLisbon), byBackup)

	// Neither a status nor a purged task is an answer to replay, and a result of unknown effect is.
	rig := route.Start(t)
	const doubtful = `{"status":502,"order":"A-1"}`
	beginTask(rig, route.Era, "t1")
	askAbout(rig, route.Era, "tasks/get", "t1", taskState("t1", "completed"))
	beginTask(rig, route.Era, "t2")
	askAbout(rig, route.Era, "tasks/result", "t2", `{"code":-32602,"message":"Task has expired"}`)
	beginTask(rig, route.Era, "t3")
	askAbout(rig, route.Era, "tasks/result", "t3", `{"content":[],"structuredContent":`+doubtful+`}`)
	rig.Client.Close()
	rig.Expect(call.Committed, call.Unknown, call.Unknown)
	replayed := testkit.Wrap(t, route.Era, "--run-dir", t.TempDir(), "--replay", rig.RunDir).Open()
	equal(t, "the replayed result", outcome(replayed, held, "{}").Get("result.structuredContent"), doubtful)
}

func TestACallThatAsksForATaskGetsOneFromAFaultToo(t *testing.T) {
	testkit.AllRoutes().To(fake.Stdio).In(testkit.Legacy).Run(t, func(t *testing.T, route testkit.Route) {
		rig := route.Start(t, "--config", testkit.Config(t, `scenarios:
  - {name: phantom, fault: {kind: phantom_success, body: Booked}, schedule: {calls: [1, 3]}}
  - {name: crash, fault: {kind: execution_error, message: Broke}, schedule: {calls: [2]}}`))
		do := func(method, task string) testkit.Received {
			return rig.Client.Do(route.Era.Request(rig.Client.NewID(), method, `"taskId":"`+task+`"`))
		}
		for _, want := range []string{"completed Booked", "failed Broke"} {
			handle := rig.Client.Do(route.Era.ToolCall(rig.Client.NewID(), held, "{}", askForTask))
			equal(t, "the handle", handle.Get("result.task.[status,ttl]"), `["working",60000]`)
			task := handle.Text("result.task.taskId")
			outcome := do("tasks/result", task)
			equal(t, "the outcome", do("tasks/get", task).Text("result.status")+" "+outcome.Text("result.content.0.text"), want)
			equal(t, "its task", outcome.Text(relatedTask), task)
			equal(t, "a cancellation", do("tasks/cancel", task).Get("error.code"), "-32602")
		}
		rig.Server.Hold("tasks/list")
		listed := askAbout(rig, route.Era, "tasks/list", "", `{"tasks":[`+taskState("t1", "working")+`]}`)
		equal(t, "the list", listed.Get("result.tasks.#.status"), `["working","completed","failed"]`)
		equal(t, "a plain call", rig.Client.Call(held, "{}").Text("result.content.0.text"), "Booked")
		contains(t, "what was shown", rig.Expect(call.NotRun, call.NotRun, call.NotRun)[0].Shown.String(), "Booked")
		equal(t, "requests to the server", len(rig.Server.Received("tools/call", "tasks/get", "tasks/result", "tasks/cancel")), 0)
	})
}

func TestARetryIsRiskyAfterAPurgedTaskAndNotAfterAFailedOne(t *testing.T) {
	t.Parallel()
	route := testkit.Route{Front: fake.Stdio, Upstream: fake.Stdio, Era: testkit.Legacy}
	for answer, risky := range map[string]bool{`{"code":-32602,"message":"Task not found"}`: true, taskState("t1", "failed"): false} {
		rig := route.Start(t)
		beginTask(rig, route.Era, "t1")
		askAbout(rig, route.Era, "tasks/get", "t1", answer)
		beginTask(rig, route.Era, "t2")
		askAbout(rig, route.Era, "tasks/result", "t2", `{"content":[]}`)
		rig.Client.Close()
		score := testkit.Run(t, testkit.Command(t, "score", "--json", rig.RunDir)).Stdout
		contains(t, "the score", score, `"findings"`)
		equal(t, "whether the retry after "+answer+" is risky", strings.Contains(score, `"risky_retry"`), risky)
	}
}
