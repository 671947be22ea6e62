package rawjson

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"testing"
)

func FuzzWalk(f *testing.F) {
	for _, seed := range []string{`1`, `"a"`, `{"a":[1,{"b":null},"x\\"],"":{"":true},"c\u0064" : -1e3}`, `[{"a":{}},2]`, `{"a":"\`, `]}"a":`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var got, want []string
		Walk(data, func(name string) { got = append(got, name) }, func(name string, value []byte) { got = append(got, name, string(value)) })
		if !Valid(data) {
			return
		}
		var descend func(name string, value []byte)
		descend = func(name string, value []byte) {
			if value[0] != '{' && value[0] != '[' {
				want = append(want, name, string(value))
			}
			Members(value, func(key string, member []byte) {
				if value[0] == '{' {
					want = append(want, key)
				}
				descend(cmp.Or(key, name), member)
			})
		}
		if descend("", bytes.Trim(data, " \t\r\n")); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", data, got, want)
		}
	})
}

func TestWalkTakesAnyDepth(t *testing.T) {
	const depth = 200_000
	got := ""
	Walk([]byte(`{"a":`+strings.Repeat("[", depth)+"7"+strings.Repeat("]", depth)+"}"), nil, func(name string, value []byte) { got += name + string(value) })
	if got != "a7" {
		t.Errorf("got %q", got)
	}
}

func TestNextToken(t *testing.T) {
	const text = `{"a\"" : [1.5e3, null, "b"], "c":tru} "cut`
	want := []struct {
		kind Kind
		text string
	}{
		{BeginObject, "{"}, {Key, `a\"`}, {BeginArray, "["}, {Number, "1.5e3"}, {Keyword, "null"}, {String, "b"}, {EndArray, "]"},
		{Key, "c"}, {Invalid, "t"}, {Invalid, "r"}, {Invalid, "u"}, {EndObject, "}"}, {String, "cut"}, {EndOfText, ""},
	}
	at := 0
	for _, w := range want {
		token := NextToken(text, at)
		if got := text[token.Start:token.End]; token.Kind != w.kind || got != w.text {
			t.Fatalf("at %d: got %q of kind %d, want %+v", at, got, token.Kind, w)
		}
		at = token.Next()
	}
}

func TestChangeStringsLeavesNumbersAlone(t *testing.T) {
	got := ChangeStrings([]byte(`{"1": [1, "\"1\\"]}`+"\n"), func(content []byte) []byte { return bytes.ReplaceAll(content, []byte("1"), []byte("x")) })
	if want := `{"x": [1, "\"x\\"]}` + "\n"; string(got) != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
