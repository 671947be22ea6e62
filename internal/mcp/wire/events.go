package wire

import (
	"bufio"
	"bytes"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/toolfault/toolfault/internal/rawjson"
)

// EventStream is the media type of server-sent events.
const EventStream = "text/event-stream"

// IsEventStream reports whether a response's header is that of an event stream.
func IsEventStream(header http.Header) bool {
	mediaType, _, _ := strings.Cut(header.Get("Content-Type"), ";")
	return strings.EqualFold(strings.TrimSpace(mediaType), EventStream)
}

// An Event is one block of a server-sent event stream.
type Event struct {
	// Raw is the block as it came, blank line included; nil for an event that
	// was never on a stream.
	Raw  []byte
	Name string
	Data []byte
	// ID and Retry are zero where the block doesn't set them.
	ID    string
	Retry time.Duration
}

// IsMessage reports whether a client would read the event as a message.
func (e Event) IsMessage() bool {
	return (e.Name == "" || e.Name == "message") && len(Trim(e.Data)) > 0
}

// Bytes returns the event as it goes on a stream.
func (e Event) Bytes() []byte {
	if e.Raw != nil {
		return e.Raw
	}
	return append(appendData([]byte("event: message\n"), e.Data), '\n')
}

// WithData returns the event with other data and all its other lines, so that
// a client can still resume from its id.
func (e Event) WithData(data []byte) Event {
	if e.Raw == nil {
		return Event{Data: data}
	}
	if bytes.Equal(e.Data, data) {
		return e
	}
	var raw []byte
	for rest := e.Raw; len(rest) > 0; {
		var line []byte
		line, rest = cutLine(rest)
		if name, _ := cutField(line); len(line) > 0 && name != "data" {
			raw = append(append(raw, line...), '\n')
		}
	}
	e.Raw, e.Data = append(appendData(raw, data), '\n'), data
	return e
}

func appendData(raw, data []byte) []byte {
	return append(append(append(raw, "data: "...), OneLine(data)...), '\n')
}

// lineEnd returns the index of the first CR or LF, or -1.
func lineEnd(b []byte) int {
	// A window keeps a stream that uses only one of the two from being searched
	// to its end for the other, line after line.
	const window = 4 << 10
	for start := 0; start < len(b); start += window {
		part := b[start:min(start+window, len(b))]
		feed := bytes.IndexByte(part, '\n')
		if feed >= 0 {
			part = part[:feed]
		}
		if ret := bytes.IndexByte(part, '\r'); ret >= 0 {
			return start + ret
		}
		if feed >= 0 {
			return start + feed
		}
	}
	return -1
}

func cutLine(b []byte) (line, rest []byte) {
	end := lineEnd(b)
	switch {
	case end < 0:
		return b, nil
	case bytes.HasPrefix(b[end:], []byte("\r\n")):
		return b[:end], b[end+2:]
	default:
		return b[:end], b[end+1:]
	}
}

func cutField(line []byte) (name string, value []byte) {
	before, after, _ := bytes.Cut(bytes.TrimPrefix(line, byteOrderMark), []byte(":"))
	return rawjson.View(before), bytes.TrimPrefix(after, []byte(" "))
}

func parseEvent(raw []byte) Event {
	event := Event{Raw: raw}
	dataLines := 0
	for rest := raw; len(rest) > 0; {
		var line []byte
		line, rest = cutLine(rest)
		switch name, value := cutField(line); name {
		case "data":
			dataLines++
			if dataLines == 1 {
				// Capped, so that a second line is appended to a copy.
				event.Data = value[:len(value):len(value)]
			} else {
				event.Data = append(append(event.Data, '\n'), value...)
			}
		case "event":
			event.Name = string(value)
		case "id":
			event.ID = string(value)
		case "retry":
			if ms, err := strconv.ParseUint(rawjson.View(value), 10, 31); err == nil {
				event.Retry = time.Duration(ms) * time.Millisecond
			}
		}
	}
	return event
}

// An EventReader reads a server-sent event stream. The Raw bytes of its events
// add up to the stream.
type EventReader struct {
	in    *bufio.Reader
	limit int
	// afterReturn is set when the last byte was a CR, whose LF may still come.
	afterReturn bool
}

// NewEventReader reads events whose data is up to limit bytes from in.
func NewEventReader(in io.Reader, limit int) *EventReader {
	return &EventReader{in: bufio.NewReader(in), limit: limit}
}

// Next returns the next event. A comment outside an event comes as an event of
// its own, so that keep-alives aren't held back. An event over the limit gives
// a *TooLargeError. One that the stream's end cuts short is dropped, as every
// client drops it.
func (r *EventReader) Next() (Event, error) {
	block := boundedBuffer{limit: r.limit}
	for first := true; ; first = false {
		lead, err := r.copyLine(&block)
		if err != nil {
			return Event{}, err
		}
		blank := lead == '\r' || lead == '\n'
		if blank || first && lead == ':' {
			event := parseEvent(block.kept)
			if err := block.check(event.Data); err != nil {
				return Event{}, err
			}
			return event, nil
		}
	}
}

// copyLine moves one line and its end to block, and returns its first byte.
func (r *EventReader) copyLine(block *boundedBuffer) (lead byte, err error) {
	for started := false; ; {
		if _, err := r.in.Peek(1); err != nil {
			return 0, err
		}
		buffered, _ := r.in.Peek(r.in.Buffered())
		size, ended := len(buffered), false
		if r.afterReturn && buffered[0] == '\n' {
			size = 1
		} else {
			if !started {
				lead, started = buffered[0], true
			}
			if end := lineEnd(buffered); end >= 0 {
				_, rest := cutLine(buffered[end:])
				size, ended = len(buffered)-len(rest), true
			}
		}
		r.afterReturn = buffered[size-1] == '\r'
		_, _ = block.Write(buffered[:size])
		_, _ = r.in.Discard(size)
		if ended {
			return lead, nil
		}
	}
}
