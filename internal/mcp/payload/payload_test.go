package payload

import (
	"fmt"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// result builds a tools/call reply from a structure, which may be empty, and texts.
func result(structure string, texts ...string) string {
	var blocks []string
	for _, text := range texts {
		blocks = append(blocks, `{"type":"text","text":`+quoted(text)+`}`)
	}
	if structure != "" {
		structure = `,"structuredContent":` + structure
	}
	return `{"jsonrpc":"2.0","id":1,"result":{"content":[` + strings.Join(blocks, ",") + `]` + structure + `}}`
}

func quoted(text string) string { return string(rawjson.Quote(text)) }

func replacing(paths ...string) func(*Payload) {
	return func(p *Payload) {
		for _, v := range p.Values(paths) {
			v.Replace([]byte(`"X"`))
		}
	}
}

func removing(paths ...string) func(*Payload) {
	return func(p *Payload) {
		for _, v := range p.Fields(paths) {
			v.Remove()
		}
	}
}

func TestEdits(t *testing.T) {
	const image = `{"content":[{"type":"image","data":"AAAA","mimeType":"image/png"}],"_meta":{"a":1}}`
	for _, c := range []struct {
		name, method, before string
		edit                 func(*Payload)
		after, paths         string
	}{
		{"other bytes stay", "", result(`{"n": 9007199254740993, "f":1.0,"s":"\u00e9\/","id":7}`), replacing("id"),
			result(`{"n": 9007199254740993, "f":1.0,"s":"\u00e9\/","id":"X"}`), "id"},
		{"escapes stay in a text", "", `{"result":{"content":[{"text":"{\u0022a\":\"\ud83d\ude00\ud800\/\",\n\"b\":1}"}]}}`, replacing("b"),
			`{"result":{"content":[{"text":"{\u0022a\":\"\ud83d\ude00\ud800\/\",\n\"b\":\"X\"}"}]}}`, "b"},
		{"a list under a wrapper", "", result(`{"entities":[{"n":1},{"n":1}]}`, `[ {"n": 1}, {"n": 1.0} ]`), replacing("1.n"),
			result(`{"entities":[{"n":1},{"n":"X"}]}`, `[ {"n": 1}, {"n": "X"} ]`), "entities.1.n"},
		{"a text an item", "", result(`{"result":[{"n":1},{"n":1}]}`, `{"n":1}`, `{"n":1}`), replacing("result.1.n"),
			result(`{"result":[{"n":1},{"n":"X"}]}`, `{"n":1}`, `{"n":"X"}`), "result.1.n"},
		{"another key order", "", result(`{"a":{"n":1},"b":{"n":1}}`, `{"b":{"n":1},"a":{"n":1}}`), replacing("a.n"),
			result(`{"a":{"n":"X"},"b":{"n":1}}`, `{"b":{"n":1},"a":{"n":"X"}}`), "a.n"},
		{"other keys", "", result(`{"seat_count":1,"ref":"QX7P2M"}`, `{"seatCount":1,"code":"QX7P2M","own":1}`), replacing("seat_count", "ref"),
			result(`{"seat_count":"X","ref":"X"}`, `{"seatCount":"X","code":"X","own":1}`), "seat_count ref"},
		{"JSON in a string", "", result(`{"content":"{\"a\": [1,2]}"}`, `{"a": [1,2]}`), replacing("a.0"),
			result(`{"content":"{\"a\": [\"X\",2]}"}`, `{"a": ["X",2]}`), "a.0"},
		{"JSON only in a string", "", result(`{"body":"{\"a\":1}"}`), replacing(), result(`{"body":"{\"a\":\"X\"}"}`), "body.@fromstr.a"},
		{"a text that is a field", "", result(`{"content":"see {\"a\":1}"}`, `see {"a":1}`), replacing(), result(`{"content":"X"}`, "X"), "content"},
		{"prose beside JSON", "", result(`{"ref":"QX7","to":"New York","sum":1200.5}`, "QX7 (not QX77 or QX7-B) to New York: 1,200.50."), replacing(),
			result(`{"ref":"X","to":"X","sum":"X"}`, "X (not QX77 or QX7-B) to X: X."), "ref to sum"},
		{"prose that may mean another value", "", result(`{"a":1,"b":1}`, "Found 1"), replacing("a"), result(`{"a":"X","b":1}`, "Found 1"), "a"},
		{"JSON in a fence", "", result("", "Order o-12 [1]:\n```\n{\"id\":\"o-12\"}\n```"), replacing(), result("", "Order X [1]:\n```\n{\"id\":\"X\"}\n```"), "id"},
		{"prose alone", "", result("", "Booked é QX7P2M for -12.5 EUR."), replacing(), result("", "Booked é X for X EUR."), "content.0.text content.0.text"},
		{"nested lists and queries", "", result(`{"a":[{"q":2,"b":[1,2]},{"q":1,"b":[3]}]}`), replacing("a.#(q>1)#.b.#"),
			result(`{"a":[{"q":2,"b":["X","X"]},{"q":1,"b":[3]}]}`), "a.0.b.0 a.0.b.1"},
		{"innermost fields", "", result(`{"e":[{"a":1, "b":[2]}]}`, `[{"a":1,"b":[2]}]`), removing(), result(`{"e":[{}]}`, `[{}]`), "e.0.a e.0.b"},
		{"a removed wrapper", "", result(`{"e":[{"a":1}],"n":1}`, `[{"a":1}]`), removing("e", "e.0.a"), result(`{"n":1}`, `[]`), "e"},
		{"loose parts of a removed object", "", result(`{"b":{"ref":"QX7"},"n":1}`, `{"ref":"QX7","m":2}`, "Ref QX7"), removing("b"),
			result(`{"n":1}`, `{"m":2}`, "Ref "), "b"},
		{"a resource", call.ResourcesRead, `{"result":{"contents":[{"uri":"a://1","text":"[1]"},{"blob":"A1"}],"ttlMs":5}}`, replacing(),
			`{"result":{"contents":[{"uri":"a://1","text":"[\"X\"]"},{"blob":"A1"}],"ttlMs":5}}`, "0"},
		{"a prompt", call.PromptsGet, `{"result":{"messages":[{"role":"user","content":{"type":"text","text":"Fix 12"}}]}}`, replacing(),
			`{"result":{"messages":[{"role":"user","content":{"type":"text","text":"Fix X"}}]}}`, "messages.0.content.text"},
		{"a list", "tools/list", `{"result":{"tools":[{"name":"a"}],"ttlMs":5}}`, replacing(), `{"result":{"tools":[{"name":"X"}],"ttlMs":5}}`, "tools.0.name"},
		{"media", "", result(image), replacing(), result(image), ""},
		{"media, removed", "", result(image), removing(), result(image), ""},
		{"an error", "", `{"error":{"code":1,"message":"a1"}}`, replacing(), `{"error":{"code":1,"message":"a1"}}`, ""},
		{"a broken message", "", `{"result":{"structuredContent":{"a":1`, replacing(), `{"result":{"structuredContent":{"a":1`, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			if c.method == "" {
				c.method = call.ToolsCall
			}
			p := Find(c.method, []byte(c.before))
			c.edit(p)
			after, changes := p.Render()
			var paths []string
			for _, change := range changes {
				paths = append(paths, change.Path)
			}
			if string(after) != c.after || strings.Join(paths, " ") != c.paths {
				t.Errorf("got  %s at %q\nwant %s at %q", after, paths, c.after, c.paths)
			}
		})
	}
}

func TestEndlessBracketsAreProse(t *testing.T) {
	p := Find(call.ToolsCall, []byte(result("", strings.Repeat("[", 200_000)+" 42")))
	if values := p.Values(nil); len(values) != 1 || string(values[0].Raw()) != "42" {
		t.Errorf("got %d values, want the number alone", len(values))
	}
}

func TestEqual(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{`1`, `1.0`}: true, {`100`, `1e2`}: true, {`-0`, `0.0`}: true, {`{"a":1,"b":"\u0061"}`, `{"b":"a", "a":1}`}: true,
		{`9007199254740993`, `9007199254740992`}: false, {`1`, `"1"`}: false, {`10`, `1`}: false, {`null`, `[]`}: false,
	} {
		if Equal([]byte(pair[0]), []byte(pair[1])) != want {
			t.Errorf("Equal(%s, %s) is not %v", pair[0], pair[1], want)
		}
	}
}

// BenchmarkEditAll shows how the cost grows with the size: MB/s should stay level.
func BenchmarkEditAll(b *testing.B) {
	for _, megabytes := range []int{5, 50} {
		b.Run(fmt.Sprint(megabytes, "MB"), func(b *testing.B) {
			var rows []string
			for i := range megabytes * 6000 {
				rows = append(rows, fmt.Sprintf(`{"id":"ord_%08d","total":%d.5,"note":"left at the front desk, row %d"}`, i, i, i))
			}
			list := "[" + strings.Join(rows, ",") + "]"
			message := []byte(result(`{"orders":`+list+`}`, list))
			b.SetBytes(int64(len(message)))
			for b.Loop() {
				p := Find(call.ToolsCall, message)
				replacing()(p)
				p.Render()
			}
		})
	}
}

func TestEditsWhosePathsOutweighTheMessageAreNotMade(t *testing.T) {
	before := result(`{"` + strings.Repeat("k", 10_000) + `":[` + strings.Repeat("1,", 1000) + `1]}`)
	p := Find(call.ToolsCall, []byte(before))
	replacing()(p)
	if after, changes := p.Render(); string(after) != before || changes != nil {
		t.Errorf("%d changes", len(changes))
	}
}
