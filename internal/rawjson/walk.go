package rawjson

import (
	"bytes"
	"cmp"
	"slices"
)

// Walk reads a JSON text in one pass, however deep it is. It calls scalar for
// each string, number and literal, with the nearest key above it that isn't
// empty, and key, unless nil, for each key. Values are slices of data.
func Walk(data []byte, key func(name string), scalar func(name string, value []byte)) {
	text := View(data)
	// outer is the name of the open container, and enclosing holds those of the ones around it.
	var name, outer string
	var enclosing []string
	for t := NextToken(text, 0); t.Kind != EndOfText; t = NextToken(text, t.Next()) {
		switch t.Kind {
		case BeginObject, BeginArray:
			enclosing, outer = append(enclosing, outer), name
		case EndObject, EndArray:
			if last := len(enclosing) - 1; last >= 0 {
				name, outer, enclosing = outer, enclosing[last], enclosing[:last]
			}
		case Key:
			given := keyText(data[t.Start-1 : t.Next()])
			name = cmp.Or(given, outer)
			if key != nil {
				key(given)
			}
		case String:
			scalar(name, data[t.Start-1:min(t.Next(), len(data))])
		default:
			t.End = valueEnd(text, t.Start) // an invalid value is passed on whole
			scalar(name, data[t.Start:t.End])
		}
	}
}

// ChangeStrings returns a copy of a JSON text in which the raw content of each
// key and string is replaced by what change returns for it.
func ChangeStrings(data []byte, change func(content []byte) []byte) []byte {
	text := View(data)
	changed, done := make([]byte, 0, len(data)), 0
	for t := NextToken(text, 0); t.Kind != EndOfText; t = NextToken(text, t.Next()) {
		if t.Kind == Key || t.Kind == String {
			changed = append(append(changed, data[done:t.Start]...), change(data[t.Start:t.End])...)
			done = t.End
		}
	}
	return append(changed, data[done:]...)
}

// MapScalars returns a compact copy of valid JSON with what change makes of each string, number and
// keyword, given its nearest key.
func MapScalars(data []byte, change func(key string, value []byte) []byte) []byte {
	return mapScalars("", bytes.TrimSpace(data), change)
}

func mapScalars(key string, value []byte, change func(key string, value []byte) []byte) []byte {
	switch value[0] {
	case '{':
		var members []Member
		Members(value, func(key string, member []byte) {
			members = append(members, Member{key, mapScalars(key, member, change)})
		})
		return Object(members)
	case '[':
		var elements [][]byte
		Members(value, func(_ string, element []byte) { elements = append(elements, mapScalars(key, element, change)) })
		return slices.Concat([]byte("["), bytes.Join(elements, []byte(",")), []byte("]"))
	}
	return change(key, value)
}
