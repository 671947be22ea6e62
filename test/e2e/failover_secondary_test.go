package e2e

import (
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
		if otherTransport(route) == fake.HTTP {
			p.backup.Expire()
		} else {
			p.backup.Crash()
		}
		p.Client.Call("get_weather", inLisbon) // this may be the call that finds out
		p.servedBy(byBackup, "get_weather", inLisbon)
	})
}

func TestASecondaryThatAsksForInputGivesAClearError(t *testing.T) {
	twoRoutes().In(testkit.Legacy).Run(t, func(t *testing.T, route testkit.Route) {
		p := newPair(t, route).start(primaryRefuses())
		p.backup.Handle("tools/call", func(r *fake.Request) { r.Answer(askForInput) })
		reply := p.Client.Call("get_weather", inLisbon)
		equal(t, "isError", reply.Get("result.isError"), "true")
		contains(t, "the error", reply.Text("result.content.0.text"), "backup", "asked for input")
		p.Expect(call.Unknown)
	})
}
