package rawjson

import "strings"

// MaxDepth is the deepest nesting that is treated as JSON. Anything deeper is
// still relayed, as plain bytes.
const MaxDepth = 1000

// Valid reports whether b is one JSON value within MaxDepth. The validators of
// gjson and encoding/json take several times as long, and gjson's has no limit.
func Valid(b []byte) bool { return validate(View(b), nil) }

// IsScalar reports whether text is exactly one JSON string, number or keyword.
func IsScalar(text string) bool { return validValue(text, 0, 0, nil) == len(text) }

// ValidMembers is Valid and Members of an object in one pass. Before visit gets a member that
// is an object, visitInner, unless nil, gets the members of that. Both may be called
// before the text turns out not to be valid.
func ValidMembers(b []byte, visit, visitInner func(key string, value []byte)) bool {
	levels := []memberVisitor{
		func(keyStart, keyEnd, start, end int) { visit(keyText(b[keyStart:keyEnd]), b[start:end]) },
		func(keyStart, keyEnd, start, end int) { visitInner(keyText(b[keyStart:keyEnd]), b[start:end]) },
	}
	if visitInner == nil {
		levels = levels[:1]
	}
	return validate(View(b), levels)
}

// A memberVisitor is told the bounds of a member's quoted key, and of its value.
type memberVisitor func(keyStart, keyEnd, start, end int)

// validate has a visitor for each level of nested objects that is of interest, from the top.
func validate(text string, visit []memberVisitor) bool {
	end := validValue(text, skipSpace(text, 0), MaxDepth, visit)
	return end != invalid && skipSpace(text, end) == len(text)
}

// Each function below returns the end of the value at i, or invalid.
const invalid = -1

func validValue(text string, i, depth int, visit []memberVisitor) int {
	switch byteAt(text, i) {
	case '"':
		return validString(text, i)
	case '{':
		return validContainer(text, i, '}', depth, visit)
	case '[':
		return validContainer(text, i, ']', depth, nil)
	case 't', 'f', 'n':
		return validKeyword(text, i)
	}
	return validNumber(text, i)
}

func validKeyword(text string, i int) int {
	for _, keyword := range [...]string{"true", "false", "null"} {
		if strings.HasPrefix(text[i:], keyword) {
			return i + len(keyword)
		}
	}
	return invalid
}

func validContainer(text string, i int, closing byte, depth int, visit []memberVisitor) int {
	if depth == 0 {
		return invalid
	}
	i = skipSpace(text, i+1)
	if byteAt(text, i) == closing {
		return i + 1
	}
	for {
		keyStart, keyEnd := i, i
		if closing == '}' {
			keyEnd = validString(text, i)
			if keyEnd == invalid {
				return invalid
			}
			i = skipSpace(text, keyEnd)
			if byteAt(text, i) != ':' {
				return invalid
			}
			i = skipSpace(text, i+1)
		}
		start := i
		i = validValue(text, start, depth-1, visit[min(1, len(visit)):])
		if i == invalid {
			return invalid
		}
		if len(visit) > 0 {
			visit[0](keyStart, keyEnd, start, i)
		}
		i = skipSpace(text, i)
		switch byteAt(text, i) {
		case closing:
			return i + 1
		case ',':
			i = skipSpace(text, i+1)
		default:
			return invalid
		}
	}
}

func validString(text string, i int) int {
	if byteAt(text, i) != '"' {
		return invalid
	}
	for i++; ; i += 2 {
		i = skipEscapedQuotes(text, i)
		if byteAt(text, i) == '"' {
			return i + 1
		}
		if byteAt(text, i) != '\\' {
			return invalid
		}
		switch byteAt(text, i+1) {
		case '"', '\\', '/', 'b', 'f', 'n', 'r', 't':
		case 'u':
			for k := i + 2; k < i+6; k++ {
				if !isHexDigit(byteAt(text, k)) {
					return invalid
				}
			}
		default:
			return invalid
		}
	}
}

func validNumber(text string, i int) int {
	if byteAt(text, i) == '-' {
		i++
	}
	if byteAt(text, i) == '0' {
		i++
	} else {
		i = validDigits(text, i)
	}
	if byteAt(text, i) == '.' {
		i = validDigits(text, i+1)
	}
	if c := byteAt(text, i); c == 'e' || c == 'E' {
		c = byteAt(text, i+1)
		if c == '+' || c == '-' {
			i++
		}
		i = validDigits(text, i+1)
	}
	return i
}

func validDigits(text string, start int) int {
	i := start
	for byteAt(text, i)-'0' <= 9 {
		i++
	}
	if i == start {
		return invalid
	}
	return i
}

func skipSpace(text string, i int) int {
	for i < len(text) && isSpace(text[i]) {
		i++
	}
	return i
}

func isHexDigit(c byte) bool {
	return '0' <= c && c <= '9' || 'a' <= c && c <= 'f' || 'A' <= c && c <= 'F'
}

func isSpace(c byte) bool { return c <= ' ' && (c == ' ' || c == '\n' || c == '\r' || c == '\t') }

// byteAt returns 0 outside the text.
func byteAt(text string, i int) byte {
	if uint(i) < uint(len(text)) {
		return text[i]
	}
	return 0
}
