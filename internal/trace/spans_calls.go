package trace

import (
	"cmp"
	"maps"
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/call"
)

// A layer is a place at which a call may have a span. One call can have a span at each.
type layer int

const (
	noCall layer = iota
	framework
	mcpClient
	mcpServer
)

func (s *span) operation() string {
	first, _, _ := strings.Cut(s.name, " ")
	return cmp.Or(s.attributes["gen_ai.operation.name"].Str, first)
}

func (s *span) method() string { return s.attributes["mcp.method.name"].Str }

func (s *span) layer() layer {
	switch isMCP := call.IsCall(s.method()); {
	case isMCP && s.isServer:
		return mcpServer
	case isMCP:
		return mcpClient
	case s.operation() == "execute_tool":
		return framework
	}
	return noCall
}

// target names the tool, the prompt or the resource. A span's own name ends with that.
func (s *span) target() string {
	named := s.get("gen_ai.tool.name", "gen_ai.prompt.name", "mcp.resource.uri").Str
	_, rest, _ := strings.Cut(s.name, cmp.Or(s.method(), "execute_tool")+" ")
	return cmp.Or(named, rest, s.name)
}

// A spanCall is one call, and its spans from the outermost in.
type spanCall struct {
	spans []*span
	// retriedAt is when the framework last sent it again, if it did.
	retriedAt time.Time
}

func (c *spanCall) innermost() *span { return c.spans[len(c.spans)-1] }

// continuedBy reports whether a span could be this call, further in. A framework may put a prefix before the name.
func (c *spanCall) continuedBy(s *span) bool {
	outer := c.spans[0]
	return outer.layer() < s.layer() && (strings.HasSuffix(outer.target(), s.target()) || s.target() == s.name)
}

// groupCalls finds the calls among spans that are in order of their start.
func groupCalls(spans []*span) (calls []*spanCall) {
	spans = slices.DeleteFunc(slices.Clone(spans), func(s *span) bool { return s.layer() == noCall })
	// Outer layers go first, since a server's clock may be behind its client's.
	slices.SortStableFunc(spans, func(a, b *span) int { return cmp.Compare(a.layer(), b.layer()) })
	of := map[*span]*spanCall{}
	var outerCalls []*spanCall
	for i, s := range spans {
		if i > 0 && s.layer() != spans[i-1].layer() {
			outerCalls = slices.SortedStableFunc(slices.Values(calls), func(a, b *spanCall) int { return a.spans[0].start.Compare(b.spans[0].start) })
		}
		outer := of[s.above(func(a *span) bool { return a.layer() != noCall })]
		if outer == nil {
			outer = enclosing(outerCalls, s)
		}
		switch {
		case s.above(func(a *span) bool { return a.layer() == mcpServer }) != nil:
			continue // the server's own doing, which the agent never saw
		case outer == nil || !outer.continuedBy(s):
			of[s] = &spanCall{spans: []*span{s}}
			calls = append(calls, of[s])
		case outer.innermost().layer() == s.layer():
			// The framework sent the call again. The earlier try is a call of its own, with the same arguments.
			earlier := *outer.innermost()
			earlier.attributes = maps.Clone(earlier.attributes)
			earlier.attributes[argumentsKey] = outer.use().Arguments
			calls = append(calls, &spanCall{spans: []*span{&earlier}})
			outer.retriedAt, outer.spans[len(outer.spans)-1], of[s] = s.start, s, outer
		default:
			outer.spans, of[s] = append(outer.spans, s), outer
		}
	}
	return calls
}

// enclosing finds the call of an MCP span that has lost its parent, by its name and time. Calls are in order of their start.
func enclosing(calls []*spanCall, s *span) *spanCall {
	const mostAtOnce = 256
	started := sort.Search(len(calls), func(i int) bool { return calls[i].spans[0].start.After(s.start) })
	for _, c := range calls[max(0, started-mostAtOnce):started] {
		if !s.start.After(c.spans[0].end) && c.innermost().layer() < s.layer() && c.continuedBy(s) {
			return c
		}
	}
	return nil
}

const argumentsKey = "gen_ai.tool.call.arguments"

// use takes the outcome from the outermost span, which is what the agent was shown, and fills gaps from the others.
func (c *spanCall) use() use {
	u := c.spans[0].use()
	if !c.retriedAt.IsZero() {
		u.Start = c.retriedAt
	}
	for _, s := range c.spans[1:] {
		inner := s.use()
		if s.target() != s.name {
			u.Name = inner.Name
		}
		u.Server, u.method = cmp.Or(u.Server, inner.Server), inner.method
		if !u.Arguments.Exists() {
			u.Arguments = inner.Arguments
		}
		// A framework may hand an error to its model as if it were a result.
		if inner.Failed && u.Answered && !u.Failed {
			u.Failed, u.rpcCode = true, inner.rpcCode
		}
		if !u.Output.Exists() && u.Failed == inner.Failed {
			u.Output = inner.Output
		}
	}
	return u
}

func (s *span) use() (u use) {
	u.ID, u.Name, u.Start, u.End = s.attributes["gen_ai.tool.call.id"].String(), s.target(), s.start, s.end
	u.Server = s.attributes["mcp.server.name"].Str
	if s.layer() != framework {
		u.method = s.method()
	}
	u.Arguments, u.Output = s.get(argumentsKey), s.get("gen_ai.tool.call.result")
	// Strands has them in events, which were meant for a model's messages.
	if !u.Arguments.Exists() {
		u.Arguments = either(s.eventField("gen_ai.tool.message", "content"), unquoted(s.get("gen_ai.input.messages")).Get("0.parts.0.arguments"))
	}
	if !u.Output.Exists() {
		u.Output = either(s.eventField("gen_ai.choice", "message"), unquoted(s.get("gen_ai.output.messages")).Get("0.parts.0.response"))
	}
	u.Arguments, u.Output = unlessWithheld(u.Arguments), unlessWithheld(u.Output)

	kind := s.attributes["error.type"].String()
	u.Failed = s.failed || kind != "" || s.attributes["gen_ai.tool.status"].Str == "error"
	u.Answered = !s.attributes["strands.cancellation.type"].Exists() && (u.Failed || u.Output.Exists() || !s.end.IsZero())
	if !u.Failed {
		return u
	}
	if code := cmp.Or(s.get("rpc.response.status_code", "rpc.jsonrpc.error_code").Int(), s.attributes["error.type"].Int()); code < 0 {
		u.rpcCode, kind = code, ""
	} else if code > 0 {
		kind = "HTTP " + strconv.FormatInt(code, 10)
	}
	message := cmp.Or(textOf(resultOf(u.Output)), s.message, s.get("exception.message").Str)
	if kind = cmp.Or(kind, s.get("exception.type").Str); kind == "_OTHER" {
		kind = ""
	}
	if u.Output = (gjson.Result{}); kind+message != "" {
		u.Output = errorText(kind, message)
	}
	return u
}

func (s *span) eventField(name, key string) gjson.Result {
	for _, e := range s.events {
		if e.name == name {
			return e.attributes[key]
		}
	}
	return gjson.Result{}
}

// withheld is what Strands writes in place of content that it was told to keep out.
const withheld = "[REDACTED]"

func unlessWithheld(value gjson.Result) gjson.Result {
	if value.Str == withheld {
		return gjson.Result{}
	}
	return value
}

func either(first, second gjson.Result) gjson.Result {
	if first.Exists() {
		return first
	}
	return second
}
