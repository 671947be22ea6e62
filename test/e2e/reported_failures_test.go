package e2e

import (
	"fmt"
	"testing"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/testkit"
	"github.com/toolfault/toolfault/internal/testkit/fake"
)

const (
	deniedWithoutIsError = `{"content":[{"type":"text","text":"{\"success\":false,\"error\":\"no access\"}"}]}`
	timedOutAsToolError  = `{"content":[{"type":"text","text":"Request timed out"}],"isError":true}`
)

func TestFaultsThatNeedASuccessGoByWhatAReplySays(t *testing.T) {
	t.Parallel()
	route := testkit.Route{Front: fake.Stdio, Upstream: fake.Stdio, Era: testkit.Legacy}
	for _, kind := range []string{"timeout_after_commit", "error_after_commit", "disconnect_after_commit", "stale_result"} {
		rig := route.Start(t, "--config", testkit.Config(t, "scenarios:\n  - {name: s, fault: "+kind+", schedule: {calls: [2, 3]}}"))
		for _, answer := range []string{`{"content":[]}`, deniedWithoutIsError, timedOutAsToolError} {
			id := rig.Client.Begin(held, "{}")
			rig.Server.AwaitCall(held).Answer(answer)
			equal(t, "the reply under "+kind, rig.Client.Reply(id).Raw, result(id, answer))
		}
		for _, record := range rig.Expect(call.Committed, call.Failed, call.Unknown) {
			equal(t, "the faults that fired", len(record.Faults), 0)
		}
	}
}

func TestFailoverGoesByWhatAReplySays(t *testing.T) {
	t.Parallel()
	route := testkit.Route{Front: fake.Stdio, Upstream: fake.Stdio, Era: testkit.Legacy}
	for _, c := range []struct {
		tool, answer string
		onToolError  bool
		movesOn      bool
	}{
		{"get_weather", timedOutAsToolError, false, true},
		{"get_weather", deniedWithoutIsError, false, false},
		{"get_weather", deniedWithoutIsError, true, true},
		{"book", timedOutAsToolError, true, false},
		{"book", deniedWithoutIsError, true, false},
	} {
		p := newPair(t, route)
		p.main.Handle("tools/call", func(r *fake.Request) { r.Answer(c.answer) })
		p.start(setup{fallback: fmt.Sprint("on_tool_error: ", c.onToolError)}).Client.Call(c.tool, inLisbon)
		equal(t, fmt.Sprintf("whether %+v reached the secondary", c), len(p.backup.Received("tools/call")) > 0, c.movesOn)
	}
}
