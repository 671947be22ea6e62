package faults

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"testing"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// FuzzCorruption gives any data and schema to the kinds that read them. What is sent
// and what is shown must stay JSON and repeat with the seed, and each change must be listed.
func FuzzCorruption(f *testing.F) {
	kinds := []string{"corrupt_arguments", "partial_success"}
	for _, k := range valueKinds() {
		kinds = append(kinds, k.Name)
	}
	for i := range kinds {
		f.Add(uint8(i), `{"ref":"QX7P2M","on":"2026-03-03","seats":[12,1.5e3],"note":"{\"ok\":true}"}`, "Booked QX7P2M for 1,200.50",
			`{"required":["ref"],"properties":{"ref":{"pattern":"^Q"},"on":{"enum":["2026-03-03",1]},"seats":{"items":{"maximum":2000}}}}`)
	}
	f.Fuzz(func(t *testing.T, kind uint8, data, text, schema string) {
		if !rawjson.Valid([]byte(data)) || data[0] != '{' || !rawjson.Valid([]byte(schema)) {
			return
		}
		data = string(wire.OneLine(wire.Trim([]byte(data))))
		chosen := fault(t, kinds[int(kind)%len(kinds)])
		if chosen.kind == "set_fields" {
			chosen = fault(t, chosen.kind, "set", `{"seats.0":1,"a.b":2}`)
		}
		truth := resultOf(`"content":[` + string(wire.TextBlock(data)) + `,` + string(wire.TextBlock(text)) + `],"structuredContent":` + data)
		run := func() (o *outcome, sent []byte) {
			c := request(data)
			o = &outcome{}
			c.Agent, c.Journal, c.Tool.InputSchema, c.Tool.OutputSchema = o, o, []byte(schema), []byte(schema)
			o.Reply = engine(t, instantly(1), always(chosen)).Stage(call.StageFunc(func(_ context.Context, c *call.Call) call.Reply {
				sent = c.Body
				return truth
			})).RoundTrip(t.Context(), &c)
			return o, sent
		}
		o, sent := run()
		again, sentAgain := run()
		if !json.Valid(o.Body) || sent != nil && !json.Valid(sent) || !bytes.Equal(o.Body, again.Body) || !bytes.Equal(sent, sentAgain) {
			t.Fatalf("%s sent %s and %s, and showed %s and %s", chosen.kind, sent, sentAgain, o.Body, again.Body)
		}
		changed := sent != nil && (!bytes.Equal(o.Body, truth.Body) || !bytes.Equal(sent, request(data).Body))
		if changed && (len(o.changes) == 0 || !slices.Contains(o.events, "fired:"+chosen.kind)) {
			t.Fatalf("%s changed a value unseen: %s, %s", chosen.kind, sent, o.Body)
		}
	})
}
