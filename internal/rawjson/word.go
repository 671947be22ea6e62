package rawjson

// These look at eight bytes at once, as one number. Nearly all of a large message
// is inside strings, and a byte at a time is too slow for those.

const (
	// EveryByte times a byte is that byte eight times over.
	EveryByte = 0x0101010101010101
	// HighBits has the high bit of each byte.
	HighBits = 0x80 * EveryByte
)

// Word returns the first eight bytes of b, the first of them lowest.
func Word(b string) uint64 {
	return uint64(b[7])<<56 | uint64(b[6])<<48 | uint64(b[5])<<40 | uint64(b[4])<<32 |
		uint64(b[3])<<24 | uint64(b[2])<<16 | uint64(b[1])<<8 | uint64(b[0])
}

// ZeroBytes returns the high bit of each byte of word that is zero.
func ZeroBytes(word uint64) uint64 { return ^(word&^HighBits + 0x7f*EveryByte | word) & HighBits }

// FirstZeroByte is a quicker ZeroBytes, which is exact only up to the first zero byte.
func FirstZeroByte(word uint64) uint64 { return (word - EveryByte) &^ word & HighBits }
