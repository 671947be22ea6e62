package upstream

import (
	"context"
	"net/http"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/proxy/exchange"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// ForAgent makes the secondary's replies fit the agent's connection, which has
// the primary's session, revision and tool list.
func ForAgent(next call.Stage) call.Stage {
	return call.StageFunc(func(ctx context.Context, c *call.Call) call.Reply {
		reply := next.RoundTrip(ctx, c)
		refusedByHTTP := reply.Status >= http.StatusMultipleChoices && !wire.Parse(reply.Body).IsError()
		reply = exchange.AsMessage(c.ID, reply)
		reply.Outage = refusedByHTTP || reply.Status == http.StatusTooManyRequests || reply.Status >= http.StatusInternalServerError
		reply.Status, reply.Header = 0, nil
		if result := wire.Parse(reply.Body).Result; len(result) > 0 && result[0] == '{' && rawjson.Valid(reply.Body) {
			reply.Body = rawjson.Replace(reply.Body, result, withRevisionFields(c, withStructuredContent(c, result)))
		}
		return reply
	})
}

// withStructuredContent gives a result whose text is a JSON object the structuredContent
// that the agent's client demands of a tool with an outputSchema.
func withStructuredContent(c *call.Call, result []byte) []byte {
	if c.Tool.OutputSchema == nil || rawjson.Field(result, "structuredContent") != nil || string(rawjson.Field(result, "isError")) == "true" {
		return result
	}
	if text := wire.Trim([]byte(rawjson.Get(result, "content.0.text").Str)); rawjson.Valid(text) && text[0] == '{' {
		return rawjson.WithField(result, "structuredContent", wire.OneLine(text))
	}
	return result
}

// withRevisionFields adds the fields that a stateless client requires in a result.
func withRevisionFields(c *call.Call, result []byte) []byte {
	if !c.Stateless {
		return result
	}
	return wire.StatelessResult(c.Method, result)
}

// fitRevision adds the fields that the agent's protocol revision requires to a
// reply that the shim made.
func fitRevision(c *call.Call, reply call.Reply) call.Reply {
	if result := wire.Parse(reply.Body).Result; len(result) > 0 && result[0] == '{' {
		reply.Body = rawjson.Replace(reply.Body, result, withRevisionFields(c, result))
	}
	return reply
}
