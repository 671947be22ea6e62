package wire

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/toolfault/toolfault/internal/rawjson"
)

const (
	readBuffer = 64 << 10
	// maxSpareBytes keeps a LineReader from holding on to the buffer of a huge line.
	maxSpareBytes = 4 << 20
)

// A LineReader reads the frames of the stdio transport.
type LineReader struct {
	in    *bufio.Reader
	limit int
	// spare is where a line is collected, so that only its final size is allocated.
	spare []byte
}

// NewLineReader reads lines of up to limit bytes from in.
func NewLineReader(in io.Reader, limit int) *LineReader {
	return &LineReader{in: bufio.NewReaderSize(in, readBuffer), limit: limit}
}

// Next returns the next line with its line end, in memory of its own. The last
// line may lack the end. A line over the limit gives a *TooLargeError.
func (r *LineReader) Next() ([]byte, error) {
	line := boundedBuffer{limit: r.limit, kept: r.spare[:0]}
	for {
		part, err := r.in.ReadSlice('\n')
		_, _ = line.Write(part)
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if tooLarge := line.check(bytes.TrimRight(line.kept, "\r\n")); tooLarge != nil {
			return nil, tooLarge
		}
		if len(line.kept) == 0 {
			return nil, err
		}
		if cap(line.kept) > maxSpareBytes {
			return line.kept, nil
		}
		r.spare = line.kept
		return bytes.Clone(line.kept), nil
	}
}

// Line returns a message as one frame of the stdio transport. A frame that was
// read as a line is returned as it is.
func Line(message []byte) []byte {
	if len(message) > 0 && bytes.IndexByte(message, '\n') == len(message)-1 {
		return message
	}
	flat := OneLine(message)
	return append(flat[:len(flat):len(flat)], '\n')
}

// ReadBody reads an HTTP body of up to limit bytes; length is its declared
// size, or negative. Past the limit it gives a *TooLargeError, after reading on
// for a bounded stretch in search of the message's id.
func ReadBody(in io.Reader, length int64, limit int) ([]byte, error) {
	body := boundedBuffer{limit: limit}
	if length > int64(limit) {
		body.overflow = &rawjson.Outliner{}
	}
	if body.overflow == nil && length >= 0 && length <= readBuffer {
		body.kept = make([]byte, length)
		if _, err := io.ReadFull(in, body.kept); err != nil {
			return nil, err
		}
	} else if _, err := io.Copy(&body, io.LimitReader(in, 2*int64(limit)+1<<20)); err != nil {
		return nil, err
	}
	if err := body.check(body.kept); err != nil {
		return nil, err
	}
	return body.kept, nil
}
