// Package eight looks at eight bytes at once, as one number. Nearly all of a
// large message is inside strings, and a byte at a time is too slow for those.
package eight

const (
	// Each times a byte is that byte eight times over.
	Each = 0x0101010101010101
	// HighBits has the high bit of each byte.
	HighBits = 0x80 * Each
)

// Bytes returns the first eight bytes of b, the first of them lowest.
func Bytes(b string) uint64 {
	return uint64(b[7])<<56 | uint64(b[6])<<48 | uint64(b[5])<<40 | uint64(b[4])<<32 |
		uint64(b[3])<<24 | uint64(b[2])<<16 | uint64(b[1])<<8 | uint64(b[0])
}

// Zeros returns the high bit of each byte of word that is zero.
func Zeros(word uint64) uint64 { return ^(word&^HighBits + 0x7f*Each | word) & HighBits }
