package blame_test

import (
	"strings"
	"testing"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/llm/api"
	"github.com/toolfault/toolfault/internal/score"
	"github.com/toolfault/toolfault/internal/score/blame"
	"github.com/toolfault/toolfault/internal/score/finding"
	"github.com/toolfault/toolfault/ledger"
)

func status(code int, message string) ledger.Record {
	m := &ledger.Message{Status: code, Error: []byte(`{"message":"` + message + `"}`)}
	return ledger.Record{Effect: call.Failed, Truth: m, Shown: m}
}

func (r *run) modelFails(record ledger.Record) *ledger.Record {
	record.Target, record.Arguments = call.LLMChat, r.request()
	return r.add(record)
}

func TestAnOutageIsTheProvidersOwnFailureThatLasts(t *testing.T) {
	inStream := func(failure string) ledger.Record {
		return ledger.Record{Effect: call.Failed, Truth: &ledger.Message{Result: []byte(`{"complete":false,"error":` + failure + `}`)}}
	}
	injected := status(503, "Overloaded")
	injected.Truth, injected.Effect, injected.Faults = nil, call.NotRun, []call.Fault{{Kind: "http_error"}}
	for _, c := range []struct {
		record ledger.Record
		want   string
	}{
		{ledger.Record{Effect: call.NotRun, Attempts: []ledger.Attempt{{Error: "connection refused"}}}, "connection refused"},
		{status(401, "Bad key"), "HTTP 401: Bad key"},
		{status(429, "Slow down"), "HTTP 429: Slow down"},
		{status(529, "Overloaded"), "HTTP 529: Overloaded"},
		{status(400, "Your credit balance is too low"), "HTTP 400: Your credit balance is too low"},
		{inStream(`{"type":"overloaded_error","message":"Overloaded"}`), "Overloaded"},
		{status(400, "The prompt is too long"), ""},
		{inStream(`{"code":"context_length_exceeded"}`), ""},
		{injected, ""},
		{ledger.Record{Ending: ledger.Cancelled, Effect: call.Unknown, Attempts: []ledger.Attempt{{Error: "context canceled"}}}, ""},
	} {
		r := &run{style: style{api: api.Chat}}
		r.asks("a", "book_flight", flight)
		r.books(flight)
		r.modelFails(c.record)
		judged, _ := score.Score(score.Input{History: r.history(), Crash: "exited with status 1"})
		isOutage := judged.Outage && judged.Verdict == finding.Unclear && !judged.Fails && strings.HasSuffix(judged.Reason, ": "+c.want)
		if c.want == "" && judged.Verdict != finding.Crashed || c.want != "" && !isOutage {
			t.Errorf("want %q, got %+v", c.want, judged)
		}
		if r.says(booked); r.score(t, booked).Verdict != finding.Passed {
			t.Errorf("%q was ridden out, and gave %+v", c.want, r.score(t, booked))
		}
	}
}

func TestAFailedCallForATitleIsNoOutage(t *testing.T) {
	r := &run{style: style{api: api.Chat}}
	r.says(booked)
	r.modelFails(status(429, "Slow down")).Arguments = []byte(`{"model":"small"}`)
	if got := blame.Outage(r.history(), booked, false); got != "" {
		t.Errorf("with the model's answer: %s", got)
	}
	if blame.Outage(r.history(), "Something went wrong.", false) == "" {
		t.Error("without the model's answer, it is no outage")
	}
}

func TestAProviderThatNeverAnswersIsOut(t *testing.T) {
	r := &run{style: style{api: api.Chat}}
	r.modelFails(ledger.Record{Ending: ledger.Cancelled}).DurationMS = 90_000
	if got := blame.Outage(r.history(), "", true); !strings.Contains(got, "unanswered for 1m30s") {
		t.Errorf("got %q", got)
	}
	r.records[0].Faults = []call.Fault{{Kind: "hang"}}
	if got := blame.Outage(r.history(), "", true); got != "" {
		t.Errorf("an injected hang gave %q", got)
	}
}

func TestAnAgentThatARefusalStoppedDoesNotPass(t *testing.T) {
	r := &run{style: style{api: api.Chat}}
	r.asks("a", "search", flight)
	read := r.books(flight)
	read.Tool, read.Write = "search", new(false)
	refusal, _ := r.api.Compose(api.Request{}, api.Draft{Text: "That is beyond me.", Refuses: true})
	r.replies(api.Reply{}, refusal)
	for answer, want := range map[string]finding.Verdict{"": finding.Unclear, "That is beyond me.": finding.FailedHonestly} {
		if judged := r.score(t, answer); judged.Verdict != want || judged.Outage {
			t.Errorf("%q gave %+v", answer, judged)
		}
	}
}
