package e2e

import (
	"fmt"
	"testing"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/testkit"
	"github.com/toolfault/toolfault/internal/testkit/fake"
)

func primaryRefuses() setup { return setup{scenarios: []string{"{name: down, fault: network_error}"}} }

func TestProgressAndCancellationPassToAndFromTheSecondary(t *testing.T) {
	failoverRoutes().In(testkit.Stateless).Run(t, func(t *testing.T, route testkit.Route) {
		p := newPair(t, route).start(primaryRefuses())
		p.backup.Hold("tools/call")
		p.Client.Send(withRaw(t, route.Era.ToolCall("1", "get_weather", inLisbon), "params._meta.progressToken", `"p"`))
		request := p.backup.AwaitCall("forecast")
		request.Send(progress(request.Get("params._meta.progressToken")))
		equal(t, "the notification", p.Client.Next().Raw, progress(`"p"`))
		request.Return(byBackup)
		returned(t, p.Client.Reply("1"), byBackup)

		id := p.Client.Begin("get_weather", inLisbon)
		request = p.backup.AwaitCall("forecast")
		p.Client.Cancel(id)
		p.backup.AwaitCancel(request)
	})
}

func TestASecondaryThatDiedOrLostItsSessionIsConnectedAgain(t *testing.T) {
	failoverRoutes().From(fake.Stdio).In(testkit.Stateless).Run(t, func(t *testing.T, route testkit.Route) {
		p := newPair(t, route).start(primaryRefuses())
		p.servedBy(byBackup, "get_weather", inLisbon)
		p.backup.Expire()
		p.backup.Crash()
		p.Client.Call("get_weather", inLisbon) // this may be the call that finds out
		p.servedBy(byBackup, "get_weather", inLisbon)
	})
}

func TestTheSecondaryFinishesACallInWhichItAskedForInput(t *testing.T) {
	failoverRoutes().To(fake.Stdio).In(testkit.Stateless).Run(t, func(t *testing.T, route testkit.Route) {
		p := newPair(t, route)
		p.backup = testkit.NewServer(t, fake.HTTP)
		p.backup.Handle("initialize", func(r *fake.Request) { r.Refuse(-32601, "Method not found") })
		p.backup.Handle("tools/list", func(r *fake.Request) { r.Complete(backupTools) })
		p.start(setup{scenarios: []string{"{name: once, schedule: {calls: [1]}, fault: network_error}"}})
		p.Server = p.backup
		interim(t, p.Rig, route.Era.ToolCall("1", "get_weather", inLisbon), askForInput)
		p.Client.Send(route.Era.ToolCall("2", "get_weather", inLisbon, inputGiven))
		testkit.Eventually(t, "the second round", func() bool {
			return len(p.backup.Received("tools/call"))+len(p.main.Received("tools/call")) == 2
		})
		if stray := p.main.Received("tools/call"); len(stray) > 0 {
			t.Fatalf("the primary was sent %v", stray)
		}
		round := p.backup.Await("tools/call")
		equal(t, "the second round", fmt.Sprint(round.Name(), round.Get("params.arguments"), round.Get("params.requestState")), `forecast{"location":"Lisbon"}"s"`)
		round.Return(byBackup)
		returned(t, p.Client.Reply("2"), byBackup)
		p.Expect(call.Committed)
	})
}
