package exchange

import "github.com/toolfault/toolfault/internal/mcp/wire"

// ParseReply is wire.ParseReply, but remembers the latest reply. The upstream,
// Rounds and the ledger all ask about the same one, which may be megabytes long.
func (x *Exchange) ParseReply(frame []byte) wire.Reply {
	if known := x.parsedReply.Load(); known != nil && SameSlice(known.Frame, frame) {
		return *known
	}
	reply := wire.ParseReply(frame)
	x.RememberReply(reply)
	return reply
}

// RememberReply implements Caller.
func (x *Exchange) RememberReply(reply wire.Reply) { x.parsedReply.Store(&reply) }
