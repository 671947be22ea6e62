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

// Unescape decodes the content of a JSON string into buffer, which it overwrites.
func Unescape(buffer []byte, raw string) []byte {
	// No escape grows by being decoded, so n never passes i.
	out, n := slices.Grow(buffer[:0], len(raw))[:len(raw)], 0
	for i := 0; i < len(raw); {
		if i+8 <= len(raw) {
			// JSON in a string has an escape every few bytes, so copying eight at a time beats a search.
			word := Word(raw[i : i+8])
			binary.LittleEndian.PutUint64(out[n:], word)
			plain := bits.TrailingZeros64(FirstZeroByte(word^'\\'*EveryByte)) / 8
			if plain == 8 {
				plain = strings.IndexByte(raw[i:], '\\')
				if plain < 0 {
					plain = len(raw) - i
				}
				copy(out[n:], raw[i:i+plain])
			}
			i, n = i+plain, n+plain
			if i == len(raw) {
				break
			}
		}
		switch {
		case raw[i] != '\\':
			out[n], i, n = raw[i], i+1, n+1
		case byteAt(raw, i+1) == '"':
			out[n], i, n = '"', i+2, n+1
		default:
			r, size := escapeAt(raw[i:])
			i, n = i+size, n+utf8.EncodeRune(out[n:], r)
		}
	}
	return out[:n]
}

// Unquote decodes a valid JSON string, and shares its memory if it has no escape.
// Unlike Text, it agrees with Offsets on every length, even that of a lone surrogate.
func Unquote(raw string) string {
	content := raw[1 : len(raw)-1]
	if strings.IndexByte(content, '\\') < 0 {
		return content
	}
	return View(Unescape(nil, content))
}

// Offsets maps places in a decoded string back to its raw content.
type Offsets struct {
	// Raw is the content of a JSON string, without its quotes.
	Raw              string
	rawAt, decodedAt int
}

// InRaw returns the index in Raw of a decoded byte. Calls must come in ascending order.
func (o *Offsets) InRaw(decoded int) int {
	for o.decodedAt < decoded {
		if o.Raw[o.rawAt] != '\\' {
			o.rawAt, o.decodedAt = o.rawAt+1, o.decodedAt+1
			continue
		}
		r, size := escapeAt(o.Raw[o.rawAt:])
		o.rawAt, o.decodedAt = o.rawAt+size, o.decodedAt+utf8.RuneLen(r)
	}
	return o.rawAt
}

// escapeAt decodes the escape that raw begins with. A broken one is a backslash.
func escapeAt(raw string) (r rune, size int) {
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
	r = utf16.DecodeRune(r, low)
	if r == utf8.RuneError {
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
