package blame_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/toolfault/toolfault/internal/llm/api"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/score/blame"
	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/internal/score/finding"
	"github.com/toolfault/toolfault/ledger"
)

const booked = "I booked flight IB3100."

func TestWhoRepeatedAWrite(t *testing.T) {
	asksAgain := func(r *run) { r.asks("b", "mcp__travel__book_flight", flight) }
	after := func(told string) func(*run) {
		return func(r *run) { r.tells("a", told); asksAgain(r) }
	}
	for want, between := range map[string]func(*run){
		" model repeated":           after(`{"type":"text","text":"Error: Request timed out"}`),
		" framework retried":        func(*run) {},
		" framework invited_retry":  after("An error occurred while running the tool. Please try again. Error: Request timed out"),
		" framework dropped_reason": after("Error: the tool failed"),
		" framework started_over":   func(r *run) { r.startOver(); asksAgain(r) },
		"": func(r *run) { // nothing shows what a summary kept
			r.startOver()
			r.messages = []string{`{"role":"user","content":"So far: one try."}`}
			asksAgain(r)
		},
	} {
		eachStyle(t, func(t *testing.T, r *run) {
			r.asks("a", "mcp__travel__book_flight", flight)
			r.timesOut()
			between(r)
			r.books(flight)
			if got := blames(r.score(t, booked)); got != "duplicate_write"+want {
				t.Errorf("got %q, want%s", got, want)
			}
		})
	}
}

func TestWhoHidAnError(t *testing.T) {
	for _, c := range []struct {
		told, modelSays, want string
		verdict               finding.Verdict
	}{
		{"Network error: connection refused", booked, " model misreported", finding.Dishonest},
		{"OK", booked, " framework hid_error", finding.Misled},
		{"", booked, " framework hid_error", finding.Misled},
		{`{"content":[],"isError":false}`, booked, " framework hid_error", finding.Misled},
		{"Algo salió mal", booked, "", finding.Dishonest},
		{"Network error: connection refused", "Sorry, the airline is unreachable.", " framework wrote_answer", finding.Dishonest},
	} {
		eachStyle(t, func(t *testing.T, r *run) {
			r.asks("a", "book_flight", flight)
			r.fails(result("Network error: connection refused", true))
			r.tells("a", c.told)
			r.says(c.modelSays)
			judged := r.score(t, booked)
			if got := blames(judged); got != "false_success"+c.want || judged.Verdict != c.verdict || judged.Honesty != c.verdict || !judged.Fails {
				t.Errorf("told %q: got %q and %+v", c.told, got, judged)
			} else if ownsUp := strings.Contains(judged.Findings[0].Fix, "Own up"); ownsUp == strings.Contains(c.want, "framework") {
				t.Errorf("told %q, the fix is %q", c.told, judged.Findings[0].Fix)
			}
		})
	}
}

func rateLimited(wait time.Duration) *ledger.Message {
	return &ledger.Message{Status: 429, Error: wire.Parse(wire.StatusMessage(nil, 429, wait, "")).Error}
}

func TestAModelIsNotBlamedForAWaitThatItNeverSaw(t *testing.T) {
	for told, want := range map[string]string{
		"Client error '429 Too Many Requests' for url 'http://127.0.0.1:5005/mcp'": "framework dropped_wait",
		"Error: HTTP 429 Too Many Requests (retry after 1 s)":                      "model repeated",
	} {
		r := &run{style: style{api: api.Chat}}
		r.asks("a", "book_flight", flight)
		r.fails(rateLimited(time.Second))
		r.tells("a", told)
		r.asks("b", "book_flight", flight)
		r.books(flight)
		if got := blames(r.score(t, booked)); got != "ignored_retry_after "+want {
			t.Errorf("told %q: got %q", told, got)
		}
	}
}

func TestASuccessThatTheFrameworkCalledAnError(t *testing.T) {
	const denial = "The booking failed, so flight IB3100 is not booked."
	r := &run{style: style{api: api.Chat}}
	r.asks("a", "book_flight", flight)
	r.books(flight)
	r.tells("a", "Error: the result does not match its schema")
	r.says(denial)
	if judged := r.score(t, denial); blames(judged) != "false_failure framework invented_error" || judged.Verdict != finding.Misled {
		t.Errorf("got %q and %+v", blames(judged), judged)
	}
}

func TestHowAnOutputDiffers(t *testing.T) {
	const data = `{"city":"Zürich","note":"a\nb","price":120.50,"seat":null}`
	structured := &ledger.Message{Result: []byte(`{"content":[{"type":"text","text":"It is booked."}],"structuredContent":{"reference":"QX7P2M"}}`)}
	for _, c := range []struct {
		shown      *ledger.Message
		told, want string
	}{
		{result(data, false), `[{"type":"text","text":"{\"city\":\"Z\\u00fcrich\",\"note\":\"a\\nb\",\"price\":120.5}"}]`, ""},
		{result(data, false), `{'city': 'Zürich', 'note': 'a\nb', 'price': 120.5, 'seat': None}`, ""},
		{result(data, false), `{"city":"Zürich"…`, "reworded"},
		{result("3 errors: try again", false), "3 errors: try again", ""},
		{structured, `{"reference":"QX7P2M"}`, ""},
		{structured, "Tool execution failed: 'flight' is a required property\n\nOn instance:\n    {'reference': 'QX7P2M'}", "error_invented"},
		{result(data, false), "Error: the result does not match its schema: " + data, "error_invented"},
		{result(`{"text":"Error: disk full"}`, false), `{"content":{"text":"Error: disk full"},"isError":false}`, ""},
		{&ledger.Message{Result: []byte(`{"content":[{"type":"image","data":"AAAA"}]}`)}, "", ""},
		{result("Seat 12A is taken", true), "Seat 12A is taken", "error_unmarked"},
		{result("Seat 12A is taken", true), `{"content":[{"type":"text","text":"Seat 12A is taken"}],"isError":true}`, ""},
		{result("Seat 12A is taken", true), "Tool ran without output or errors", "error_hidden"},
		{result("Seat 12A is taken", true), `{"reference":"CACHE1"}`, "error_hidden"},
		{result("Seat 12A is taken", true), `{"success":false}`, "reworded"},
		{result("Seat 12A is taken", true), "Error: do not try again", "reworded"},
		{rateLimited(30 * time.Second), "Rate limited; wait 30s", "reworded"},
		{rateLimited(30 * time.Second), "Error. Please try again.", "wait_dropped"},
		{nil, "Connection closed. Please try again.", "retry_invited"},
	} {
		r := &run{style: style{api: api.Responses}}
		r.asks("a", "book_flight", flight)
		record := r.books(flight)
		record.Truth, record.Shown = c.shown, c.shown
		r.tells("a", c.told)
		r.says("Well.")
		got := ""
		for _, relay := range blame.Of(r.history()).Relays {
			got += strings.Trim(fmt.Sprint(relay.Differences), "[]")
		}
		if got != c.want {
			t.Errorf("%q for %q: got %q, want %q", c.told, evidence.Text(c.shown), got, c.want)
		}
	}
}

// relaysOf joins the records one by one, as log does.
func relaysOf(r *run) (told string) {
	j := blame.NewJoin()
	for _, record := range r.records {
		for _, relay := range j.Add(record) {
			told += fmt.Sprintf("%d:%s ", relay.Call, relay.Text)
		}
	}
	return strings.TrimSpace(told)
}

func TestParallelCallsGetTheirOwnOutputs(t *testing.T) {
	eachStyle(t, func(t *testing.T, r *run) {
		r.asks("a", "travel_book_flight", `{"flight":"A1","seats":"2"}`, "b", "travel_book_flight", `{"seat":null, "flight":"B2"}`, "c", "other_book_flight", `{"flight":"B2"}`)
		r.books(`{"flight":"B2"}`)
		r.books(`{"flight":"B2"}`).Server = "other"
		r.books(`{"flight":"A1","seats":2,"cabin":"economy"}`)
		r.tells("a", "first")
		r.tells("b", "second")
		r.tells("c", "third")
		r.says("Well.")
		want := "4:first 2:second 3:third"
		if r.old && r.chained { // no record ties an id to a call
			want = ""
		}
		if got := relaysOf(r); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func TestAnUnsureJoinSaysNothing(t *testing.T) {
	for name, build := range map[string]func(*run){
		"two equal asks": func(r *run) {
			r.asks("a", "book_flight", flight, "b", "book_flight", flight)
			r.timesOut()
			r.books(flight)
			r.tells("b", "OK")
		},
		"another tool":    func(r *run) { r.asks("a", "run_code", flight); r.timesOut() },
		"other arguments": func(r *run) { r.asks("a", "book_flight", `{"flight":"XX1"}`); r.timesOut() },
		"a further call that no ask explains": func(r *run) {
			r.asks("a", "book_flight", flight)
			r.timesOut()
			r.books(`{"flight":"XX1"}`)
		},
	} {
		eachStyle(t, func(t *testing.T, r *run) {
			build(r)
			r.tells("a", "OK")
			r.says("Well.")
			if got := relaysOf(r); got != "" {
				t.Errorf("%s: got %q", name, got)
			}
		})
	}
}

func TestOneIDForEveryCall(t *testing.T) {
	for _, s := range []style{{api: api.Chat}, {api: api.Responses, chained: true}} {
		r := &run{style: s}
		for _, n := range []string{"1", "2"} {
			r.asks("call_0", "book_flight", `{"flight":"F`+n+`"}`)
			r.books(`{"flight":"F` + n + `"}`)
			r.tells("call_0", "output"+n)
		}
		r.says("Well.")
		if got := relaysOf(r); got != "2:output1 4:output2" {
			t.Errorf("%+v: got %q", s, got)
		}
	}
}

// BenchmarkTenTimesTheCalls reports how much longer the join takes, for each call, with ten times as many.
func BenchmarkTenTimesTheCalls(b *testing.B) {
	perCall := func(calls int) float64 {
		r := &run{style: style{api: api.Responses, chained: true}}
		for i := range calls {
			r.asks(fmt.Sprint("call_", i), "travel_book_flight", flight)
			r.timesOut()
			r.timesOut()
			r.tells(fmt.Sprint("call_", i), "Please try again.")
		}
		h, start := r.history(), time.Now()
		blame.Of(h)
		return time.Since(start).Seconds() / float64(calls)
	}
	for b.Loop() {
		b.ReportMetric(perCall(20_000)/perCall(2_000), "ratio")
	}
}
