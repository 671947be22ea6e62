package names

// IsDigit reports whether c is an ASCII digit.
func IsDigit[C byte | rune](c C) bool { return '0' <= c && c <= '9' }

// IsLetter reports whether c is an ASCII letter.
func IsLetter[C byte | rune](c C) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// IsAlphanumeric reports whether c is an ASCII letter or digit.
func IsAlphanumeric[C byte | rune](c C) bool { return IsDigit(c) || IsLetter(c) }

func isLower(c byte) bool { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }

func toLower(c byte) byte {
	if isUpper(c) {
		return c + 'a' - 'A'
	}
	return c
}

func appendLower(out []byte, text string) []byte {
	for i := range len(text) {
		out = append(out, toLower(text[i]))
	}
	return out
}
