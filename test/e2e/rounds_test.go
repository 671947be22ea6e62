package e2e

import (
	"strings"
	"testing"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/testkit"
	"github.com/toolfault/toolfault/internal/testkit/fake"
)

// firstCallOnly would miss the final reply if a later round counted as a new call.
const firstCallOnly = "scenarios:\n  - {name: first, fault: " + shortenRef + ", schedule: {mode: calls, calls: [1]}}"

// interim sends a request, has the server answer it without finishing the call,
// and checks that the answer arrives untouched.
func interim(t *testing.T, rig *testkit.Rig, request, answer string) {
	t.Helper()
	sent := fake.Message{Raw: request}
	rig.Client.Send(request)
	rig.Server.Await(sent.Method()).Answer(answer)
	equal(t, "the interim reply", rig.Client.Reply(sent.ID()).Raw, result(sent.ID(), answer))
	rig.Expect(call.Unknown)
}

func expectOneCorruptedRecord(t *testing.T, rig *testkit.Rig) {
	t.Helper()
	record := rig.Expect(call.Committed)[0]
	equal(t, "the number of faults", len(record.Faults), 1)
	contains(t, "the truth", record.Truth.String(), longRef)
	contains(t, "what was shown", record.Shown.String(), shortRef)
}

func TestRoundsOfInputMakeOneRecord(t *testing.T) {
	testkit.AllRoutes().In(testkit.Stateless).Run(t, func(t *testing.T, route testkit.Route) {
		const (
			ask    = `{"resultType":"input_required","inputRequests":{"ok":{"method":"elicitation/create","params":{"message":"Sure?"}}}`
			answer = `"inputResponses":{"ok":{"action":"accept"}}`
		)
		rig := route.Start(t, "--config", testkit.Config(t, firstCallOnly))
		interim(t, rig, route.Era.ToolCall("1", held, `{"n":1}`), ask+`}`)
		interim(t, rig, route.Era.ToolCall("2", held, `{"n":1}`, answer), ask+`,"requestState":"second"}`)
		rig.Client.Send(route.Era.ToolCall("3", held, `{"n":1}`, answer, `"requestState":"second"`))
		rig.Server.AwaitCall(held).Return(longRef)
		reply := rig.Client.Reply("3")
		equal(t, "the id", reply.ID(), "3")
		returned(t, reply, shortRef)
		expectOneCorruptedRecord(t, rig)
	})
}

func TestATaskAndItsResultMakeOneRecord(t *testing.T) {
	testkit.AllRoutes().In(testkit.Legacy).Run(t, func(t *testing.T, route testkit.Route) {
		rig := route.Start(t, "--config", testkit.Config(t, firstCallOnly))
		interim(t, rig, route.Era.ToolCall("1", held, "{}", `"task":{"ttl":60000}`), `{"task":{"taskId":"t1","status":"working"}}`)
		interim(t, rig, route.Era.Request("2", "tasks/get", `"taskId":"t1"`), `{"taskId":"t1","status":"working"}`)
		rig.Client.Send(route.Era.Request("3", "tasks/result", `"taskId":"t1"`))
		rig.Server.Await("tasks/result").Return(longRef)
		returned(t, rig.Client.Reply("3"), shortRef)
		expectOneCorruptedRecord(t, rig)
	})
}

func TestAStatelessTaskAndItsPollsMakeOneRecord(t *testing.T) {
	testkit.AllRoutes().In(testkit.Stateless).Run(t, func(t *testing.T, route testkit.Route) {
		rig := route.Start(t, "--config", testkit.Config(t, firstCallOnly))
		interim(t, rig, route.Era.ToolCall("1", held, "{}"), `{"resultType":"task","taskId":"t1","status":"working"}`)
		interim(t, rig, route.Era.Request("2", "tasks/get", `"taskId":"t1"`), `{"resultType":"complete","taskId":"t1","status":"working"}`)
		rig.Client.Send(route.Era.Request("3", "tasks/get", `"taskId":"t1"`))
		const done = `{"resultType":"complete","taskId":"t1","status":"completed","result":{"content":[],"structuredContent":` + longRef + `}}`
		rig.Server.Await("tasks/get").Answer(done)
		equal(t, "the last poll", rig.Client.Reply("3").Raw, result("3", strings.Replace(done, longRef, shortRef, 1)))
		expectOneCorruptedRecord(t, rig)
	})
}
