package wire

import (
	"fmt"

	"github.com/toolfault/toolfault/internal/rawjson"
)

// A TooLargeError stands for a message that was skipped and not kept. The
// reader that returned it can go on to the next message.
type TooLargeError struct {
	Limit int
	// Outline is the message's top two levels without their long strings:
	// enough to find its id, wherever that stood.
	Outline []byte
}

func (e *TooLargeError) Error() string {
	size := fmt.Sprintf("%d bytes", e.Limit)
	if e.Limit%(1<<20) == 0 {
		size = fmt.Sprintf("%d MiB", e.Limit>>20)
	}
	return "message is over the limit of " + size + " (raise it with --max-message-size)"
}

// A boundedBuffer collects a message until it passes its limit, and outlines
// it from then on.
type boundedBuffer struct {
	limit    int
	kept     []byte
	overflow *rawjson.Outliner
}

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if b.overflow == nil && len(b.kept)+len(p) > b.limit+framingAllowance {
		b.overflow = &rawjson.Outliner{}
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
func (b *boundedBuffer) check(message []byte) error {
	if b.overflow == nil && len(message) <= b.limit {
		return nil
	}
	if b.overflow == nil {
		b.overflow = &rawjson.Outliner{}
		_, _ = b.overflow.Write(message)
	}
	return &TooLargeError{Limit: b.limit, Outline: b.overflow.Outline()}
}
