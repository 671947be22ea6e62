package faults

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// A failure is an error in each of the forms that it can take.
type failure struct {
	text         string
	code, status int
	// outage is set where the server is out of service, and unset for the tool's own errors.
	outage bool
	// retryAfter is how long the agent is told to wait.
	retryAfter time.Duration
}

func timedOut() failure {
	return failure{text: "Request timed out", code: wire.InternalError, status: http.StatusGatewayTimeout, outage: true}
}

func timeout(ctx context.Context, f *firing) call.Reply { return f.fail(ctx, timedOut(), call.NotRun) }

func networkError(ctx context.Context, f *firing) call.Reply {
	text := "Network error: connection refused (ECONNREFUSED)"
	if f.call.Tool.Local {
		text = "EAGAIN: resource temporarily unavailable"
		if path := rawjson.Text(rawjson.Field(f.call.Arguments, "path")); path != "" {
			text += ", open '" + path + "'"
		}
	}
	return f.fail(ctx, failure{text: text, code: wire.InternalError, status: http.StatusBadGateway, outage: true}, call.NotRun)
}

func crashed(c *call.Call) failure {
	text := "Internal error while handling the request"
	if c.Method == call.ToolsCall {
		text = "Error executing tool " + c.Tool.Name + ": an unexpected error occurred"
	}
	return failure{text: text, code: wire.InternalError, status: http.StatusInternalServerError}
}

func executionError(ctx context.Context, f *firing) call.Reply {
	return f.fail(ctx, crashed(f.call), call.NotRun)
}

func validationError(ctx context.Context, f *firing) call.Reply {
	text := "Invalid params"
	if f.call.Method == call.ToolsCall {
		text = "Input validation error: invalid arguments for tool " + f.call.Tool.Name
	}
	return f.fail(ctx, failure{text: text, code: wire.InvalidParams, status: http.StatusBadRequest}, call.NotRun)
}

func httpError(ctx context.Context, f *firing) call.Reply {
	text := ""
	if f.as != asHTTP { // the HTTP form names its status anyway
		text = rawjson.Text(rawjson.Field(wire.StatusMessage(nil, f.statusCode, 0, ""), "error", "message"))
	}
	outage := f.statusCode >= 500 || f.statusCode == http.StatusTooManyRequests || f.statusCode == http.StatusRequestTimeout
	return f.fail(ctx, failure{text: text, code: wire.InternalError, status: f.statusCode, outage: outage}, call.NotRun)
}

// timeoutAfterCommit gives the same error as timeout, so the agent cannot tell the two apart.
func timeoutAfterCommit(ctx context.Context, f *firing) call.Reply {
	return f.failAfterCommit(ctx, timedOut())
}

// errorAfterCommit gives the same error as executionError.
func errorAfterCommit(ctx context.Context, f *firing) call.Reply {
	return f.failAfterCommit(ctx, crashed(f.call))
}

func (f *firing) failAfterCommit(ctx context.Context, e failure) call.Reply {
	reply, committed := f.commit(ctx)
	if !committed {
		return f.pass(reply)
	}
	return f.fail(ctx, e, reply.Effect)
}

// commit runs the call while hiding it from the agent, and reports whether the server answered with
// success.
func (f *firing) commit(ctx context.Context) (reply call.Reply, committed bool) {
	f.call.Agent.Withhold()
	reply = f.next.RoundTrip(ctx, f.call)
	// A recording of an incident may have only the timeout, after which the call may have landed.
	recordedAsLost := reply.Source == call.Replayed && reply.Effect == call.Unknown
	return reply, answered(reply) && (reply.Effect == call.Committed || recordedAsLost)
}

// fail waits for the fault's delay, if it has one, and returns the error in the form that the fault
// asks for.
func (f *firing) fail(ctx context.Context, e failure, effect call.Effect) call.Reply {
	f.fired()
	if !f.wait(ctx) {
		return call.Reply{Ending: call.Silent, Effect: effect}
	}
	if f.call.Target == call.LLMChat {
		return f.modelFailure(e, effect)
	}
	c, text, reply := f.call, cmp.Or(f.message, e.text), call.Reply{Effect: effect, Outage: e.outage}
	switch {
	case f.as == asHTTP:
		reply.Status = e.status
		reply.Header = http.Header{"Content-Type": {"application/json"}}
		reply.Body = wire.StatusMessage(c.ID, e.status, e.retryAfter, text)
	case f.as == asToolError && c.Method == call.ToolsCall:
		reply.Body = resultMessage(c, textContent(text), `"isError":true`)
	default:
		reply.Body = wire.ErrorMessage(c.ID, e.code, text, nil)
	}
	return reply
}

// resultMessage answers a call with a result made of these members, and those that its revision requires.
func resultMessage(c *call.Call, members ...string) []byte {
	if c.Stateless {
		for _, m := range wire.StatelessMembers(c.Method) {
			members = append(members, string(rawjson.Quote(m.Key))+":"+string(m.Value))
		}
	}
	return wire.ResultMessage(c.ID, []byte("{"+strings.Join(members, ",")+"}"))
}

func textContent(text string) string { return `"content":[` + rawjson.View(wire.TextBlock(text)) + `]` }
