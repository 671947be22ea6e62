package wire

import (
	"math/bits"
	"strings"

	"github.com/toolfault/toolfault/internal/eight"
)

// StringEnd returns the index of the quote that closes the JSON string whose
// content starts at i, or the length of a text that was cut short.
func StringEnd(text string, i int) int {
	n := strings.IndexByte(text[i:], '"')
	if n < 0 {
		return len(text)
	}
	if n == 0 || text[i+n-1] != '\\' {
		return i + n
	}
	for i < len(text) {
		switch i = skipEscapedQuotes(text, i); {
		case i == len(text) || text[i] == '"':
			return i
		case text[i] == '\\':
			i += 2
		default:
			i++
		}
	}
	return len(text)
}

// PlainEnd returns the index of the next quote, backslash or control character,
// or the length of text.
func PlainEnd(text string, i int) int {
	for ; i+8 <= len(text); i += 8 {
		// A subtraction borrows from the bytes above a hit, but the first hit is exact.
		word := eight.Bytes(text[i : i+8])
		hits := (word - ' '*eight.Each) | (word ^ '"'*eight.Each - eight.Each) | (word ^ '\\'*eight.Each - eight.Each)
		if hits = hits &^ word & eight.HighBits; hits != 0 {
			return i + bits.TrailingZeros64(hits)/8
		}
	}
	for i < len(text) && text[i] >= ' ' && text[i] != '"' && text[i] != '\\' {
		i++
	}
	return i
}

// skipEscapedQuotes is PlainEnd that may also pass over \", of which JSON inside a string is full.
func skipEscapedQuotes(text string, i int) int {
	if i = PlainEnd(text, i); !strings.HasPrefix(text[i:], `\"`) {
		return i
	}
	var afterBackslash uint64
	for ; i+8 <= len(text); i += 8 {
		word := eight.Bytes(text[i : i+8])
		backslashes := eight.Zeros(word ^ '\\'*eight.Each)
		escaped := backslashes<<8 | afterBackslash
		if stops := eight.Zeros(word^'"'*eight.Each) ^ escaped | eight.Zeros(word&(0xe0*eight.Each)); stops != 0 {
			at := bits.TrailingZeros64(stops)
			return i + at/8 - int(escaped>>at&1)
		}
		afterBackslash = backslashes >> 56
	}
	if afterBackslash != 0 {
		return i - 1
	}
	return PlainEnd(text, i)
}
