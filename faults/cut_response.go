package faults

import (
	"context"
	"unicode/utf8"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
)

// cutResponse cuts between characters, so that what breaks is the JSON and not a client's decoder of text.
func cutResponse(ctx context.Context, f *firing) call.Reply {
	f.call.Agent.Withhold()
	reply := f.next.RoundTrip(ctx, f.call)
	message := wire.Trim(reply.Body)
	if !answered(reply) || len(message) == 0 {
		return f.pass(reply)
	}
	half := len(message) / 2
	for half > 0 && !utf8.RuneStart(message[half]) {
		half--
	}
	f.fired()
	reply.Body = message[:half:half]
	return reply
}
