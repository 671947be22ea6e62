package intent

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// Fingerprint returns a text that is equal for arguments that differ only in
// order, spacing, nulls, idempotency keys and volatile values: UUIDs and timestamps.
// Where matters is set, it picks the volatile values that still count, such as
// the UUID of an order that the agent had looked up.
func Fingerprint(tool call.Tool, arguments []byte, matters func(name, value string) bool) string {
	arguments = wire.Trim(arguments)
	if len(arguments) == 0 || string(arguments) == "null" {
		return "{}"
	}
	if !rawjson.Valid(arguments) {
		return string(arguments)
	}
	f := fingerprint{matters: matters}
	if key := findKey(tool, arguments); key != nil {
		f.key = &key[0]
	}
	f.value("", arguments)
	return f.out.String()
}

// Exact is the fingerprint by which a call is a plain repeat of another. It masks
// only what the agent could have made up on the spot.
func (c Context) Exact(tool call.Tool, arguments []byte) string {
	masked := Fingerprint(tool, arguments, func(name, value string) bool { return !c.isMadeUp(name, value) })
	if IsBlank(masked) {
		// A call such as delete(id) says nothing else, so there the id is the point.
		return Fingerprint(tool, arguments, func(_, value string) bool { return containsUUID(value) })
	}
	return masked
}

// IsBlank reports whether a fingerprint holds no value that wasn't masked.
func IsBlank(fingerprint string) bool {
	values := strings.Count(fingerprint, `":`) - strings.Count(fingerprint, `":{`)
	return values == strings.Count(fingerprint, `":*,`)+strings.Count(fingerprint, `":[*,],`)
}

type fingerprint struct {
	out     bytes.Buffer
	matters func(name, value string) bool
	// key is the first byte of the idempotency key's value.
	key *byte
}

func (f *fingerprint) value(name string, raw []byte) {
	switch raw[0] {
	case '{':
		f.object(raw)
	case '[':
		f.out.WriteByte('[')
		rawjson.Members(raw, func(_ string, element []byte) {
			f.value(name, element)
			f.out.WriteByte(',')
		})
		f.out.WriteByte(']')
	case '"':
		if text := rawjson.Text(raw); f.isMasked(name, text, isVolatile(name, text)) {
			f.out.WriteByte('*')
		} else {
			f.out.Write(rawjson.Quote(text))
		}
	case 't', 'f', 'n':
		f.out.Write(raw)
	default:
		if f.isMasked(name, string(raw), isVolatile(name, string(raw))) {
			f.out.WriteByte('*')
		} else {
			f.out.WriteString(wire.Key(raw))
		}
	}
}

func (f *fingerprint) isMasked(name, value string, volatile bool) bool {
	return volatile && (f.matters == nil || !f.matters(name, value))
}

func (f *fingerprint) object(raw []byte) {
	members := map[string][]byte{}
	rawjson.Members(raw, func(name string, member []byte) {
		if &member[0] != f.key && string(member) != "null" {
			members[name] = member
		}
	})
	f.out.WriteByte('{')
	for _, name := range slices.Sorted(maps.Keys(members)) {
		f.out.Write(rawjson.Quote(name))
		f.out.WriteByte(':')
		f.value(name, members[name])
		f.out.WriteByte(',')
	}
	f.out.WriteByte('}')
}
