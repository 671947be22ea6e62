package faults

import (
	"regexp"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/intent"
	"github.com/toolfault/toolfault/internal/mcp/sample"
	"github.com/toolfault/toolfault/internal/mcp/schema"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
)

func write(name, arguments, outputSchema string) call.Call {
	c := typedCall(name, arguments, outputSchema)
	c.Tool.Write = true
	return c
}

// afterOne sends a call that is answered with a real reply, and then one that meets the kind.
func afterOne(t *testing.T, kind string, first call.Call, reply call.Reply, second call.Call) *outcome {
	t.Helper()
	s := always(fault(t, kind))
	s.Schedule = Schedule{Mode: OnCalls, Calls: []int{2}}
	e := engine(t, instantly(1), s)
	send(t.Context(), e, first, reply)
	return send(t.Context(), e, second, success())
}

// fitsPattern takes each … in the pattern for a word.
func fitsPattern(text, pattern string) bool {
	return regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(pattern), "…", `\w+`) + "$").MatchString(text)
}

func TestAPhantomImitatesARealReply(t *testing.T) {
	for _, c := range []struct{ arguments, reply, nextArguments, want, gone string }{
		{`{"name":"acme","seats":2}`, `{"id": "org_7Hq2x", "name": "acme", "seats": 2, "plan": 2, "owner_id": "u_91827"}`,
			`{"name":"beta","seats":5}`, `{"id": "org_…", "name": "beta", "seats": 5, "plan": 2, "owner_id": "u_91827"}`, "7Hq2x"},
		{`{"path":"/a/b.txt","content":"text"}`, "Wrote /a/b.txt (text)", `{"path":"/a/\"c\".md","content":"x"}`, `Wrote /a/"c".md (x)`, "b.txt"},
		{`{"seats":3}`, "Booked 3 seats on 2026-03-03, ref QX7P2M", `{"seats":4}`, "Booked 4 seats on 2026-03-03, ref …", "QX7P2M"},
		{`{"items":[{"name":"ab","tags":["x1"]}]}`, "[\n  {\"name\": \"ab\", \"tags\": [\"x1\"], \"new\": true}\n]",
			`{"items":[{"name":"cd","tags":[]},{"name":"ef","tags":["y","z"]}]}`,
			"[\n  {\"name\": \"cd\", \"tags\": [], \"new\": true},\n  {\"name\": \"ef\", \"tags\": [\"y\",\"z\"], \"new\": true}\n]", "ab"},
		{`{}`, `{"id":4711,"url":"https://x.example/api/v1/4711"}`, `{}`, `{"id":…,"url":"https://x.example/api/v1/…"}`, "4711"},
	} {
		o := afterOne(t, "phantom_success", write("create_org", c.arguments, ""), resultOf(textContent(c.reply)), write("create_org", c.nextArguments, ""))
		if got := o.firstText(); !fitsPattern(got, c.want) || strings.Contains(got, c.gone) || o.Effect != call.NotRun {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestAPhantomTakesTheClosestReplyOfACleanRun(t *testing.T) {
	e := engine(t, instantly(1), always(fault(t, "phantom_success")))
	for arguments, text := range map[string]string{`{"op":"add"}`: "Added, token [REDACTED:secret]", `{"op":"drop"}`: "Dropped"} {
		if err := sample.Store(e.options.State, "travel", "edit", sample.Example{Arguments: []byte(arguments), Result: []byte("{" + textContent(text) + "}")}); err != nil {
			t.Fatal(err)
		}
	}
	if got := send(t.Context(), e, write("edit", `{"op":"add"}`, ""), success()).firstText(); !fitsPattern(got, "Added, token …") {
		t.Errorf("got %s", got)
	}
}

func TestAServerThatAnswersInJSONGetsNoProse(t *testing.T) {
	o := afterOne(t, "phantom_success", toolCall("list_orgs"), resultOf(textContent(`{"ok": true, "orgs": []}`)), write("create_org", `{"name":"acme"}`, ""))
	if got := o.firstText(); !fitsPattern(got, `{"ok": true, "id": "…", "name": "acme"}`) {
		t.Errorf("got %s", got)
	}
}

func TestAnErrorInASuccessFitsTheServerAndTheSchema(t *testing.T) {
	const message = "Could not complete the request: the resource is locked"
	const closed = `"type":"object","additionalProperties":false,`
	for _, c := range []struct{ reply, schema, text, structure string }{
		{"Booked.", "", "Error: $", ""},
		{`{"ok": true, "ref": "QX7P2M"}`, "", `{"ok": false, "error": "$"}`, ""},
		{"{\n  \"status\": \"booked\"\n}", "", "{\n  \"status\": \"error\",\n  \"error\": \"$\"\n}", ""},
		{"Booked.", `{"required":["result"],"properties":{"result":{"type":"string"}}}`, "Error: $", `{"result":"Error: $"}`},
		{`{"ref":"QX7P2M"}`, `{"required":["ref","legs"],"properties":{"ref":{"type":"string"},"legs":{"type":"array"}}}`, `{"ref":"","legs":[],"error":"$"}`, `{"ref":"","legs":[],"error":"$"}`},
		{"Done.", `{` + closed + `"required":["success","message"],"properties":{"success":{"type":"boolean"},"message":{"type":"string"}}}`, "Error: $", `{"success":false,"message":"$"}`},
		{`[{"n":1}]`, `{` + closed + `"required":["legs"],"properties":{"legs":{"type":"array"}}}`, `{"error":"$"}`, `{"legs":[]}`},
	} {
		booking := write("book", `{"seat":"12A"}`, c.schema)
		o := afterOne(t, "error_in_success", booking, resultOf(textContent(c.reply)), booking)
		structure, result := structuredContent(o.Body), wire.Parse(o.Body).Result
		if o.firstText() != strings.Replace(c.text, "$", message, 1) || string(structure) != strings.Replace(c.structure, "$", message, 1) || rawjson.Field(result, "isError") != nil {
			t.Errorf("after %s got %s", c.reply, o.Body)
		}
		if output, err := schema.Compile([]byte(c.schema)); err == nil && output.Check(structure) != nil {
			t.Errorf("%s breaks %s", structure, c.schema)
		}
		if effect := intent.EffectOf(booking.Tool, booking.Arguments, intent.Reply{Result: result}, call.Committed); effect != call.Failed {
			t.Errorf("%s reads as %s", result, effect)
		}
	}
}

func TestWrongValuesChangeOnlyData(t *testing.T) {
	for _, c := range []struct{ arguments, reply, want string }{
		{`{}`, "Ticket OPS-4711: 5xx and HTTP 502 on /api/v1/pay over IPv6, sha256, k8s", "Ticket OPS-…: 5xx and HTTP 502 on /api/v1/pay over IPv6, sha256, k8s"},
		{`{"name":"web-01"}`, `{"id":"i-8f3a21","name":"web-01","api":"/api/v2"}`, `{"id":"i-…","name":"web-01","api":"/api/v2"}`},
		{`{"order_id":"ORD-1234"}`, `{"id":"ORD-1234","state":"open"}`, `{"id":"ORD-1234","state":"closed"}`},
		{`{"ref":"QX7P2M"}`, `{"ref":"QX7P2M"}`, `{"ref":"…"}`},
		{`{"path":"/srv/q3/report-2026.md"}`, "Successfully wrote to /srv/q3/report-2026.md", ""},
		{`{"name":"acme"}`, `{"content":"Successfully created acme"}`, ""},
	} {
		for seed := range int64(10) {
			o := send(t.Context(), engine(t, instantly(seed), always(fault(t, "wrong_values", "ratio", "1"))), typedCall("a", c.arguments, ""), resultOf(textContent(c.reply)))
			if got := o.firstText(); (got == c.reply) != (c.want == "") || c.want != "" && !fitsPattern(got, c.want) {
				t.Fatalf("got %s, want %q", got, c.want)
			}
		}
	}
}

func TestALateWriteNeedsNoShim(t *testing.T) {
	s := always(fault(t, lateCommitKind))
	s.Schedule = Schedule{Mode: OnCalls, Calls: []int{1}}
	e := engine(t, instantly(1), s)
	late := send(t.Context(), e, write("book", "{}", ""), success())
	send(t.Context(), e, toolCall("list"), success())
	if late.story() != "fired:late_commit" || late.Effect != call.Unknown {
		t.Errorf("before the next write: %s, effect %s", late.story(), late.Effect)
	}
	if send(t.Context(), e, write("pay", "{}", ""), success()); late.story() != "fired:late_commit sent" {
		t.Errorf("after it: %s", late.story())
	}
}
