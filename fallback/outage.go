package fallback

import (
	"fmt"
	"net/http"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
)

func (s *stage) isFailoverReason(reply call.Reply) bool {
	if reply.Source == call.Missed {
		return false // a gap in a recording is not an outage, and the secondary may be a real server
	}
	if isOutage(reply) {
		return true
	}
	m := wire.Parse(reply.Body)
	return s.rules.OnToolError && (m.IsToolError() || m.IsError() || m.Result != nil && reply.Effect == call.Failed)
}

// isOutage reports whether a reply shows that the server is out of service, as
// opposed to being the server's answer to the call.
func isOutage(reply call.Reply) bool {
	switch {
	case reply.Err != nil, reply.Outage, reply.Ending != call.Answered, reply.Status >= http.StatusInternalServerError,
		reply.Status == http.StatusTooManyRequests, reply.Status == http.StatusRequestTimeout:
		return true
	case reply.Effect == call.Committed && !reply.Altered:
		return false
	}
	m, _ := wire.ParseValid(reply.Body)
	if reply.Status >= http.StatusMultipleChoices {
		return reply.Status == http.StatusNotFound && m.ErrorCode() != wire.MethodNotFound
	}
	timedOut := (m.IsError() || m.IsToolError()) && reply.Effect == call.Unknown
	return m.ErrorCode() == wire.InternalError || timedOut || m.Result == nil && m.Error == nil
}

// bothDown returns one error that reports both failures. It is a tool error if the
// primary's was, so that the model gets to read it.
func bothDown(c *call.Call, secondary string, first, second call.Reply) call.Reply {
	text := fmt.Sprintf("%s got no result from %s (%s) or from its fallback %s (%s)", c.Tool.Name, c.Server, describeFailure(first), secondary, describeFailure(second))
	reply := call.Reply{Effect: second.Effect, Outage: true, Altered: first.Altered || second.Altered}
	if wire.Parse(first.Body).IsToolError() {
		result := fmt.Appendf(nil, `{"content":[%s],"isError":true}`, wire.TextBlock(text))
		if c.Stateless {
			result = wire.StatelessResult(c.Method, result)
		}
		reply.Body = wire.ResultMessage(c.ID, result)
	} else {
		reply.Body = wire.ErrorMessage(c.ID, wire.InternalError, text, nil)
	}
	return reply
}

func describeFailure(reply call.Reply) string {
	m := wire.Parse(reply.Body)
	switch {
	case reply.Err != nil:
		return reply.Err.Error()
	case reply.Ending == call.Silent:
		return "no answer"
	case reply.Ending == call.Dropped:
		return "connection closed"
	case m.IsError():
		return rawjson.Text(rawjson.Field(m.Error, "message"))
	case m.IsToolError():
		return rawjson.Get(m.Result, "content.0.text").String()
	case reply.Status >= http.StatusMultipleChoices:
		return fmt.Sprintf("HTTP %d", reply.Status)
	}
	return "an unreadable reply"
}
