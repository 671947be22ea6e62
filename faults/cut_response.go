package faults

import (
	"context"
	"unicode/utf8"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
)

// cutResponse keeps the first half of the reply. It cuts between characters, so that the client fails
// on the JSON and not on invalid UTF-8.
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
