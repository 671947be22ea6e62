package exchange

import (
	"bytes"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// ErrClosing is the reason given for a message that arrives or is pending at shutdown.
var ErrClosing = errors.New("the shim is shutting down")

// Accepted is the reply to a message that has nothing more coming.
func Accepted() call.Reply { return call.Reply{Status: http.StatusAccepted, Effect: call.Unknown} }

// IsAccepted reports whether a reply is an empty 202.
func IsAccepted(reply call.Reply) bool {
	return reply.Status == http.StatusAccepted && len(reply.Body) == 0
}

// Silent is the reply with which the agent is sent nothing.
func Silent(effect call.Effect) call.Reply { return call.Reply{Ending: call.Silent, Effect: effect} }

// Refused is the shim's own answer to a message that it won't pass on.
func Refused(id []byte, status, code int, err error) call.Reply {
	body := wire.OwnErrorMessage(id, code, err.Error())
	return call.Reply{Body: body, Status: status, Effect: call.NotRun, Err: err}
}

// Unanswered is the shim's own answer when the server gave none.
func Unanswered(id []byte, effect call.Effect, err error) call.Reply {
	reply := Refused(id, http.StatusBadGateway, wire.InternalError, err)
	reply.Effect = effect
	if IsTooLarge(err) {
		reply.Status = 0 // the server is healthy, and some clients end the session on a 5xx
	}
	return reply
}

// Answered is a server's own answer. An error that follows a cancellation may
// only acknowledge it, and so says nothing of what was done by then.
func Answered(m wire.Reply, status int, header http.Header, cancelled bool) call.Reply {
	reply := call.Reply{Body: m.Frame, Status: status, Header: header, Effect: effectOf(m, status)}
	if cancelled && reply.Effect == call.Failed {
		reply.Effect = call.Unknown
	}
	return reply
}

func effectOf(m wire.Reply, status int) call.Effect {
	switch {
	case status >= http.StatusInternalServerError, status == http.StatusSeeOther, status == http.StatusRequestTimeout:
		return call.Unknown
	case status >= http.StatusMultipleChoices:
		return call.Failed
	case m.Error != nil && leavesOutcomeOpen(m.Message):
		return call.Unknown
	case m.Error != nil, m.IsToolError():
		return call.Failed
	case m.Result != nil:
		return call.Committed
	}
	return call.Unknown
}

// leavesOutcomeOpen reports whether an error fails to say what the server did.
// That holds for an internal error, and for a gateway's report that the server
// behind it disconnected or timed out, for which the SDKs use these two codes.
func leavesOutcomeOpen(m wire.Message) bool {
	const connectionClosed, requestTimeout = -32000, -32001
	switch m.ErrorCode() {
	case wire.InternalError:
		return true
	case connectionClosed, requestTimeout:
		text := strings.ToLower(rawjson.Text(rawjson.Field(m.Error, "message")))
		return strings.Contains(text, "timed out") || strings.Contains(text, "timeout") || strings.Contains(text, "closed")
	}
	return false
}

// AsMessage gives an HTTP server's reply a body that answers the request, for
// an agent that will see neither its status nor its headers.
func AsMessage(id []byte, reply call.Reply) call.Reply {
	if id == nil || reply.Status == 0 || reply.Ending != call.Answered {
		return reply
	}
	switch m, _ := wire.ParseValid(reply.Body); {
	case m.IsResponse() && wire.Key(m.ID) == wire.Key(id) && (m.IsError() || reply.Status < http.StatusMultipleChoices):
	case m.IsError():
		reply.Body = wire.FailureMessage(id, m.Error)
	default:
		detail := excerpt(reply.Body)
		if reply.Status < http.StatusMultipleChoices {
			detail = strings.TrimSpace("the server sent no JSON-RPC reply. " + detail)
		}
		reply.Body = wire.StatusMessage(id, reply.Status, wire.RetryAfter(reply.Header, time.Now()), detail)
	}
	return reply
}

// excerpt returns the start of a body, on one line.
func excerpt(body []byte) string {
	const longest = 300
	start := bytes.Join(bytes.Fields(body[:min(len(body), longest)]), []byte(" "))
	return strings.ToValidUTF8(string(start), "")
}

// IsTooLarge reports whether err is about a message over the size limit.
func IsTooLarge(err error) bool {
	_, is := errors.AsType[*wire.TooLargeError](err)
	return is
}
