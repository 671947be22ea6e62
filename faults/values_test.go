package faults

import (
	"bytes"
	"flag"
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// seeded makes a property test repeat, unless -rapid.seed asks for another run.
func seeded(t *testing.T) {
	t.Helper()
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		if err := seed.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
}

func anyObject(t *rapid.T, depth int) string {
	odd := rapid.SampledFrom([]string{"a", "", "a.b", ":x", "#", "*", "@this", "0", `\`, `"`, "é", "a|b", "{", "type", "id"})
	var members []string
	for _, key := range rapid.SliceOfNDistinct(rapid.OneOf(odd, rapid.StringN(0, 4, -1)), 0, 5, rapid.ID).Draw(t, "keys") {
		members = append(members, string(rawjson.Quote(key))+": "+anyValue(t, depth+1))
	}
	return "{" + strings.Join(members, " ,") + "}"
}

func anyValue(t *rapid.T, depth int) string {
	switch shape := rapid.IntRange(0, 4).Draw(t, "shape"); {
	case shape == 0 && depth < 3:
		return anyObject(t, depth)
	case shape == 1 && depth < 3:
		elements := make([]string, rapid.IntRange(0, 3).Draw(t, "length"))
		for i := range elements {
			elements[i] = anyValue(t, depth+1)
		}
		return "[" + strings.Join(elements, ",\t") + "]"
	case shape == 2:
		return string(rawjson.Quote("s" + rapid.String().Draw(t, "string")))
	}
	return rapid.SampledFrom([]string{
		"9007199254740993", "1.0", "1", "-0", "1E400", "true", "false", "null", `""`, `"\u00e9\/\ud83d\ude00 long"`,
		`"QX7P2M"`, `"see QX7P2M.pdf, 2 of 1,200"`, "1200", "-0.50e+3", `"2028-02-29"`, `"a@b.co"`,
	}).Draw(t, "scalar")
}

// differences lists where after departs from before, byte for byte, as the ledger should.
func differences(path string, before, after gjson.Result) (found []string) {
	if before.Raw == after.Raw {
		return nil
	}
	if before.Type != gjson.JSON || after.Type != gjson.JSON || after.Raw == "[]" {
		return []string{fmt.Sprintf("%s: %s to %s", path[1:], before.Raw, after.Raw)}
	}
	members, elements := after.Map(), after.Array()
	before.ForEach(func(key, value gjson.Result) bool {
		if before.IsObject() {
			found = append(found, differences(path+"."+gjson.Escape(key.Str), value, members[key.Str])...)
		} else {
			found = append(found, differences(path+"."+strconv.Itoa(int(key.Num)), value, elements[int(key.Num)])...)
		}
		return true
	})
	if before.IsObject() {
		known := before.Map()
		after.ForEach(func(key, value gjson.Result) bool {
			if !known[key.Str].Exists() {
				found = append(found, fmt.Sprintf("%s:  to %s", (path + "." + gjson.Escape(key.Str))[1:], value.Raw))
			}
			return true
		})
	}
	return found
}

func TestValueFaultsOnArbitraryJSON(t *testing.T) {
	seeded(t)
	for _, f := range []Fault{
		fault(t, "corrupt_values"), fault(t, "corrupt_values", "ratio", "0.001"), fault(t, "truncate_fields", "max_length", "2"),
		fault(t, "remove_fields"), fault(t, "remove_fields", "ratio", "1"),
		fault(t, "wrong_values"), fault(t, "wrong_values", "ratio", "1"), fault(t, "wrong_values", "paths", `["first","rest"]`),
		fault(t, "required_field_null"), fault(t, "type_coercion"), fault(t, "boundary_value"), fault(t, "empty_list"),
		fault(t, "set_fields", "set", `{"rest.a":"x","rest.new.deep":[1],"first":null}`),
	} {
		e := func(seed int64) *Engine { return engine(t, instantly(seed), always(f)) }
		rapid.Check(t, func(r *rapid.T) {
			data, seed := `{"first":"a long value","list":[7],"rest":`+anyObject(r, 0)+"}", rapid.Int64().Draw(r, "seed")
			shapes := []string{data, `{"wrapper":` + data + `}`, `{"content":` + string(rawjson.Quote(data)) + `}`}
			shape := rapid.IntRange(0, len(shapes)-1).Draw(r, "copy")
			result := `{"content":[{"type":"text","text":` + string(rawjson.Quote(data)) + `}],"structuredContent":` + shapes[shape] + `}`
			reply := call.Reply{Body: wire.ResultMessage([]byte("1"), []byte(result)), Effect: call.Committed}

			o := send(t.Context(), e(seed), toolCall("a"), reply)
			if again := send(t.Context(), e(seed), toolCall("a"), reply); !bytes.Equal(o.Body, again.Body) {
				r.Fatalf("one seed gave\n%s\n%s", o.Body, again.Body)
			}
			text := rawjson.Get(o.Body, "result.content.0.text").Str
			structure := rawjson.Get(o.Body, "result.structuredContent"+[]string{"", ".wrapper", ".content"}[shape]).String()
			if !rawjson.Valid(o.Body) || !gjson.Valid(text) || text != structure {
				r.Fatalf("the copies differ or don't parse: %s", o.Body)
			}
			var noted []string
			for _, c := range o.changes {
				path := strings.TrimPrefix(c.Path, "wrapper.")
				if at := gjson.Get(data, path).Raw; at != string(c.From) {
					r.Fatalf("path %q leads to %s, not to %s, in %s", path, at, c.From, data)
				}
				noted = append(noted, fmt.Sprintf("%s: %s to %s", path, c.From, c.To))
			}
			if want := differences("", gjson.Parse(data), gjson.Parse(text)); len(want) == 0 || fmt.Sprint(noted) != fmt.Sprint(want) {
				r.Fatalf("noted %q, but changed %q", noted, want)
			}
		})
	}
}

func TestValueFaultsOnArbitraryText(t *testing.T) {
	seeded(t)
	pieces := rapid.SampledFrom([]string{`{"id":"A1"}`, "A1", "12", "1,200", "-", " ", "\n", `"`, `\`, "{", "[", "]", "}", ":", ",", "é", "😀", `"\u`})
	rapid.Check(t, func(r *rapid.T) {
		text := strings.Join(rapid.SliceOf(pieces).Draw(r, "text"), "")
		structure := rapid.SampledFrom([]string{"null", `{"a":"A1","b":[12,1200],"c":"é😀"}`}).Draw(r, "structure")
		body := wire.ResultMessage([]byte("1"), []byte(`{"structuredContent":`+structure+`,`+textContent(text)+`}`))
		for _, kind := range []string{"corrupt_values", "remove_fields", "wrong_values", "required_field_null", "type_coercion", "boundary_value", "empty_list"} {
			o := send(t.Context(), engine(t, instantly(1), always(fault(t, kind))), toolCall("a"), call.Reply{Body: body, Effect: call.Committed})
			if unchanged := bytes.Equal(o.Body, body); !rawjson.Valid(o.Body) || unchanged != strings.Contains(o.story(), "unfired") {
				r.Fatalf("%s: %s", o.story(), o.Body)
			}
		}
	})
}

func TestValueFaultWithNothingToChangeIsUnfired(t *testing.T) {
	for _, f := range []Fault{fault(t, "corrupt_values", "ratio", "0"), fault(t, "remove_fields", "paths", `"absent"`), fault(t, "truncate_fields", "max_length", "14")} {
		o := send(t.Context(), engine(t, instantly(1), always(f)), toolCall("a"), success())
		if o.story() != "sent unfired:"+f.kind || !bytes.Equal(o.Body, success().Body) {
			t.Errorf("%s: %s", o.story(), o.Body)
		}
	}
}

func BenchmarkTenTimesTheSize(b *testing.B) {
	for _, kind := range []string{"corrupt_values", "wrong_values"} {
		b.Run(kind, func(b *testing.B) {
			cost := func(size int) float64 {
				rows := []byte(`{"rows":[{}`)
				for i := 0; len(rows) < size*10/21; i++ {
					rows = fmt.Appendf(rows, `,{"id":"ord_%08d","price":%d.50,"status":"open","note":"Order ord_%08d has left the warehouse"}`, i, i%900, i)
				}
				reply := mirrored(string(rows) + "]}")
				runtime.GC()
				start := time.Now()
				if o := send(b.Context(), engine(b, instantly(1), always(fault(b, kind))), toolCall("a"), reply); len(o.changes) == 0 {
					b.Fatal("nothing changed")
				}
				return time.Since(start).Seconds()
			}
			var small, large float64
			for b.Loop() {
				small, large = small+(cost(5<<20)+cost(5<<20)+cost(5<<20))/3, large+cost(50<<20)
			}
			b.ReportMetric(small/float64(b.N), "s/5MB")
			b.ReportMetric(large/float64(b.N), "s/50MB")
			b.ReportMetric(large/small, "50MB:5MB")
		})
	}
}
