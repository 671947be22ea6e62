package upstream

import "github.com/toolfault/toolfault/internal/mcp/wire"

// An expectation tracks the answers that are still missing for one message or
// batch.
type expectation struct {
	missing map[string]bool
	frames  [][]byte
}

// ExpectsReply reports whether a message, or a batch of them, holds a request.
func ExpectsReply(body []byte) bool { return !expect(body).complete() }

func expect(body []byte) *expectation {
	e := &expectation{missing: map[string]bool{}}
	for _, m := range parseFrame(body).messages {
		if m.IsRequest() {
			e.missing[wire.Key(m.ID)] = true
		}
	}
	return e
}

// A parsedFrame is a frame with its messages parsed, so that a large reply is read
// only once.
type parsedFrame struct {
	raw []byte
	// members are the bytes of each of messages.
	members  [][]byte
	messages []wire.Message
	isBatch  bool
}

func parseFrame(raw []byte) parsedFrame {
	frame := parsedFrame{raw: raw, members: wire.Batch(raw)}
	if frame.isBatch = frame.members != nil; !frame.isBatch {
		frame.members = [][]byte{raw}
	}
	for _, member := range frame.members {
		frame.messages = append(frame.messages, wire.Parse(member))
	}
	return frame
}

// parseServerFrame is parseFrame and wire.ParseReply, in one pass for a single valid message.
func parseServerFrame(raw []byte) (parsedFrame, wire.Reply) {
	reply := wire.ParseReply(raw)
	if reply.ID == nil {
		return parseFrame(raw), reply
	}
	return parsedFrame{raw: raw, members: [][]byte{raw}, messages: []wire.Message{reply.Message}}, reply
}

// take keeps a frame if it holds one of the answers. An array, or an error without
// an id, counts as the answer to all requests.
func (e *expectation) take(frame parsedFrame) bool {
	if e.complete() {
		return false
	}
	mine := false
	for _, m := range frame.messages {
		switch {
		case m.IsResponse() && e.missing[wire.Key(m.ID)]:
			delete(e.missing, wire.Key(m.ID))
			mine = true
		case !m.HasID() && m.IsError():
			clear(e.missing)
			mine = true
		}
	}
	if mine {
		e.frames = append(e.frames, frame.raw)
		if frame.isBatch {
			clear(e.missing)
		}
	}
	return mine
}

func (e *expectation) complete() bool { return len(e.missing) == 0 }

// body returns the answers as one message.
func (e *expectation) body() []byte {
	if len(e.frames) == 1 {
		return e.frames[0]
	}
	var all [][]byte
	for _, frame := range e.frames {
		all = append(all, wire.Messages(frame)...)
	}
	return wire.Array(all)
}
