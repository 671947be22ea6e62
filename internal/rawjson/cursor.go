package rawjson

// A Cursor reads a text piece by piece, for a parser that must reject anything but JSON.
type Cursor struct {
	Text string
	// At is the index of the next byte to read.
	At int
}

// Peek skips white space and returns the next byte, or 0 at the end.
func (c *Cursor) Peek() byte {
	c.At = skipSpace(c.Text, c.At)
	return byteAt(c.Text, c.At)
}

// Take reads past the next byte if it is the wanted one, and reports whether it was.
func (c *Cursor) Take(wanted byte) bool {
	if c.Peek() != wanted {
		return false
	}
	c.At++
	return true
}

// Scalar reads a string, number or keyword, and returns it as it is written.
// If it is not valid, the result is "" and the cursor is past it all the same.
func (c *Cursor) Scalar() string {
	isString := c.Peek() == '"'
	start, end := c.At, c.At
	if isString {
		end = plainEnd(c.Text, start+1)
		for byteAt(c.Text, end) == '\\' {
			end = plainEnd(c.Text, end+2)
		}
		end = min(end+1, len(c.Text))
	} else {
		for b := byteAt(c.Text, end); isNumberByte(b) || 'a' <= b && b <= 'z'; b = byteAt(c.Text, end) {
			end++
		}
	}
	c.At = end
	if raw := c.Text[start:end]; IsScalar(raw) {
		return raw
	}
	return ""
}
