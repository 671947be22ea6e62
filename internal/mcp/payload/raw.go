package payload

import "github.com/toolfault/toolfault/internal/rawjson"

// Elements returns slices of a JSON array, and nil for any other value.
func Elements(raw []byte) (elements [][]byte) {
	if len(raw) > 0 && raw[0] == '[' {
		rawjson.Members(raw, func(_ string, element []byte) { elements = append(elements, element) })
	}
	return elements
}

// AsText returns the content of a JSON string, and any other value as it is written.
func AsText(raw []byte) string {
	if len(raw) > 0 && raw[0] == '"' {
		return rawjson.Text(raw)
	}
	return string(raw)
}
