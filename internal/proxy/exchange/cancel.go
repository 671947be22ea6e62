package exchange

import (
	"context"
	"errors"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// A Cancellation is the cause of a context that the agent ended with
// notifications/cancelled. The upstream that has the request sends Notice on, so
// that it can't arrive before the request.
type Cancellation struct{ Notice *call.Call }

func (*Cancellation) Error() string { return "cancelled by the agent" }

// CancelMessage returns the notifications/cancelled for a request id.
func CancelMessage(id []byte) []byte {
	return wire.RequestMessage(nil, MethodCancelled, rawjson.WithField(nil, "requestId", id))
}

// CancelNotice returns the agent's notifications/cancelled that ended ctx, or nil.
func CancelNotice(ctx context.Context) *call.Call {
	if cancelled, is := errors.AsType[*Cancellation](context.Cause(ctx)); is {
		return cancelled.Notice
	}
	return nil
}
