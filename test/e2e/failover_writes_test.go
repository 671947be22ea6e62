package e2e

import (
	"testing"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/testkit"
	"github.com/toolfault/toolfault/internal/testkit/fake"
)

// loseThenRefuse loses the reply to the first booking, and stops all later ones.
func loseThenRefuse() []string {
	return []string{
		"{name: lost, match: {tool_name: book}, schedule: {calls: [1]}, fault: timeout_after_commit}",
		"{name: refused, match: {tool_name: book}, fault: network_error}",
	}
}

func booking(flight, key string) string {
	return `{"flight":"` + flight + `","idempotency_key":"` + key + `"}`
}

func TestNeitherALostWriteNorItsRetryReachesTheSecondary(t *testing.T) {
	failoverRoutes().Run(t, func(t *testing.T, route testkit.Route) {
		s := setup{scenarios: loseThenRefuse()}
		p := newPair(t, route).start(s)
		p.fails("book", booking("IB3100", "first"))
		p.fails("book", booking("IB3100", "first"))
		p.fails("book", booking("IB3100", "second"))
		p.fails("book", `{ "idempotency_key": "third", "flight": "IB3100" }`)

		p.start(s) // another process in the same run
		p.fails("book", booking("IB3100", "fourth"))
		p.servedBy(byBackup, "book", booking("TP1017", "fifth"))
		equal(t, "the primary's calls", len(p.main.Received("tools/call")), 1)
		p.expectTrails("main:committed", "", "", "", "", stoppedThenServed)
	})
}

func TestALostWriteStaysOffASecondaryThatHasTakenAnother(t *testing.T) {
	twoRoutes().Run(t, func(t *testing.T, route testkit.Route) {
		p := newPair(t, route).start(setup{scenarios: loseThenRefuse()})
		p.fails("book", booking("IB3100", "first"))
		p.servedBy(byBackup, "book", booking("TP1017", "second"))
		p.fails("book", booking("IB3100", "third"))
	})
}

func TestAWriteThatThePrimaryDiedOnStaysOffTheSecondary(t *testing.T) {
	failoverRoutes().Run(t, func(t *testing.T, route testkit.Route) {
		p := newPair(t, route).start(setup{})
		internalError(t, p.fails("book", asking("crash")))
		if route.Front == fake.Stdio {
			p.Client.Close()
		}
		p.start(setup{main: down(t, route.Upstream)})
		internalError(t, p.fails("book", asking("crash")))
		p.servedBy(byBackup, "get_weather", inLisbon)
		p.expectTrails("main:unknown", "main:not_run", unreachedThenServed)
	})
}

func TestAWriteThatNeverRanFailsOverAndItsReadBackFollows(t *testing.T) {
	failoverRoutes().Run(t, func(t *testing.T, route testkit.Route) {
		s := setup{scenarios: []string{"{name: once, match: {tool_name: book}, schedule: {calls: [1]}, fault: network_error}"}}
		p := newPair(t, route).start(s)
		p.servedBy(byMain, "list_bookings", "{}")
		p.servedBy(byBackup, "book", booking("IB3100", "first"))
		equal(t, "the secondary's arguments", p.backup.AwaitCall("book").Get("params.arguments"), booking("IB3100", "first"))
		p.servedBy(byBackup, "list_bookings", "{}")
		p.servedBy(byMain, "get_map", "{}") // only the primary has it

		p.start(s) // another process in the same run
		p.servedBy(byBackup, "list_bookings", "{}")
		equal(t, "the primary's calls", len(p.main.Received("tools/call")), 2)
		records := p.expectTrails("main:committed", stoppedThenServed, "backup:committed", "main:committed", "backup:committed")
		equal(t, "whether the booking is a write", records[1].Write, true)
	})
}

func TestWritesAlwaysResendsAWriteThatMayHaveLanded(t *testing.T) {
	twoRoutes().Run(t, func(t *testing.T, route testkit.Route) {
		p := newPair(t, route).start(setup{fallback: "writes: always", scenarios: loseThenRefuse()})
		p.servedBy(byBackup, "book", booking("IB3100", "first"))
		record := p.expectTrails("main:committed backup:committed")[0]
		equal(t, "the effect", record.Effect, call.Committed)
		contains(t, "what was shown", record.Shown.String(), byBackup)
	})
}

func TestAReadingNameAloneNeverPermitsAResend(t *testing.T) {
	twoRoutes().Run(t, func(t *testing.T, route testkit.Route) {
		const tool = "get_or_create_customer"
		p := newPair(t, route)
		s := setup{scenarios: onAsking("timeout_after_commit", "network_error")}
		p.start(s)
		p.fails(tool, asking("timeout_after_commit"))
		p.fails(tool, asking("internal-error"))
		p.servedBy(byBackup, "list_bookings", asking("timeout_after_commit"))
		p.servedBy(byBackup, tool, asking("network_error"))
		p.expectTrails("main:committed", "main:unknown", "main:committed backup:committed", stoppedThenServed)

		p = newPair(t, route)
		s.main = testkit.Entry(p.main.Args()) + ", tools: {" + tool + ": {write: false}}"
		p.start(s).servedBy(byBackup, tool, asking("internal-error"))
	})
}

func TestAWriteThatMetAGatewayErrorStaysOffTheSecondary(t *testing.T) {
	failoverRoutes().To(fake.HTTP).In(testkit.Legacy).Run(t, func(t *testing.T, route testkit.Route) {
		p := newPair(t, route).start(setup{})
		p.fails("book", asking("503"))
		p.expectTrails("main:unknown")
	})
}

func TestAWriteThatWaitsForTheSecondaryIsDroppedOnceItsRetryHasLanded(t *testing.T) {
	twoRoutes().Run(t, func(t *testing.T, route testkit.Route) {
		p := newPair(t, route)
		p.backup.Hold("tools/list")
		p.start(setup{scenarios: []string{"{name: once, match: {tool_name: book}, schedule: {calls: [1]}, fault: network_error}"}})
		first := p.Client.Begin("book", `{"flight":"IB3100","ts":1767225600123}`)
		handshake := p.backup.Await("tools/list")
		p.servedBy(byMain, "book", `{"flight":"IB3100","ts":1767225601456}`)
		handshake.Complete(backupTools)
		equal(t, "whether the first try failed", p.Client.Reply(first).Get("result.isError"), "true")
		equal(t, "the secondary's calls", len(p.backup.Received("tools/call")), 0)
		p.expectTrails("", "main:committed")
	})
}
