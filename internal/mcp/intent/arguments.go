// Package intent tells what a call is meant to do: whether two calls ask for the
// same thing, and how much of it may have happened.
package intent

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// IsKey reports whether an argument's name is a usual one for an idempotency key.
func IsKey(name string) bool {
	name = names.Fold(name)
	switch strings.TrimPrefix(name, "x") {
	case "requestid", "requestkey", "requesttoken", "clientrequestid", "clientrequesttoken", "clienttoken", "clientmutationid", "nonce":
		return true
	}
	return strings.Contains(name, "idempoten") || strings.HasPrefix(name, "idem") || strings.Contains(name, "dedup")
}

// Key returns the raw value of a call's idempotency key, or "". The path is the
// one that the config gives, if any.
func Key(arguments []byte, path string) string {
	if !rawjson.Valid(arguments) {
		return ""
	}
	key := ""
	if path != "" {
		key = rawjson.Get(arguments, path).Raw
	} else {
		key = findKey(arguments)
	}
	if key == "null" || key == `""` {
		return ""
	}
	return strings.Clone(key)
}

func findKey(value []byte) (key string) {
	rawjson.Members(value, func(name string, member []byte) {
		if key == "" && IsKey(name) {
			key = rawjson.View(member)
		} else if key == "" && member[0] == '{' {
			key = findKey(member)
		}
	})
	return key
}

// Fingerprint returns a text that is equal for arguments that differ only in
// order, spacing, nulls, idempotency keys and volatile values: UUIDs and timestamps.
// Where matters is set, it picks the volatile values that still count, such as
// the UUID of an order that the agent had looked up.
func Fingerprint(arguments []byte, keyPath string, matters func(name, value string) bool) string {
	arguments = wire.Trim(arguments)
	if len(arguments) == 0 || string(arguments) == "null" {
		return "{}"
	}
	if !rawjson.Valid(arguments) {
		return string(arguments)
	}
	f := fingerprint{matters: matters, configured: keyPath != ""}
	if key := rawjson.Get(arguments, keyPath); f.configured && key.Index > 0 {
		f.key = &arguments[key.Index]
	}
	f.value("", arguments)
	return f.out.String()
}

// IsBlank reports whether a fingerprint holds no value that wasn't masked.
func IsBlank(fingerprint string) bool {
	values := strings.Count(fingerprint, `":`) - strings.Count(fingerprint, `":{`)
	return values == strings.Count(fingerprint, `":*,`)+strings.Count(fingerprint, `":[*,],`)
}

type fingerprint struct {
	out     bytes.Buffer
	matters func(name, value string) bool
	// key is the first byte of the configured key's value.
	key        *byte
	configured bool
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
		if text := rawjson.Text(raw); f.isMasked(name, text, names.IsUUID(text) || isTimestamp(text) || NamesTheMoment(name)) {
			f.out.WriteByte('*')
		} else {
			f.out.Write(rawjson.Quote(text))
		}
	case 't', 'f', 'n':
		f.out.Write(raw)
	default:
		if f.isMasked(name, string(raw), NamesTheMoment(name)) {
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
		if isKey := &member[0] == f.key || !f.configured && IsKey(name); !isKey && string(member) != "null" {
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

// NamesTheMoment reports whether an argument is the time of the call itself.
func NamesTheMoment(name string) bool {
	switch names.Fold(name) {
	case "timestamp", "now", "requestedat", "requesttime", "sentat", "submittedat", "createdat", "clienttime":
		return true
	}
	return false
}

// isTimestamp reports whether a text starts with a date and a time to the second.
func isTimestamp(text string) bool {
	if len(text) < len(time.DateTime) || len(text) > len(time.RFC3339Nano) {
		return false
	}
	_, err := time.Parse(time.DateTime, strings.Replace(text[:len(time.DateTime)], "T", " ", 1))
	return err == nil
}
