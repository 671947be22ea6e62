package rawjson

import (
	"math/bits"
	"strings"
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
		i = skipEscapedQuotes(text, i)
		switch {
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

// plainEnd returns the index of the next quote, backslash or control character,
// or the length of text.
func plainEnd(text string, i int) int {
	for ; i+8 <= len(text); i += 8 {
		// A subtraction borrows from the bytes above a hit, but the first hit is exact.
		word := Word(text[i : i+8])
		hits := (word - ' '*EveryByte) | (word ^ '"'*EveryByte - EveryByte) | (word ^ '\\'*EveryByte - EveryByte)
		hits = hits &^ word & HighBits
		if hits != 0 {
			return i + bits.TrailingZeros64(hits)/8
		}
	}
	for i < len(text) && text[i] >= ' ' && text[i] != '"' && text[i] != '\\' {
		i++
	}
	return i
}

// skipEscapedQuotes is like plainEnd, but may also skip \", which is frequent in JSON inside a string.
func skipEscapedQuotes(text string, i int) int {
	i = plainEnd(text, i)
	if !strings.HasPrefix(text[i:], `\"`) {
		return i
	}
	var afterBackslash uint64
	for ; i+8 <= len(text); i += 8 {
		word := Word(text[i : i+8])
		backslashes := ZeroBytes(word ^ '\\'*EveryByte)
		escaped := backslashes<<8 | afterBackslash
		if stops := ZeroBytes(word^'"'*EveryByte) ^ escaped | ZeroBytes(word&(0xe0*EveryByte)); stops != 0 {
			at := bits.TrailingZeros64(stops)
			return i + at/8 - int(escaped>>at&1)
		}
		afterBackslash = backslashes >> 56
	}
	if afterBackslash != 0 {
		return i - 1
	}
	return plainEnd(text, i)
}
