package guard

import (
	"fmt"
	"net/http"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
)

// withArguments returns a copy of c that carries these arguments.
func withArguments(c *call.Call, arguments []byte) *call.Call {
	edited := *c
	edited.Body, edited.Arguments = wire.WithArguments(c.Body, arguments), arguments
	return &edited
}

// withResult returns the answer with a result of a guard's in place of its reply.
func (a answer) withResult(c *call.Call, result []byte, o outcome) answer {
	if c.Stateless {
		result = wire.StatelessResult(c.Method, result)
	}
	reply := call.Reply{Body: wire.ResultMessage(c.ID, result), Effect: a.Effect, Err: a.Err}
	if related := wire.RelatedTask(a.Body); related != nil {
		reply.Body = wire.WithRelatedTask(reply.Body, related)
	}
	if a.Status == http.StatusOK {
		reply.Status, reply.Header = a.Status, a.Header
	}
	return answer{Reply: reply, outcome: o, shown: messageOf(reply, time.Time{}), worded: true}
}

// withError is withResult for a tool's error, which is the form that reaches a model.
func (a answer) withError(c *call.Call, text string, o outcome, moreBlocks ...[]byte) answer {
	content := wire.Array(append([][]byte{wire.TextBlock(text)}, moreBlocks...))
	return a.withResult(c, fmt.Appendf(nil, `{"content":%s,"isError":true}`, content), o)
}

// notSent is the start of an answer to a call that a guard stopped.
func notSent() answer { return answer{Reply: call.Reply{Effect: call.NotRun}} }

// untracked refuses a write whose tries can't be stored, since it could then run twice.
func untracked(c *call.Call, cause error) answer {
	a := notSent().withError(c, c.Tool.Name+" was not run, since the proxy could not keep track of it.", refused)
	a.Err = fmt.Errorf("a write was refused, since its guard could not keep track of it: %w", cause)
	return a
}

// howToCheck ends a sentence that begins with "check".
func howToCheck(tool call.Tool) string {
	if tool.ReadBack != "" {
		return "with " + tool.ReadBack
	}
	return "with a tool that reads the record"
}
