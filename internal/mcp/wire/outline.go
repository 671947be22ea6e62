package wire

import (
	"fmt"

	"github.com/toolfault/toolfault/internal/rawjson"
)

// A TooLargeError stands for a message that was read past and not kept. The
// reader that returned it can go on to the next message.
type TooLargeError struct {
	Limit int
	// Outline is the message's top two levels without their long strings:
	// enough to tell whose it was, wherever the id stood.
	Outline []byte
}

func (e *TooLargeError) Error() string {
	size := fmt.Sprintf("%d bytes", e.Limit)
	if e.Limit%(1<<20) == 0 {
		size = fmt.Sprintf("%d MiB", e.Limit>>20)
	}
	return "message is over the limit of " + size + " (raise it with --max-message-size)"
}

const (
	outlineDepth     = 2
	outlineString    = 1 << 10
	outlineContainer = 16 << 10
	outlineTotal     = 1 << 20
)

// An outliner boils a stream of JSON down to an outline, in bounded memory.
type outliner struct {
	out               []byte
	depth             int
	hiddenBelow       int // while non-zero, what lies at this depth or deeper is left out
	containerStart    int
	stringStart       int
	inString, escaped bool
}

func (o *outliner) Write(p []byte) (int, error) {
	for i := 0; i < len(p); i++ {
		if o.inString && !o.escaped && (o.hiddenBelow != 0 || len(o.out)-o.stringStart > outlineString) {
			if i = rawjson.PlainEnd(rawjson.View(p), i); i == len(p) {
				break
			}
		}
		if o.inString {
			o.inside(p[i])
		} else {
			o.outside(p[i])
		}
	}
	return len(p), nil
}

func (o *outliner) inside(c byte) {
	closing := c == '"' && !o.escaped
	o.escaped = c == '\\' && !o.escaped
	o.inString = !closing
	if o.hiddenBelow != 0 {
		return
	}
	tooLong := len(o.out)-o.stringStart > outlineString
	if closing && tooLong {
		o.out = o.out[:o.stringStart]
	}
	if closing || !tooLong {
		o.emit(c)
	}
}

func (o *outliner) outside(c byte) {
	opening := c == '{' || c == '['
	if o.depth == 0 && !opening {
		return
	}
	if o.depth == outlineDepth && o.hiddenBelow == 0 && len(o.out)-o.containerStart > outlineContainer {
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

func (o *outliner) emit(c byte) {
	if len(o.out) < outlineTotal {
		o.out = append(o.out, c)
	}
}

// A bounded buffer collects a message until it passes its limit, and outlines
// it from then on.
type bounded struct {
	limit    int
	kept     []byte
	overflow *outliner
}

func (b *bounded) Write(p []byte) (int, error) {
	if b.overflow == nil && len(b.kept)+len(p) > b.limit+framingAllowance {
		b.overflow = &outliner{}
		_, _ = b.overflow.Write(b.kept)
		b.kept = nil
	}
	if b.overflow != nil {
		return b.overflow.Write(p)
	}
	if need := len(b.kept) + len(p); need > cap(b.kept) && len(b.kept) > 0 {
		// append grows large slices by a quarter, which copies them many times over.
		b.kept = append(make([]byte, 0, min(4*need, b.limit+framingAllowance)), b.kept...)
	}
	b.kept = append(b.kept, p...)
	return len(p), nil
}

// framingAllowance keeps a line end or an event's field names from counting
// against the limit of the message inside.
const framingAllowance = 1 << 10

// check returns a TooLargeError if the buffer overflowed, or if message, the
// part of it that counts, is over the limit.
func (b *bounded) check(message []byte) error {
	if b.overflow == nil && len(message) <= b.limit {
		return nil
	}
	if b.overflow == nil {
		b.overflow = &outliner{}
		_, _ = b.overflow.Write(message)
	}
	return &TooLargeError{Limit: b.limit, Outline: b.overflow.out}
}
