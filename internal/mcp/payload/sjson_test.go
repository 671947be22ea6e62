package payload

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/call"
)

func spliceOnly(*node, []splice) (string, bool) { return "", false }

// awkwardKeys are written as they stand between the quotes of a JSON key.
var awkwardKeys = []string{
	"a", "b", "a.b", ".", "..", ":a", "::", "0", "1", "-1", "", " ", "*", "a?", "#", "@this", "a|b", "!", "[", "{", ",", "é<",
	`\u0061`, `\"`, `\"a\":`, `\\`, `a\\`, `\\\"`, `\n`, `\/`, `\ud83d\ude00`,
}

// A generator makes up JSON and edits of it.
type generator struct {
	*rand.Rand
	spaces []string
}

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

// key also draws on broken characters, which sjson and the splice decode differently.
func (g generator) key() string {
	return g.pick(slices.Concat(awkwardKeys, []string{`\ud800`, `\ud800\u0061`, `\ufffd`})...)
}

func (g generator) padded(text string) string {
	return g.pick(g.spaces...) + text + g.pick(g.spaces...)
}

func (g generator) value(depth int) string {
	switch {
	case depth == 0 || g.IntN(2) == 0:
		return g.pick("1", "-2.50", "true", "null", `""`, `"x,:[{"`, `"\u00e9\/\\"`, `"\""`)
	case g.IntN(8) == 0:
		return quoted(g.container(depth - 1))
	}
	return g.container(depth - 1)
}

func (g generator) container(depth int) string {
	isObject := g.IntN(3) > 0
	members := make([]string, g.IntN(5))
	for i := range members {
		members[i] = g.padded(g.value(depth))
		if isObject {
			members[i] = g.padded(`"`+g.key()+`"`) + ":" + members[i]
		}
	}
	if isObject {
		return "{" + g.padded(strings.Join(members, ",")) + "}"
	}
	return "[" + g.padded(strings.Join(members, ",")) + "]"
}

func (g generator) edit(p *Payload) {
	var nodes []*node
	for _, root := range p.roots {
		root.walk(func(n *node) bool {
			nodes = append(nodes, n.source())
			return true
		})
	}
	if len(nodes) == 0 {
		return
	}
	switch n := nodes[g.IntN(len(nodes))]; g.IntN(3) {
	case 0:
		Value{[]*node{n}}.Replace([]byte(g.value(1)))
	case 1:
		Value{[]*node{n}}.Remove()
	default:
		if n.isContainer() {
			p.add(n, []string{gjson.Escape(gjson.Parse(`"` + g.key() + `"`).Str)}, []byte(g.value(1)))
		}
	}
}

func TestSJSONAndSpliceWriteTheSameBytes(t *testing.T) {
	written := map[string]int{}
	counting := func(root *node, splices []splice) (string, bool) {
		rewritten, ok := rewriteWithSJSON(root, splices)
		for _, s := range splices {
			switch {
			case !ok:
			case s.added != nil:
				written["addition"]++
			case s.removes():
				written["removal"]++
			default:
				written["replacement"]++
			}
		}
		return rewritten, ok
	}
	const cases = 5000
	for seed := range uint64(cases) {
		g := generator{rand.New(rand.NewPCG(seed, 0)), []string{""}}
		if seed%2 == 1 {
			g.spaces = []string{"", "", "", "", " ", "\n\t"}
		}
		data := g.container(3)
		before := g.pick(result(data), result(data, data), result("", data), result("", "Found: "+data+" and "+g.container(1)))
		before = strings.ReplaceAll(before, "é", g.pick("é", "é", `\u00e9`))
		p := Find(call.ToolsCall, []byte(before))
		for range 1 + g.IntN(4) {
			g.edit(p)
		}
		want, _ := p.render(spliceOnly)
		if got, _ := p.render(counting); string(got) != string(want) || !json.Valid(got) {
			t.Fatalf("seed %d: %s\nsjson wrote  %s\nsplice wrote %s", seed, before, got, want)
		}
	}
	for _, kind := range []string{"addition", "removal", "replacement"} {
		if written[kind] < cases/20 {
			t.Errorf("sjson wrote only %d edits of the kind %q", written[kind], kind)
		}
	}
}

func TestSJSONReachesAwkwardKeys(t *testing.T) {
	for _, key := range awkwardKeys {
		p := Of([]byte(`{"z":0,"` + key + `":1}`))
		member := p.structure.children[1]
		got, ok := rewriteWithSJSON(p.structure, []splice{{start: member.start, end: member.end(), text: "2", target: member}})
		if want := `{"z":0,"` + key + `":2}`; !ok || got != want {
			t.Errorf("got %s and %t, want %s", got, ok, want)
		}
	}
}

// BenchmarkSJSONAgainstSplice reports how many times as long a whole fault takes
// (find, edit and render) when sjson writes its edits as when they are spliced.
func BenchmarkSJSONAgainstSplice(b *testing.B) {
	for _, records := range []int{100, 10_000} {
		rows := make([]string, records)
		for i := range rows {
			rows[i] = fmt.Sprintf(`{"id":%d,"title":"Order of the day","paid":true,"total":12.5}`, i)
		}
		data := `{"orders":[` + strings.Join(rows, ",") + `]}`
		message := []byte(result(data, data))
		for _, edits := range []int{1, 2, 4, 8, 16, 32, 64} {
			fault := func(rewrite rewriter) time.Duration {
				start := time.Now()
				p := Find(call.ToolsCall, message)
				for i := range edits {
					order := p.structure.children[0].children[(2*i+1)*records/(2*edits)]
					Value{[]*node{order.children[2]}}.Replace([]byte("false"))
				}
				p.render(rewrite)
				return time.Since(start)
			}
			b.Run(fmt.Sprintf("records=%d/edits=%d", records, edits), func(b *testing.B) {
				var ratios []float64
				for b.Loop() {
					ratios = append(ratios, float64(fault(rewriteWithSJSON))/float64(fault(spliceOnly)))
				}
				slices.Sort(ratios)
				b.ReportMetric(ratios[len(ratios)/2], "sjson/splice")
			})
		}
	}
}
