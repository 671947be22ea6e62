package rawjson

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Unescape decodes the content of a JSON string into a buffer, whose own content is lost.
func Unescape(buffer []byte, raw string) []byte {
	// No escape grows by being decoded, so n never passes i.
	out, n := slices.Grow(buffer[:0], len(raw))[:len(raw)], 0
	for i := 0; i < len(raw); {
		if i+8 <= len(raw) {
			// Between the escapes of JSON in a string there is too little for a search to pay.
			word := Word(raw[i : i+8])
			binary.LittleEndian.PutUint64(out[n:], word)
			plain := bits.TrailingZeros64(ZeroBytes(word^'\\'*EveryByte)) / 8
			if plain == 8 {
				if plain = strings.IndexByte(raw[i:], '\\'); plain < 0 {
					plain = len(raw) - i
				}
				copy(out[n:], raw[i:i+plain])
			}
			if i, n = i+plain, n+plain; i == len(raw) {
				break
			}
		}
		switch {
		case raw[i] != '\\':
			out[n], i, n = raw[i], i+1, n+1
		case byteAt(raw, i+1) == '"':
			out[n], i, n = '"', i+2, n+1
		default:
			r, size := EscapeAt(raw[i:])
			i, n = i+size, n+utf8.EncodeRune(out[n:], r)
		}
	}
	return out[:n]
}

// EscapeAt decodes the escape that raw begins with. A broken one is a backslash.
func EscapeAt(raw string) (r rune, size int) {
	switch c := byteAt(raw, 1); c {
	case '"', '\\', '/':
		return rune(c), 2
	case 'n', 't', 'r', 'b', 'f':
		return rune("\n\t\r\b\f"[strings.IndexByte("ntrbf", c)]), 2
	}
	r, ok := codeUnit(raw)
	if !ok {
		return '\\', 1
	}
	if !utf16.IsSurrogate(r) {
		return r, 6
	}
	low, _ := codeUnit(raw[6:])
	if r = utf16.DecodeRune(r, low); r == utf8.RuneError {
		return r, 6
	}
	return r, 12
}

func codeUnit(raw string) (rune, bool) {
	if len(raw) < 6 || raw[:2] != `\u` {
		return 0, false
	}
	unit, err := strconv.ParseUint(raw[2:6], 16, 16)
	return rune(unit), err == nil
}
