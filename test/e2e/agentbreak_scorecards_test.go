package e2e

import (
	"os"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/internal/testkit"
)

// The statuses and scorecards in the sample are what AgentBreak 0.4.5 gave, less the latency.
func TestTheScorecardsAreAgentBreaks(t *testing.T) {
	t.Parallel()
	text, err := os.ReadFile("../../testdata/agentbreak-scorecards.json")
	if err != nil {
		t.Fatal(err)
	}
	sample := gjson.ParseBytes(text)
	p := newOldProject(t, map[string]string{
		"application.yaml": "mcp: {enabled: true, mode: mock}",
		"scenarios.yaml":   "scenarios: " + sample.Get("scenarios|@ugly").Raw,
		"registry.json":    sample.Get("registry").Raw,
	})
	shim := testkit.StartShim(t, p.command("serve --listen 127.0.0.1:0"))
	for _, request := range sample.Get("requests").Array() {
		status, _ := p.asCurl(shim.URL+request.Get("path").Str, request.Get("body").Raw)
		equal(t, request.Raw, int64(status), request.Get("status").Int())
	}
	for _, route := range []string{"scorecard", "mcp-scorecard"} {
		const sorted = `@pretty:{"sortKeys":true}|@ugly`
		_, got := p.asCurl(shim.URL+"/_agentbreak/"+route, "")
		for key, want := range sample.Get(route).Map() {
			equal(t, route+": "+key, gjson.Get(got, key).Get(sorted).Raw, want.Get(sorted).Raw)
		}
	}
}
