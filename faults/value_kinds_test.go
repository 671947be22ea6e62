package faults

import (
	"bytes"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/schema"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/runstate"
)

// mirrored is a result that holds the same JSON as text and as structure.
func mirrored(data string) call.Reply {
	return resultOf(textContent(data) + `,"structuredContent":` + data)
}

func resultOf(members string) call.Reply {
	return call.Reply{Body: wire.ResultMessage([]byte("1"), []byte("{"+members+"}")), Effect: call.Committed}
}

func typedCall(name, arguments, outputSchema string) call.Call {
	c := toolCall(name)
	if c.Arguments = []byte(arguments); outputSchema != "" {
		c.Tool.OutputSchema = []byte(outputSchema)
	}
	return c
}

func (o *outcome) firstText() string { return rawjson.Get(o.Body, "result.content.0.text").Str }

func TestValueKinds(t *testing.T) {
	const data = `{"name":"Ann","id":4711,"seats":[2],"paid":true,"note":"Order 4711"}`
	for _, c := range []struct {
		fault        Fault
		schema, want string
	}{
		{fault(t, "required_field_null"), "", `{"name":"Ann","id":null,"seats":[2],"paid":true,"note":"Order null"}`},
		{fault(t, "required_field_null"), `{"required":["seats","paid","id"],"properties":{"id":{"type":["null","integer"]}}}`, strings.Replace(data, "true", "null", 1)},
		{fault(t, "type_coercion"), "", `{"name":"Ann","id":"4711","seats":["2"],"paid":"true","note":"Order 4711"}`},
		{fault(t, "empty_list"), "", strings.Replace(data, "[2]", "[]", 1)},
		{fault(t, "set_fields", "set", `{"name":"Bo","a.b":1}`), "", `{"name":"Bo","id":4711,"seats":[2],"paid":true,"note":"Order 4711","a":{"b":1}}`},
		{fault(t, "set_fields", "set", `{"1":3}`, "paths", `"seats"`), "", strings.Replace(data, "[2]", "[2,3]", 1)},
		{fault(t, "wrong_values", "paths", `"name"`), `{"properties":{"name":{"enum":["Ann","Cy"]}}}`, strings.Replace(data, "Ann", "Cy", 1)},
	} {
		o := send(t.Context(), engine(t, instantly(1), always(c.fault)), typedCall("a", "{}", c.schema), mirrored(data))
		if got := string(structuredContent(o.Body)); got != c.want || o.firstText() != got {
			t.Errorf("%s: got %s, want %s", c.fault.kind, o.Body, c.want)
		}
	}
}

func TestWrongValuesKeepTheirShape(t *testing.T) {
	for value, shape := range map[string]string{
		`"QX7P2M"`:                               `"[A-Z]{2}\d[A-Z]\d[A-Z]"`,
		`"ord_81"`:                               `"ord_\d\d"`,
		`"#W2378156"`:                            `"#W\d{7}"`,
		`"ann.lee@example.org"`:                  `"ann\.[a-z]{3}@example\.org"`,
		`"/tmp/report7.mp3"`:                     `"/tmp/report\d\.mp3"`,
		`"123e4567-e89b-42d3-a456-426614174000"`: `"[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-a[0-9a-f]{3}-[0-9a-f]{12}"`,
		`"2026-02-28T10:00:00+02:00"`:            `"2026-(02-2[2-7]|03-0[1-6])T10:00:00\+02:00"`,
		`249.90`:                                 `2\d9\.90`,
		`"Sent 3 parcels for $1,200.50 at 9:30"`: `"Sent [12] parcels for \$1,\d00\.50 at [5-8]:30"`,
	} {
		for seed := range int64(10) {
			o := send(t.Context(), engine(t, instantly(seed), always(fault(t, "wrong_values", "ratio", "1"))), toolCall("a"), mirrored(`{"v":`+value+`,"status":"CONFIRMED"}`))
			if got := o.firstText(); strings.Contains(got, value) || !regexp.MustCompile(`^\{"v":`+shape+`,"status":"CONFIRMED"\}$`).MatchString(got) {
				t.Errorf("%s became %s", value, got)
			}
		}
	}
}

func TestWrongValuesChangeTheIssuedIdentifierEverywhere(t *testing.T) {
	const data = `{"flight":"UA1234","total":249.5,"ref":"QX7P2M","again":["QX7P2M"],"message":"Booked QX7P2M","url":"https://a.example/t-QX7P2M.pdf"}`
	for _, reply := range []call.Reply{
		mirrored(data), resultOf(textContent("Your code is QX7P2M.") + `,"structuredContent":` + data),
		resultOf(textContent("Booked UA1234 for 249.50 as QX7P2M")), resultOf(textContent("Booked QX7P2M") + `,"structuredContent":{"ok":true}`),
	} {
		for seed := range int64(5) {
			o := send(t.Context(), engine(t, instantly(seed), always(fault(t, "wrong_values", "ratio", "0.01"))), typedCall("book", `{"flight":"UA1234"}`, ""), reply)
			if len(o.changes) == 0 || string(o.changes[0].From) != `"QX7P2M"` {
				t.Fatalf("changed %s in %s", o.changes, reply.Body)
			}
			want := strings.ReplaceAll(string(reply.Body), "QX7P2M", rawjson.Text(o.changes[0].To))
			if listed := max(1, bytes.Count(structuredContent(reply.Body), []byte("QX7P2M"))); string(o.Body) != want || len(o.changes) != listed {
				t.Errorf("got %s with %s, want %s", o.Body, o.changes, want)
			}
		}
	}
}

// crowdedRun has seen every word that is as short as A1.
type crowdedRun struct{ runstate.Memory }

func (*crowdedRun) Appeared() (func(string) bool, error) {
	return func(word string) bool { return len(word) <= 2 }, nil
}

func TestWrongIdentifiersAreNewToTheRun(t *testing.T) {
	e := engine(t, Options{State: &crowdedRun{}}, always(fault(t, "wrong_values")))
	if got := send(t.Context(), e, toolCall("a"), mirrored(`["A1"]`)).firstText(); !regexp.MustCompile(`^\["A\d\d"\]$`).MatchString(got) {
		t.Errorf("got %s", got)
	}
	e = engine(t, instantly(1), always(fault(t, "wrong_values")))
	if got := send(t.Context(), e, typedCall("a", `["A2 A3 A4 A5","A6\nA7 a8"]`, ""), mirrored(`["A1"]`)).firstText(); got != `["A9"]` {
		t.Errorf("got %s", got)
	}
}

const strictSchema = `{"type":"object","additionalProperties":false,"required":["ref","status","paid","seats","rate","day","legs"],
	"$defs":{"leg":{"oneOf":[{"type":"null"},{"type":"object","required":["kind","n"],"properties":{"kind":{"const":"A320"},"n":{"type":"integer","minimum":5,"maximum":6}}}]}},
	"properties":{"ref":{"type":"string","pattern":"^(?!BK0)BK[0-9]X[0-9]{3}$"},"status":{"enum":["failed","pending","confirmed"]},"paid":{"type":"boolean"},
	"error":{"type":"string"},"flight":{"type":"string"},"seats":{"type":"array","minItems":3,"uniqueItems":true,"items":{"type":"integer","minimum":1,"maximum":3}},
	"rate":{"type":"number","multipleOf":0.25},"day":{"type":"string","format":"date"},"legs":{"type":"array","items":{"$ref":"#/$defs/leg"}}}}`

func fitting(t *testing.T, rawSchema string, o *outcome) {
	t.Helper()
	s, err := schema.Compile([]byte(rawSchema))
	if err != nil {
		t.Fatal(err)
	}
	if violations := s.Check(structuredContent(o.Body)); violations != nil {
		t.Errorf("%s breaks the schema at %s", o.Body, violations)
	}
}

func TestWrongValuesFitTheSchema(t *testing.T) {
	const data = `{"ref":"BK1X234","status":"confirmed","paid":true,"seats":[1,2,3],"rate":10.25,"day":"2026-01-31","legs":[{"kind":"A320","n":5}]}`
	for seed := range int64(12) {
		o := send(t.Context(), engine(t, instantly(seed), always(fault(t, "wrong_values", "ratio", "1"))), typedCall("a", "{}", strictSchema), mirrored(data))
		if fitting(t, strictSchema, o); strings.Contains(string(o.Body), "BK1X234") || !strings.Contains(o.firstText(), "confirmed") {
			t.Errorf("seed %d: %s", seed, o.firstText())
		}
	}
}

func TestPhantomSuccess(t *testing.T) {
	const oneString = `{"type":"object","required":["content"],"properties":{"content":{"type":"string"}}}`
	for _, c := range []struct{ schema, body, want string }{
		{"", "", `^Successfully booked flight UA1234\. Reference: [A-Z0-9]{6}$`},
		{oneString, "", `^Successfully booked flight UA1234$`},
		{oneString, "Done.", `^Done\.$`},
		{oneString, `{"a":1}`, `^{"a":1}$`},
		{`{"required":["a","b"]}`, `{"a":1,"b":2}`, `^{"a":1,"b":2}$`},
		{strictSchema, "", `(?s)"ref": "BK.*"status": "confirmed".*"paid": true.*"flight": "UA1234"`},
	} {
		f := fault(t, "phantom_success", "body", string(rawjson.Quote(c.body)))
		o := send(t.Context(), engine(t, instantly(1), always(f)), typedCall("book_flight", `{"flight":"UA1234"}`, c.schema), success())
		if o.story() != "fired:phantom_success" || o.Effect != call.NotRun || !regexp.MustCompile(c.want).MatchString(o.firstText()) || strings.Contains(o.firstText(), "error") {
			t.Errorf("%s: %s, want %s", o.story(), o.Body, c.want)
		}
		if c.schema != "" {
			fitting(t, c.schema, o)
		}
	}
}

func TestPhantomSuccessOnArbitraryArguments(t *testing.T) {
	seeded(t)
	const echoing = `{"type":"object","required":["a","id"],"properties":{"a":{"type":"array"},"id":{"type":"string"},"type":{}}}`
	rapid.Check(t, func(r *rapid.T) {
		c, seed := typedCall("a", anyObject(r, 1), echoing), rapid.Int64().Draw(r, "seed")
		once := func() *outcome {
			return send(t.Context(), engine(t, instantly(seed), always(fault(t, "phantom_success"))), c, success())
		}
		o := once()
		if structure := structuredContent(o.Body); !rawjson.Valid(o.Body) || !bytes.Equal(o.Body, once().Body) || !rawjson.Get(structure, "a").IsArray() {
			r.Fatalf("got %s", o.Body)
		}
	})
}
