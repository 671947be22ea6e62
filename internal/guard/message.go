package guard

import (
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// withArguments returns a copy of c that carries these arguments.
func withArguments(c *call.Call, arguments []byte) *call.Call {
	edited, params := *c, wire.Parse(c.Body).Params
	edited.Body, edited.Arguments = rawjson.Replace(c.Body, params, rawjson.WithField(params, "arguments", arguments)), arguments
	return &edited
}

// newID returns a request id of the same type as the agent's. It is higher than any
// client's counter will reach, and still fits in 32 bits.
func newID(like []byte) []byte {
	format := "%d"
	if like[0] == '"' {
		format = `"%d"`
	}
	return fmt.Appendf(nil, format, 1<<30+rand.IntN(1<<30))
}

func textBlock(text string) []byte {
	return fmt.Appendf(nil, `{"type":"text","text":%s}`, rawjson.Quote(text))
}

// withResult returns the answer with a result of a guard's in place of its reply.
func (a answer) withResult(c *call.Call, result []byte, o outcome) answer {
	if c.Stateless {
		for _, member := range wire.StatelessMembers(c.Method) {
			result = rawjson.WithField(result, member.Key, member.Value)
		}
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
	content := wire.Array(append([][]byte{textBlock(text)}, moreBlocks...))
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

// seconds rounds up to a millisecond.
func seconds(d time.Duration) string {
	return strconv.FormatFloat(math.Ceil(d.Seconds()*1000)/1000, 'f', -1, 64)
}
