// Package wire reads and writes MCP's framing and envelopes in place, so that
// bytes which nobody chose to change stay as they came.
package wire

import (
	"bytes"
	"encoding/json"
	"unsafe"

	"github.com/tidwall/gjson"
)

// MaxDepth is the deepest nesting that is treated as JSON. Anything deeper is
// still relayed, as plain bytes.
const MaxDepth = 1000

// View returns b as a string without copying it. Messages are never changed
// once read, which is what makes this safe.
func View(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// Get is gjson.GetBytes without the copy of the result.
func Get(b []byte, path string) gjson.Result { return gjson.Get(View(b), path) }

// Valid reports whether b is one JSON value within MaxDepth. The depth comes
// first because gjson's validator recurses.
func Valid(b []byte) bool { return !tooDeep(b) && gjson.Valid(View(b)) }

func tooDeep(b []byte) bool {
	if bytes.Count(b, []byte("["))+bytes.Count(b, []byte("{")) <= MaxDepth {
		return false
	}
	depth, inString := 0, false
	for i := 0; i < len(b); i++ {
		switch c := b[i]; {
		case inString && c == '\\':
			i++
		case c == '"':
			inString = !inString
		case inString:
		case c == '[' || c == '{':
			if depth++; depth > MaxDepth {
				return true
			}
		case c == ']' || c == '}':
			depth--
		}
	}
	return false
}

// Quote returns s as a JSON string, leaving <, > and & alone as servers do.
func Quote(s string) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(s) // a string always encodes
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}

var byteOrderMark = []byte("\xef\xbb\xbf")

// Trim returns the part of a frame that holds its JSON: no byte order mark,
// no line end, no padding.
func Trim(frame []byte) []byte {
	return bytes.Trim(bytes.TrimPrefix(frame, byteOrderMark), " \t\r\n")
}

// Members calls visit for each member of an object, or with an empty key for
// each element of an array. Values are slices of the container.
func Members(container []byte, visit func(key string, value []byte)) {
	if len(container) == 0 || container[0] != '{' && container[0] != '[' {
		return
	}
	whole := gjson.Result{Type: gjson.JSON, Raw: View(container)}
	whole.ForEach(func(key, value gjson.Result) bool {
		if end := value.Index + len(value.Raw); value.Raw != "" && end <= len(container) {
			visit(key.Str, container[value.Index:end])
		}
		return true
	})
}

// Field follows keys through nested objects and returns a slice of object, or
// nil. Of two equal keys it takes the last, as servers do and gjson doesn't.
func Field(object []byte, keys ...string) []byte {
	for _, wanted := range keys {
		var found []byte
		Members(object, func(key string, value []byte) {
			if key == wanted {
				found = value
			}
		})
		object = found
	}
	return object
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
// as Field returns, has given way to value.
func Replace(whole, part, value []byte) []byte {
	start := cap(whole) - cap(part)
	out := make([]byte, 0, len(whole)-len(part)+len(value))
	return append(append(append(out, whole[:start]...), value...), whole[start+len(part):]...)
}

// OneLine returns a message with no line break inside it. Outside strings they
// are mere white space, and inside strings JSON has none.
func OneLine(message []byte) []byte {
	message = Trim(message)
	if bytes.IndexByte(message, '\n') < 0 && bytes.IndexByte(message, '\r') < 0 {
		return message
	}
	flat := bytes.Clone(message)
	for i, c := range flat {
		if c == '\n' || c == '\r' {
			flat[i] = ' '
		}
	}
	return flat
}
