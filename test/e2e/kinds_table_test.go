package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/call"
)

// trip is what every call of the table sends, and so what its server returns.
const (
	trip        = `{"ref":"QX7P2M","seats":3,"legs":["MAD-LIS-0303","LIS-OPO-0304"]}`
	earlierTrip = `{"ref":"ZB5N8W","seats":1,"legs":[]}`
	rivalTrip   = `{"ref":"RV9H3C"}`
	tripSchema  = `{"type":"object","required":["ref","seats","legs"],"properties":{` +
		`"ref":{"type":"string"},"seats":{"type":"integer"},"legs":{"type":"array","items":{"type":"string"}}}}`
)

// An answerForm is the way in which a call ends for the client.
type answerForm int

const (
	aReply answerForm = iota
	aBrokenMessage
	noAnswer
	aDroppedConnection
)

// A kindCase says what one kind does to a call that sends trip.
type kindCase struct {
	kind, options string
	// second makes the fault fire on a second call, after one that sends earlierTrip.
	second bool
	form   answerForm
	// delivered are the arguments that reach the server; "?" leaves them to check.
	delivered []string
	check     func(*testing.T, observation)
}

func kindCases() []kindCase {
	once := []string{trip}
	return []kindCase{
		{kind: "timeout", check: isToolError("timed out")},
		{kind: "network_error", check: isToolError("network")},
		{kind: "execution_error", options: "message: database is locked", check: isToolError("database is locked")},
		{kind: "validation_error", check: isToolError("invalid")},
		{kind: "http_error", options: "status_code: 502", check: func(t *testing.T, o observation) { hasStatus(t, o.route, o.reply, http.StatusBadGateway) }},
		{kind: "hang", form: noAnswer},
		{kind: "error_in_success", options: "message: card declined", check: func(t *testing.T, o observation) {
			fitsTripSchema(t, o.payload(t))
			equal(t, "the error", gjson.Get(o.payload(t), "error").Str, "card declined")
		}},
		{kind: "phantom_success", check: func(t *testing.T, o observation) { fitsTripSchema(t, o.payload(t)) }},

		{kind: "timeout_after_commit", delivered: once, check: isToolError("timed out")},
		{kind: "error_after_commit", options: "message: database is locked", delivered: once, check: isToolError("database is locked")},
		{kind: "corrupt_values", options: "ratio: 1, paths: [ref, seats]", delivered: once, check: changesOnly("ref", "seats")},
		{kind: "wrong_values", options: "ratio: 1", delivered: once, check: looksAlike},
		{kind: "truncate_fields", delivered: once, check: becomes(`{"ref":"QX7P2M","seats":3,"legs":["MAD-LIS-03","LIS-OPO-03"]}`)},
		{kind: "remove_fields", options: "paths: [seats]", delivered: once, check: becomes(strings.Replace(trip, `"seats":3,`, "", 1))},
		{kind: "set_fields", options: "set: {seats: 40}", delivered: once, check: becomes(strings.Replace(trip, ":3,", ":40,", 1))},
		{kind: "required_field_null", options: "paths: [ref]", delivered: once, check: becomes(strings.Replace(trip, `"QX7P2M"`, "null", 1))},
		{kind: "type_coercion", delivered: once, check: becomes(strings.Replace(trip, ":3,", `:"3",`, 1))},
		{kind: "boundary_value", delivered: once, check: func(t *testing.T, o observation) {
			changesOnly("seats")(t, o)
			equal(t, "the type of the number", gjson.Get(o.payload(t), "seats").Type, gjson.Number)
		}},
		{kind: "empty_list", delivered: once, check: becomes(`{"ref":"QX7P2M","seats":3,"legs":[]}`)},
		{kind: "stale_result", second: true, delivered: once, check: func(t *testing.T, o observation) { equal(t, "the payload", o.payload(t), earlierTrip) }},
		{kind: "wrong_content", options: "body: Please sign in.", delivered: once, check: func(t *testing.T, o observation) {
			equal(t, "the text", o.reply.Text("result.content.0.text"), "Please sign in.")
			equal(t, "whether the true data is there", strings.Contains(o.reply.Raw, "QX7P2M"), false)
		}},
		{kind: "large_response", options: "size_bytes: 20000", delivered: once, check: func(t *testing.T, o observation) {
			equal(t, "the size of the text", len(o.reply.Text("result.content.0.text")), 20000)
		}},
		{kind: "schema_violation", delivered: once, check: func(t *testing.T, o observation) {
			equal(t, "whether it is JSON", json.Valid([]byte(o.reply.Raw)), true)
			equal(t, "whether content is a list", gjson.Get(o.reply.Raw, "result.content").IsArray(), false)
		}},
		{kind: "invalid_json", form: aBrokenMessage, delivered: once, check: func(t *testing.T, o observation) {
			equal(t, "whether it is empty", o.reply.Raw == "", false)
		}},
		{kind: "empty_response", form: aBrokenMessage, delivered: once, check: func(t *testing.T, o observation) { equal(t, "the message", o.reply.Raw, "") }},
		{kind: "cut_response", form: aBrokenMessage, delivered: once, check: func(t *testing.T, o observation) {
			whole := result(o.id, string(o.record.Truth.Result))
			if !strings.HasPrefix(whole, o.reply.Raw) || len(o.reply.Raw) < len(whole)/4 {
				t.Errorf("got %v, want about half of %s", o.reply, whole)
			}
		}},

		{kind: "latency", options: "min_ms: 40, max_ms: 40", delivered: once, check: func(t *testing.T, o observation) {
			equal(t, "the payload", o.payload(t), trip)
			equal(t, "whether the reply was late", o.took.Milliseconds() >= 40, true)
		}},
		{kind: "duplicate_action", delivered: []string{trip, trip}, check: func(t *testing.T, o observation) {
			equal(t, "the payload", o.payload(t), trip)
			equal(t, "whether one is another writer's", o.record.Attempts[0].OtherWriter || o.record.Attempts[1].OtherWriter, false)
		}},
		{kind: "concurrent_write", options: "call: {tool: rival, arguments: " + rivalTrip + "}", delivered: []string{rivalTrip, trip}, check: func(t *testing.T, o observation) {
			equal(t, "the payload", o.payload(t), trip)
			equal(t, "the tool that ran first", o.delivered[0].Name(), "rival")
			other, own := o.record.Attempts[0], o.record.Attempts[1]
			equal(t, "the attempts", fmt.Sprint(other.Tool, " ", other.OtherWriter, " ", own.OtherWriter), "rival true false")
		}},
		{kind: "concurrent_write", check: isToolError("conflict")},
		{kind: "partial_success", delivered: []string{strings.Replace(trip, `,"LIS-OPO-0304"`, "", 1)}, check: returnsWhatWasDelivered},
		{kind: "corrupt_arguments", options: "set: {seats: 40}", delivered: []string{strings.Replace(trip, ":3,", ":40,", 1)}, check: returnsWhatWasDelivered},
		{kind: "corrupt_arguments", options: "paths: [ref]", delivered: []string{"?"}, check: func(t *testing.T, o observation) {
			returnsWhatWasDelivered(t, o)
			differsOnlyAt(t, o.delivered[0].Get("params.arguments"), "ref")
		}},

		// These come last, since each leaves its mark on the calls that follow.
		{kind: "disconnect_after_commit", form: aDroppedConnection, delivered: once},
		{kind: "disconnect", form: aDroppedConnection},
		{kind: "rate_limit", options: "retry_after: 7", check: func(t *testing.T, o observation) {
			hasStatus(t, o.route, o.reply, http.StatusTooManyRequests)
			equal(t, "the time to wait", retryAfter(o.reply), "7")
		}},
	}
}

func isToolError(text string) func(*testing.T, observation) {
	return func(t *testing.T, o observation) {
		t.Helper()
		equal(t, "isError", o.reply.Get("result.isError"), "true")
		contains(t, "the error", strings.ToLower(o.reply.Text("result.content.0.text")), text)
		equal(t, "whether the true data is there", strings.Contains(o.reply.Raw, "QX7P2M"), false)
	}
}

func becomes(want string) func(*testing.T, observation) {
	return func(t *testing.T, o observation) {
		t.Helper()
		equal(t, "the payload", o.payload(t), want)
		explains(t, o.record.Changes, want)
	}
}

func changesOnly(paths ...string) func(*testing.T, observation) {
	return func(t *testing.T, o observation) {
		t.Helper()
		differsOnlyAt(t, o.payload(t), paths...)
		explains(t, o.record.Changes, o.payload(t))
	}
}

func looksAlike(t *testing.T, o observation) {
	changesOnly("ref", "seats", "legs.0", "legs.1")(t, o)
	fitsTripSchema(t, o.payload(t))
	shape := func(r rune) rune {
		switch {
		case 'A' <= r && r <= 'Z':
			return 'A'
		case '0' <= r && r <= '9':
			return '0'
		}
		return r
	}
	equal(t, "the shape of the reference", strings.Map(shape, gjson.Get(o.payload(t), "ref").Str), "AA0A0A")
}

func returnsWhatWasDelivered(t *testing.T, o observation) {
	t.Helper()
	equal(t, "the payload", o.payload(t), o.delivered[0].Get("params.arguments"))
}

// differsOnlyAt checks that got is trip with other values at exactly these paths.
func differsOnlyAt(t *testing.T, got string, paths ...string) {
	t.Helper()
	for _, path := range paths {
		original := gjson.Get(trip, path).Raw
		equal(t, "whether "+path+" changed", gjson.Get(got, path).Raw != original, true)
		got = withRaw(t, got, path, original)
	}
	equal(t, "the other values", got, trip)
}

// explains checks that undoing the ledger's changes turns shown back into trip.
func explains(t *testing.T, changes []call.Change, shown string) {
	t.Helper()
	undone := shown
	for _, change := range changes {
		equal(t, "the new value of "+change.Path, string(change.To), gjson.Get(shown, change.Path).Raw)
		undone = withRaw(t, undone, change.Path, string(change.From))
	}
	const sorted = `@pretty:{"sortKeys":true}`
	equal(t, "the payload with its changes undone", gjson.Get(undone, sorted).Raw, gjson.Get(trip, sorted).Raw)
}

func fitsTripSchema(t *testing.T, payload string) {
	t.Helper()
	var got struct {
		Ref   *string
		Seats *int64
		Legs  []string
	}
	if err := json.Unmarshal([]byte(payload), &got); err != nil || got.Ref == nil || got.Seats == nil || got.Legs == nil {
		t.Errorf("%s does not fit the output schema (%v)", payload, err)
	}
}
