package rawjson

const (
	outlineDepth = 2
	// MaxOutlineString is the length past which a string is left empty in an outline.
	MaxOutlineString    = 1 << 10
	maxOutlineContainer = 16 << 10
	maxOutline          = 1 << 20
)

// An Outliner reduces a stream of JSON to its top two levels, without their long
// strings, in bounded memory. The zero value is ready to use.
type Outliner struct {
	out               []byte
	depth             int
	hiddenBelow       int // while non-zero, what lies at this depth or deeper is left out
	containerStart    int
	stringStart       int
	inString, escaped bool
}

// Outline returns the outline of what was written so far.
func (o *Outliner) Outline() []byte { return o.out }

// Write takes the next part of the stream, and never fails.
func (o *Outliner) Write(p []byte) (int, error) {
	for i := 0; i < len(p); i++ {
		if o.inString && !o.escaped && (o.hiddenBelow != 0 || len(o.out)-o.stringStart > MaxOutlineString) {
			i = plainEnd(View(p), i)
			if i == len(p) {
				break
			}
		}
		if o.inString {
			o.insideString(p[i])
		} else {
			o.outsideString(p[i])
		}
	}
	return len(p), nil
}

func (o *Outliner) insideString(c byte) {
	closing := c == '"' && !o.escaped
	o.escaped = c == '\\' && !o.escaped
	o.inString = !closing
	if o.hiddenBelow != 0 {
		return
	}
	tooLong := len(o.out)-o.stringStart > MaxOutlineString
	if closing && tooLong {
		o.out = o.out[:o.stringStart]
	}
	if closing || !tooLong {
		o.emit(c)
	}
}

func (o *Outliner) outsideString(c byte) {
	opening := c == '{' || c == '['
	if o.depth == 0 && !opening {
		return
	}
	if o.depth == outlineDepth && o.hiddenBelow == 0 && len(o.out)-o.containerStart > maxOutlineContainer {
		o.out, o.hiddenBelow = o.out[:o.containerStart], outlineDepth
	}
	if c == '}' || c == ']' {
		if o.depth == o.hiddenBelow {
			o.hiddenBelow = 0
		}
		o.depth--
	}
	if o.hiddenBelow == 0 && c > ' ' {
		o.emit(c)
	}
	switch {
	case c == '"':
		o.inString, o.stringStart = true, len(o.out)
	case opening:
		o.depth++
		if o.hiddenBelow == 0 && o.depth == outlineDepth {
			o.containerStart = len(o.out)
		} else if o.hiddenBelow == 0 && o.depth > outlineDepth {
			o.hiddenBelow = o.depth
		}
	}
}

func (o *Outliner) emit(c byte) {
	if len(o.out) < maxOutline {
		o.out = append(o.out, c)
	}
}
