//go:build unix

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/internal/testkit"
)

func TestAnOutageOfTheProviderStopsAnExperiment(t *testing.T) {
	t.Parallel()
	mock, _ := url.Parse(strings.TrimSuffix(testkit.Serve(t, "--config", testkit.Config(t, mockedModel)).URL, "/mcp"))
	var requests, lastGood atomic.Int64
	lastGood.Store(3)
	provider := testkit.Listen(t, func(w http.ResponseWriter, r *http.Request) {
		// The agent rides out the first, in its baseline.
		if n := requests.Add(1); n == 1 || n > lastGood.Load() {
			http.Error(w, `{"error":{"message":"You are out of credit."}}`, http.StatusTooManyRequests)
			return
		}
		httputil.NewSingleHostReverseProxy(mock).ServeHTTP(w, r)
	})
	l := newLab(t, fmt.Sprintf("llm: {mode: proxy, upstream_url: %q}\n", provider.URL)+shopServer+addTask+scenarioList(lostWrite, readDown))
	agent := modelAgent(t, "-tool add_item")

	got := l.result(3, "run --trials 1 --", agent...)
	contains(t, "the reason", got.Reason, "with no fault injected: HTTP 429: You are out of credit")
	equal(t, "verdicts", got.verdicts(), "baseline: passed; lost:; down:")
	if requests.Load() > 13 {
		t.Errorf("%d requests are more than two trials make", requests.Load())
	}
	l.exits(3, "gate", got.Dir)
	contains(t, "explore's reason", l.result(3, "explore --", agent...).Reason, "stopped, since the model's provider failed")

	lastGood.Store(1000)
	if resumed := l.exits(0, "run --json --resume "+got.Dir+" --", agent...).Stdout; gjson.Get(resumed, "outage").Exists() {
		t.Errorf("the outage outlives --resume: %s", resumed)
	}
}

func TestEveryViewShowsWhatTheModelWasTold(t *testing.T) {
	t.Parallel()
	const told = "Please try again. <b>"
	l := newLab(t, mockedModel+shopServer+addTask+scenarioList(lostWrite))
	agent := append(modelAgent(t, "-tool add_item -errors-as"), told)
	ran := l.exits(1, "run --trials 1 --run-dir result --", agent...).Stdout
	trial := gjson.Get(textOf(l.dir, "result", "result.json"), "findings.0.dir").Str
	const blame = "the framework told the model to try again"
	for name, text := range map[string]string{
		"run": ran, "score": l.exits(1, "score", trial).Stdout, "markdown": l.exits(0, "report result --format markdown -o -").Stdout,
		"html": l.exits(0, "report result -o -").Stdout,
	} {
		contains(t, name, text, blame)
		if name == "html" {
			contains(t, name, text, "What the model was told <b>to try again")
			equal(t, "unescaped in html", strings.Contains(text, told), false)
		} else {
			contains(t, name, text, told)
		}
	}
	contains(t, "log", l.exits(0, "log", trial).Stdout, "Of call 2, the model was told (to try again, no sign that it may have run): "+told)
	records := l.exits(0, "log --json", trial).Stdout
	equal(t, "log --json", gjson.Get(records, "..1.model_told.text").Str, told)
	l.write("calls.jsonl", records)
	equal(t, "from the records alone", gjson.Get(l.exits(1, "score calls.jsonl --json").Stdout, "findings.0.blame.[party,how]").Raw, `["framework","invited_retry"]`)
}
