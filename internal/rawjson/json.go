// Package rawjson reads and edits JSON in place, so that bytes which nobody chose
// to change stay as they came.
package rawjson

import (
	"bytes"
	"encoding/json"
	"unsafe"

	"github.com/tidwall/gjson"
)

// View returns b as a string without copying it. Messages are never changed
// once read, which is what makes this safe.
func View(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// Get is gjson.GetBytes without the copy of the result.
func Get(b []byte, path string) gjson.Result { return gjson.Get(View(b), path) }

// Marshal is json.Marshal, but leaves <, > and & alone as servers do.
func Marshal[T any](value T) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(out.Bytes(), []byte("\n")), err
}

// Quote returns s as a JSON string, as Marshal writes it.
func Quote(s string) []byte {
	quoted, _ := Marshal(s) // a string always encodes
	return quoted
}

// Text returns the content of a raw JSON string, or "" for any other value.
// It is a copy, so keeping it doesn't keep a large message alive.
func Text(raw []byte) string {
	if len(raw) == 0 || raw[0] != '"' {
		return ""
	}
	return gjson.ParseBytes(raw).Str
}

// Replace returns a copy of whole in which part, a non-empty slice of it such
// as Field returns, is replaced by value.
func Replace(whole, part, value []byte) []byte {
	start := cap(whole) - cap(part)
	out := make([]byte, 0, len(whole)-len(part)+len(value))
	return append(append(append(out, whole[:start]...), value...), whole[start+len(part):]...)
}
