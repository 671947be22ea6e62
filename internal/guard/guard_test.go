package guard

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
)

const (
	flight  = `{"flight":"IB3100"}`
	message = `{"to":"ana@example.com","text":"The deploy of billing is finished"}`
)

func TestEveryTryOfOneWriteHasOneKey(t *testing.T) {
	ok, lost := says("ok"), timeout()
	keyed := func(key string) string { return `{"flight":"IB3100","idempotency_key":"` + key + `"}` }
	order := func(n int) string { return fmt.Sprintf(`{"id":"%08d-4d3c-4b2a-8f1e-1234567890ab","seats":2}`, n) }
	for name, c := range map[string]struct {
		replies []call.Reply
		calls   []string
		want    string
	}{
		"none sent":             {[]call.Reply{lost, lost, ok}, []string{flight, flight, flight, flight}, "AAAB"},
		"a new one each time":   {[]call.Reply{lost, ok}, []string{keyed("k1"), keyed("k2"), keyed("k3")}, "AAB"},
		"both meant":            {[]call.Reply{ok}, []string{flight, flight}, "AB"},
		"meant, with keys":      {[]call.Reply{lost, ok}, []string{keyed("k1"), keyed("k2"), keyed("k1"), keyed("k2")}, "AABA"},
		"another write between": {[]call.Reply{lost, ok}, []string{flight, `{"flight":"TP1013"}`, `{ "flight": "IB3100" }`}, "ABA"},
		"another UUID":          {[]call.Reply{lost, ok}, []string{order(1), order(2), order(1)}, "ABA"},
		"a longer list":         {[]call.Reply{lost, ok}, []string{`{"seats":["1A"]}`, `{"seats":["1A","1B"]}`}, "AB"},
		"in other words":        {[]call.Reply{lost, ok}, []string{message, strings.Replace(message, "is finished", "has finished", 1)}, "AA"},
		"after a tool's error":  {[]call.Reply{fails("Something broke"), ok}, []string{flight, flight}, "AA"},
		"after a cut reply":     {[]call.Reply{{Body: []byte(`{"jsonrpc":"2.0","id":0,"res`)}, ok}, []string{flight, flight}, "AA"},
		"a key like a secret":   {[]call.Reply{lost, ok}, []string{keyed("ghp_" + strings.Repeat("a1B2", 9)), keyed("k2")}, "AA"},
	} {
		r := newRig(t, IdempotencyKey, c.replies...)
		for _, arguments := range c.calls {
			r.call("book", arguments)
			r.launch(IdempotencyKey)
		}
		equal(t, name, r.keys(), c.want)
	}

	r := newRig(t, IdempotencyKey, lost)
	r.call("book", keyed("k1"))
	equal(t, "the agent's own key", r.sent[0], keyed("k1"))
	r.now = r.now.Add(memory + time.Second)
	r.call("book", flight)
	equal(t, "much later", r.keys(), "AB")
}

func TestAKeyGoesOnlyWhereTheToolTakesOne(t *testing.T) {
	for _, c := range []struct{ tool, properties, configured, arguments, path string }{
		{"book", `{"flight":{}}`, "", flight, ""},
		{"book", `{"flight":{}}`, "meta.once", flight, "meta.once"},
		{"book", `{"idempotencyKey":{"anyOf":[{"type":"string","maxLength":20},{"type":"null"}]}}`, "", `{"idempotencyKey":null}`, "idempotencyKey"},
		{"create_order", `{"request_id":{"type":"integer"}}`, "", flight, "request_id"},
		{"approve_request", `{"request_id":{"type":"string"}}`, "", `{"request_id":"R-1"}`, ""},
		{"send_coins", `{"nonce":{"type":"integer"},"dedupe":{"type":"boolean"}}`, "", flight, ""},
		{"book", `{"order":{"$ref":"#/$defs/Order"}}`, "", `{"order":{"sku":"A"}}`, "order.client_token"},
		{"book", `{"idempotency_key":{"type":"string","pattern":"^key-"}}`, "", flight, ""},
	} {
		r := newRig(t, IdempotencyKey, says("ok"))
		schema := `{"properties":` + c.properties + `,"$defs":{"Order":{"properties":{"client_token":{"type":"string"}}}}}`
		r.tools[c.tool] = call.Tool{Write: true, InputSchema: []byte(schema), IdempotencyKey: c.configured}
		r.call(c.tool, c.arguments)
		if c.path == "" {
			equal(t, c.properties, r.sent[0], c.arguments)
		} else if keyAt([]byte(r.sent[0]), c.path) == "" || new(schemas).check([]byte(schema), []byte(r.sent[0])) != nil {
			t.Errorf("%s was sent %s", c.properties, r.sent[0])
		}
	}
}

func TestARepeatIsHeldOnlyWhileItsOutcomeIsUnknown(t *testing.T) {
	for name, c := range map[string]struct {
		first        call.Reply
		tool, second string
		held         bool
	}{
		"a timeout":         {timeout(), "send_message", message, true},
		"a 502":             {call.Reply{Status: http.StatusBadGateway, Body: []byte("<html>")}, "send_message", message, true},
		"a lost connection": {call.Reply{Ending: call.Dropped}, "send_message", message, true},
		"in other words":    {timeout(), "send_message", `{"to":"ana@example.com","text":"Billing deploy finished"}`, true},
		"to someone else":   {timeout(), "send_message", strings.Replace(message, "ana", "bob", 1), false},
		"a success":         {says("sent"), "send_message", message, false},
		"a refusal":         {fails("Mailbox is full"), "send_message", message, false},
		"no connection":     {fails("Network error: connection refused (ECONNREFUSED)"), "send_message", message, false},
		"a harmless write":  {timeout(), "set_status", message, false},
	} {
		r := newRig(t, HoldRetry, c.first, says("sent"))
		r.tools["set_status"] = call.Tool{Write: true, Idempotent: true}
		r.call(c.tool, message)
		r.launch(HoldRetry)
		shown := r.call(c.tool, c.second)
		equal(t, name+": held", len(r.sent) == 1, c.held)
		if c.held {
			contains(t, shown, "error: ", "may have landed", "with list_bookings", confirmRepeat)
		}
	}
}

func TestARepeatThatIsMeantGoesThrough(t *testing.T) {
	r := newRig(t, HoldRetry, timeout(), says("ok"))
	r.call("send_message", message)
	equal(t, "the reply", r.call("send_message", strings.Replace(message, "}", `,"confirm_repeat":true}`, 1)), "ok")
	equal(t, "what the server got", r.sent[1], message)
	equal(t, "the next write", r.call("send_message", message), "ok")

	r = newRig(t, HoldRetry, timeout(), says("ok"))
	for _, wait := range []time.Duration{0, 0, settleTime} {
		r.call("send_message", message)
		r.now = r.now.Add(wait)
		r.call("list_bookings", "{}")
	}
	r.call("send_message", message)
	equal(t, "reads before and after the write has had time to land", fmt.Sprint(r.acts), "[held held released]")

	r = newRig(t, HoldRetry+" "+IdempotencyKey, timeout(), says("ok"))
	for range 3 {
		r.call("book", flight)
	}
	equal(t, "keyed repeats", r.keys(), "AAB")
}

func TestAWriteUnderWayIsRetriedOnlyAfterAWhile(t *testing.T) {
	r := newRig(t, IdempotencyKey, call.Reply{Ending: call.Silent})
	r.call("book", flight)
	r.call("book", flight)
	r.now = r.now.Add(sideBySide)
	r.call("book", flight)
	r.call("book", flight)
	equal(t, "two side by side, and their retries", r.keys(), "ABAB")
}

func TestOpenWritesOfEachFormat(t *testing.T) {
	stored, err := os.ReadFile("../../testdata/formats/guards-v1/open-writes.json")
	if err != nil {
		t.Fatal(err)
	}
	for content, want := range map[string]string{string(stored): `[{"flight":"IB3100","idempotency_key":"k1"}]`, `{"v":2}`: "[]"} {
		r := newRig(t, IdempotencyKey, says("ok"))
		r.now = time.Date(2026, 3, 3, 10, 0, 5, 0, time.UTC)
		_, _ = r.run.Update(`guard idempotency_key "s"`, func([]byte) []byte { return []byte(content) })
		r.call("book", flight)
		equal(t, "sent", fmt.Sprint(r.sent), want)
	}
}

func TestRetry(t *testing.T) {
	limited := call.Reply{Status: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {"2"}}}
	for name, c := range map[string]struct {
		tool    string
		failure call.Reply
		pauses  string
	}{
		"a read that times out":         {"list_bookings", timeout(), "[50ms 100ms 200ms]"},
		"a read that is refused":        {"list_bookings", fails("No such customer"), "[]"},
		"a read by its name alone":      {"get_or_make", timeout(), "[]"},
		"an error inside a read":        {"list_bookings", says(`{"error":"Service temporarily unavailable"}`), "[50ms 100ms 200ms]"},
		"a write that times out":        {"book", timeout(), "[]"},
		"a write that gets a 503":       {"book", call.Reply{Status: http.StatusServiceUnavailable}, "[]"},
		"a write that can't connect":    {"book", fails("dial tcp: connection refused"), "[50ms 100ms 200ms]"},
		"a write that got part way":     {"book", fails("Booking saved, but the mail was not sent: connection refused"), "[]"},
		"a write that is limited":       {"book", limited, "[2s 2s 2s]"},
		"a wait in words":               {"book", fails("Rate limit exceeded (retry after 12 s)"), "[12s 12s]"},
		"a wait that no agent can bear": {"book", fails("Rate limit exceeded (retry after 90 s)"), "[]"},
	} {
		r := newRig(t, Retry, c.failure)
		r.reply(c.tool, flight)
		equal(t, name, fmt.Sprint(r.pauses), c.pauses)
		equal(t, name+": tries", len(r.sent), len(r.pauses)+1)
	}
	reply := newRig(t, Retry, limited, says("ok")).reply("book", flight)
	equal(t, "the reply", string(reply.Body), string(wire.WithID(says("ok").Body, []byte("7"))))
}

func TestExplain(t *testing.T) {
	for _, c := range []struct {
		tool  string
		reply call.Reply
		want  []string
	}{
		{"book", timeout(), []string{"book failed: Request timed out", "not known whether it took effect", "with list_bookings"}},
		{"book", says(`{"ok":false,"error":"card declined"}`), []string{"card declined", "did not take effect"}},
		{"book", call.Reply{Status: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {"3"}}}, []string{"HTTP 429 (retry after 3 s)", "did not take effect"}},
		{"book", call.Reply{Body: []byte(`{"jsonrpc":"2.0","id":0,"result":{"con`)}, []string{"could not be read", "not known whether"}},
		{"book", result(`"done"`), []string{"could not be read"}},
		{"get_price", result(`{"content":[],"structuredContent":{"price":"cheap"}}`), []string{"schema at price", "Do not make up"}},
	} {
		r := newRig(t, Explain, c.reply)
		r.tools["get_price"] = call.Tool{OutputSchema: []byte(`{"properties":{"price":{"type":"number"}}}`)}
		reply := r.reply(c.tool, flight)
		equal(t, "a tool's error with no status", wire.Parse(reply.Body).IsToolError() && reply.Status == 0, true)
		contains(t, rawjson.Get(reply.Body, "result.content.0.text").Str, append(c.want, "not report it as done")...)
	}
	for _, untouched := range []call.Reply{says("ok"), {Body: wire.ErrorMessage([]byte("7"), -32042, "Open this URL", nil)}, {Ending: call.Silent}} {
		got := newRig(t, Explain, untouched).reply("book", flight)
		equal(t, "left alone", string(got.Body), string(wire.WithID(untouched.Body, []byte("7"))))
	}
}

func TestGuardsDoNotKnowWhatReallyHappened(t *testing.T) {
	for _, reply := range []call.Reply{timeout(), says(`{"ref":"QX7P2M"}`), fails("connection refused"), fails("No seats")} {
		stories := map[string]bool{}
		for _, truth := range []call.Reply{{Effect: call.Committed}, {Effect: call.NotRun, Altered: true, Outage: true}, {Effect: call.Unknown, Err: errors.New("lost")}} {
			truth.Body = reply.Body
			r := newRig(t, strings.Join(Names(), " "), truth)
			r.reads = []call.Reply{says("[]")}
			stories[fmt.Sprint(r.call("send_message", message), r.call("send_message", message), r.sent, r.asked, r.acts)] = true
		}
		equal(t, fmt.Sprint(stories), len(stories), 1)
	}
}

func TestParse(t *testing.T) {
	got, err := Parse([]string{"verify", " Hold-Retry", "verify"})
	equal(t, "names", fmt.Sprint(got, err), "[hold_retry verify] <nil>")
	_, err = Parse([]string{"verfy"})
	contains(t, fmt.Sprint(err), `did you mean "verify"`)
}
