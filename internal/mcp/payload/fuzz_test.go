package payload

import (
	"encoding/json"
	"testing"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// FuzzEdit checks that any edit leaves a valid message with its envelope, that it changes
// bytes only if it lists a change, and that Reset takes it back.
func FuzzEdit(f *testing.F) {
	for edit := range uint8(6) {
		f.Add(`{"a":[{"id":"QX7P2M","n":1200.50}],"b":"{\"c\":[1]}"}`, `Booked QX7P2M for 1,200.50: {"a":[{"id":"QX7P2M"}]}`, "a.#.id", edit)
		f.Add("", "Order #W123 costs 12", "", edit)
		f.Add(`{"r":"[{\"n\":1},{\"n\":2}]"}`, `[{"n":1},{"n":2}]`, "#(n>1)#.m.0", edit)
	}
	f.Fuzz(func(t *testing.T, structure, text, path string, edit uint8) {
		if structure != "" && !rawjson.Valid([]byte(structure)) || CheckPath(path) != nil {
			return
		}
		var paths []string
		if path != "" {
			paths = []string{path}
		}
		before := result(structure, text)
		p := Find(call.ToolsCall, []byte(before))
		each := func(values []Value, change func(Value)) {
			for i, v := range values {
				if edit&0x80 == 0 || i%2 == 1 {
					change(v)
				}
			}
		}
		switch edit & 0x7f % 6 {
		case 0:
			each(p.Values(paths), func(v Value) { v.Replace([]byte(`"X\"Y"`)) })
		case 1:
			each(p.Fields(paths), Value.Remove)
		case 2:
			each(p.Fields(paths), Value.Nullify)
		case 3:
			each(p.Lists(paths), func(v Value) { v.Replace([]byte("[]")) })
		case 4:
			p.Set(path, []byte(`{"k":1}`))
			p.Set(path+".k2", []byte(`2`))
		case 5:
			p.Rename("QX7P2M", "KD4T8R")
			p.Rename("1200.5", "1300")
		}
		after, changes := p.Render()
		if !json.Valid(after) || string(wire.Parse(after).ID) != "1" || len(changes) == 0 && string(after) != before {
			t.Fatalf("%s became %s, with %s", before, after, changes)
		}
		if rawjson.Valid([]byte(text)) && (text[0] == '{' || text[0] == '[') {
			if edited := rawjson.Get(after, "result.content.0.text").Str; !json.Valid([]byte(edited)) && edited != "" {
				t.Fatalf("the JSON %s became %s", text, edited)
			}
		}
		if _, err := json.Marshal(changes); err != nil {
			t.Fatalf("the ledger could not hold %s: %v", changes, err)
		}
		p.Reset()
		if again, changes := p.Render(); string(again) != before || changes != nil {
			t.Fatalf("after Reset: %s", again)
		}
	})
}
