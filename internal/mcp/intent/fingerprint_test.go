package intent

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/rawjson"
)

func keyedAt(path string) call.Tool { return call.Tool{Name: "charge", IdempotencyKey: path} }

func TestFingerprint(t *testing.T) {
	const first, second = `"0b0e7a52-6c1f-4a55-9d0e-3f1a2b4c5d6e"`, `"7c9e6679-7425-40de-944b-e07fc1f90ae7"`
	orders := func(name, _ string) bool { return name == "order" }
	for _, tc := range []struct {
		a, b, keyPath string
		same          bool
	}{
		{a: `{"a":1.0, "b":"\u0078"}`, b: `{"b":"x","a":1}`, same: true},
		{a: `{"a":1,"idempotencyKey":"k1"}`, b: `{"a":1}`, same: true},
		{a: `{"o":{"request_id":1},"trace":` + first + `}`, b: `{"o":{"request_id":2},"trace":` + second + `}`, same: true},
		{a: `{"at":"2026-03-03T10:00:00.1Z","timestamp":1}`, b: `{"at":"2026-03-03T10:00:02Z","timestamp":3}`, same: true},
		{a: `{"o":{"ref":"k1"}}`, b: `{"o":{"ref":"k2"}}`, keyPath: "o.ref", same: true},
		{a: `{"a":1,"note":null}`, b: `{"a":1}`, same: true},
		{a: ``, b: `{}`, same: true},
		{a: `{"request_id":1,"ref":"k"}`, b: `{"request_id":2,"ref":"k"}`, keyPath: "ref"},
		{a: `{"order":` + first + `}`, b: `{"order":` + second + `}`},
		{a: `{"day":"2026-03-03"}`, b: `{"day":"2026-03-04"}`},
		{a: `{"a":1}`, b: `{"a":"1"}`},
		{a: `{"a":9007199254740993}`, b: `{"a":9007199254740992}`},
	} {
		a, b := Fingerprint(keyedAt(tc.keyPath), []byte(tc.a), orders), Fingerprint(keyedAt(tc.keyPath), []byte(tc.b), orders)
		if (a == b) != tc.same {
			t.Errorf("%s gives %s, and %s gives %s", tc.a, a, tc.b, b)
		}
	}
}

func TestKey(t *testing.T) {
	for _, tc := range [][3]string{
		{`{"options":{"Idempotency-Key":"k"}}`, "", `"k"`},
		{`{"request_id":"r","ref":7}`, "ref", `7`},
		{`{"request_id":null}`, "", ``},
		{`{"id":"x"}`, "", ``},
	} {
		if got := Key(keyedAt(tc[1]), []byte(tc[0])); got != tc[2] {
			t.Errorf("Key(%s, %q) = %s, want %s", tc[0], tc[1], got, tc[2])
		}
	}
}

func FuzzFingerprint(f *testing.F) {
	f.Add(`{"a":[1.0,"x",null,{"request_id":2}],"at":"2026-03-03T10:00:00Z","o":{"ref":"k"}}`, "o.ref")
	f.Add(`{"a":`, "a.@reverse")
	f.Fuzz(func(t *testing.T, arguments, keyPath string) {
		Fingerprint(keyedAt(keyPath), []byte(arguments), nil)
		var spaced bytes.Buffer
		if json.Indent(&spaced, []byte(arguments), "", " ") != nil || !rawjson.Valid([]byte(arguments)) {
			return
		}
		if a, b := Fingerprint(keyedAt(""), []byte(arguments), nil), Fingerprint(keyedAt(""), spaced.Bytes(), nil); a != b {
			t.Errorf("%s gives %s, but %s when indented", arguments, a, b)
		}
		if key := Key(keyedAt(""), []byte(arguments)); !strings.Contains(arguments, key) {
			t.Errorf("the key %s is not in %s", key, arguments)
		}
	})
}
