package rawjson

import "bytes"

// Members calls visit for each member of an object, or with an empty key for
// each element of an array. Values are slices of the container. It doesn't
// validate: for a damaged container it visits the members that it can read.
func Members(container []byte, visit func(key string, value []byte)) {
	text := View(container)
	isObject := byteAt(text, 0) == '{'
	if !isObject && byteAt(text, 0) != '[' {
		return
	}
	for i := 1; ; {
		var key string
		if isObject {
			for i < len(text) && text[i] != '"' && text[i] != '}' {
				i++
			}
			if byteAt(text, i) != '"' {
				return
			}
			end := StringEnd(text, i+1)
			if end == len(text) {
				return
			}
			key, i = keyText(container[i:end+1]), end+1
		}
		for c := byteAt(text, i); c == ':' || c == ',' || isSpace(c); c = byteAt(text, i) {
			i++
		}
		end := valueEnd(text, i)
		if end == i {
			return
		}
		visit(key, container[i:end])
		i = end
	}
}

// keyText is Text without the copy, where there is no escape.
func keyText(quoted []byte) string {
	if bytes.IndexByte(quoted, '\\') >= 0 {
		return Text(quoted)
	}
	return View(quoted[1 : len(quoted)-1])
}

// valueEnd returns the end of the value at i, or i if there is none. A container
// that was cut short runs to the end of the text.
func valueEnd(text string, start int) int {
	i := start
	switch byteAt(text, i) {
	case '"':
		i = StringEnd(text, i+1)
		if i == len(text) {
			return start
		}
		return i + 1
	case '{', '[':
		for depth := 0; i < len(text); i++ {
			switch text[i] {
			case '"':
				i = StringEnd(text, i+1)
			case '{', '[':
				depth++
			case '}', ']':
				depth--
				if depth == 0 {
					return i + 1
				}
			}
		}
		return len(text)
	}
	for i < len(text) && !endsValue(text[i]) {
		i++
	}
	return i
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
