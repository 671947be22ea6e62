package shim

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

// lateReplyWindow is how long a call that the agent gave up is still listened
// for, since the answer says whether it ran.
const lateReplyWindow = 5 * time.Minute

var errClosing = errors.New("the shim is shutting down")

// accepted is the reply to a message that has nothing more coming.
func accepted() call.Reply { return call.Reply{Status: http.StatusAccepted, Effect: call.Unknown} }

func isAccepted(reply call.Reply) bool {
	return reply.Status == http.StatusAccepted && len(reply.Body) == 0
}

func silence(effect call.Effect) call.Reply { return call.Reply{Ending: call.Silent, Effect: effect} }

// refused is the shim's own answer to a message that it won't pass on.
func refused(id []byte, status, code int, err error) call.Reply {
	body := wire.ErrorMessage(id, code, "toolfault: "+err.Error(), nil)
	return call.Reply{Body: body, Status: status, Effect: call.NotRun, Err: err}
}

// unanswered is the shim's own answer when the server gave none.
func unanswered(id []byte, effect call.Effect, err error) call.Reply {
	reply := refused(id, http.StatusBadGateway, wire.InternalError, err)
	reply.Effect = effect
	if isTooLarge(err) {
		reply.Status = 0 // some clients end the session on a 5xx, and the server is well
	}
	return reply
}

// answered is a server's own answer. An error that follows a cancellation may
// only acknowledge it, and so says nothing of what was done by then.
func answered(body []byte, status int, header http.Header, cancelled bool) call.Reply {
	reply := call.Reply{Body: body, Status: status, Header: header, Effect: effectOf(body, status)}
	if cancelled && reply.Effect == call.Failed {
		reply.Effect = call.Unknown
	}
	return reply
}

func effectOf(body []byte, status int) call.Effect {
	switch {
	case status >= http.StatusInternalServerError, status == http.StatusSeeOther, status == http.StatusRequestTimeout:
		return call.Unknown
	case status >= http.StatusMultipleChoices:
		return call.Failed
	}
	switch m, _ := wire.ParseValid(body); {
	case m.Error != nil && hidesOutcome(m):
		return call.Unknown
	case m.Error != nil, m.IsToolError():
		return call.Failed
	case m.Result != nil:
		return call.Committed
	}
	return call.Unknown
}

// hidesOutcome reports whether an error leaves open what the server did: an
// internal error, or a gateway's word that it lost or timed out on the server
// behind it, for which the SDKs have these two codes.
func hidesOutcome(m wire.Message) bool {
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

// asMessage gives an HTTP server's reply a body that answers the request, for
// an agent that will see neither its status nor its headers.
func asMessage(id []byte, reply call.Reply) call.Reply {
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

func isTooLarge(err error) bool {
	_, is := errors.AsType[*wire.TooLargeError](err)
	return is
}
