// Package wire reads and writes MCP's framing and envelopes: JSON-RPC messages,
// lines and server-sent events.
package wire

import "bytes"

var byteOrderMark = []byte("\xef\xbb\xbf")

// Trim returns the part of a frame that holds its JSON: no byte order mark,
// no line end, no padding.
func Trim(frame []byte) []byte {
	return bytes.Trim(bytes.TrimPrefix(frame, byteOrderMark), " \t\r\n")
}

// OneLine returns a message with no line break inside it. Outside strings they
// are mere white space, and inside strings JSON has none.
func OneLine(message []byte) []byte {
	message = Trim(message)
	if bytes.IndexByte(message, '\n') < 0 && bytes.IndexByte(message, '\r') < 0 {
		return message
	}
	flat := bytes.Clone(message)
	for i, c := range flat {
		if c == '\n' || c == '\r' {
			flat[i] = ' '
		}
	}
	return flat
}
