package rawjson

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// agreeWithEncodingJSON checks Valid, Members and StringEnd against the standard library.
func agreeWithEncodingJSON(t *testing.T, doc []byte) {
	var keys, values []string
	Members(bytes.Trim(doc, " \t\r\n"), func(key string, value []byte) { keys, values = append(keys, key), append(values, string(value)) })
	if bytes.Count(doc, []byte("["))+bytes.Count(doc, []byte("{")) > MaxDepth {
		return
	}
	if Valid(doc) != json.Valid(doc) {
		t.Fatalf("Valid(%q) = %v", doc, Valid(doc))
	}
	if !Valid(doc) {
		return
	}
	var wantKeys, wantValues []string
	decoder := json.NewDecoder(bytes.NewReader(doc))
	opening, _ := decoder.Token()
	for _, isContainer := opening.(json.Delim); isContainer && decoder.More(); {
		key := json.Token("")
		if opening == json.Delim('{') {
			key, _ = decoder.Token()
		}
		var value json.RawMessage
		_ = decoder.Decode(&value)
		wantKeys, wantValues = append(wantKeys, key.(string)), append(wantValues, string(value))
	}
	// The two differ in what they make of bytes that aren't UTF-8, and of half a surrogate pair.
	sameText := utf8.Valid(doc) && !strings.ContainsRune(strings.Join(wantKeys, ""), utf8.RuneError)
	if !slices.Equal(values, wantValues) || sameText && !slices.Equal(keys, wantKeys) {
		t.Fatalf("the members of %q are %q: %q", doc, keys, values)
	}
}

func TestEscapesAreReadAtEveryOffset(t *testing.T) {
	pieces := []string{`a`, `é`, `\"`, `\\`, `\n`, `\u00e9`, `\u00g9`, `\`, `"`, `","`, "\t", `]`, `abcdefg`}
	for _, first := range pieces {
		for _, second := range pieces {
			for _, third := range pieces {
				for offset := range 9 {
					agreeWithEncodingJSON(t, []byte(`["`+strings.Repeat(" ", offset)+first+second+third+`","\"and more"]`))
				}
			}
		}
	}
}

func TestValidKnowsItsDepthExactly(t *testing.T) {
	nested := func(depth int) []byte { return []byte(strings.Repeat("[", depth) + strings.Repeat("]", depth)) }
	if !Valid(nested(MaxDepth)) || Valid(nested(MaxDepth+1)) {
		t.Errorf("the limit is not %d", MaxDepth)
	}
}

func FuzzJSON(f *testing.F) {
	for _, doc := range []string{
		` {"a" : [1, -0.5e+3, true, null, {}], "b\u00e9":"{\"c\":\"\\\"\"}\\", "a":false} `,
		`[01]`, `[1.]`, `[-]`, `[1e]`, `[1,]`, `{"a"}`, `{"a":1,}`, `{1:2}`, `[tru]`, `[}`, `"a" "b"`, `{"a":"cut`, ``,
	} {
		f.Add([]byte(doc))
	}
	f.Fuzz(func(t *testing.T, doc []byte) { agreeWithEncodingJSON(t, doc) })
}
