package rawjson

import "cmp"

// Walk reads a JSON text in one pass, however deep it is. It calls scalar for
// each string, number and literal, with the nearest key above it that isn't
// empty, and key, unless nil, for each key. Values are slices of data.
func Walk(data []byte, key func(name string), scalar func(name string, value []byte)) {
	text := View(data)
	// outer is the name of the open container, and enclosing holds those of the ones around it.
	var name, outer string
	var enclosing []string
	for at := 0; at < len(text); {
		end := at + 1
		switch text[at] {
		case ' ', '\t', '\r', '\n', ',', ':':
		case '{', '[':
			enclosing, outer = append(enclosing, outer), name
		case '}', ']':
			if last := len(enclosing) - 1; last >= 0 {
				name, outer, enclosing = outer, enclosing[last], enclosing[:last]
			}
		case '"':
			if end = min(StringEnd(text, at+1)+1, len(text)); byteAt(text, skipSpace(text, end)) != ':' {
				scalar(name, data[at:end])
				break
			}
			given := keyText(data[at:end])
			if name = cmp.Or(given, outer); key != nil {
				key(given)
			}
		default:
			end = valueEnd(text, at)
			scalar(name, data[at:end])
		}
		at = end
	}
}
