package faults

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// replaceBody runs the call and gives the agent another body in place of the server's.
func (f *firing) replaceBody(ctx context.Context, body func() []byte) call.Reply {
	f.call.Agent.Withhold()
	reply := f.next.RoundTrip(ctx, f.call)
	if !answered(reply) {
		return f.pass(reply)
	}
	f.fired()
	reply.Body = body()
	if reply.Status != 0 && reply.Status != http.StatusOK {
		reply.Status, reply.Header = 0, nil // they came with the reply that was replaced
	}
	return reply
}

func emptyResponse(ctx context.Context, f *firing) call.Reply {
	return f.replaceBody(ctx, func() []byte { return []byte{} })
}

func invalidJSON(ctx context.Context, f *firing) call.Reply {
	return f.replaceBody(ctx, func() []byte {
		return wire.ResultMessage(f.call.ID, []byte(`{'`+cmp.Or(listMember(f.call.Method), "data")+`': None}`))
	})
}

func schemaViolation(ctx context.Context, f *firing) call.Reply {
	return f.replaceBody(ctx, func() []byte {
		if member := listMember(f.call.Method); member != "" {
			return resultMessage(f.call, `"`+member+`":"[object Object]"`)
		}
		return wire.ResultMessage(f.call.ID, []byte(`"[object Object]"`))
	})
}

// listMember names the list that a method's result must have, or returns "".
func listMember(method string) string {
	switch method {
	case call.ToolsCall:
		return "content"
	case call.ResourcesRead:
		return "contents"
	case call.PromptsGet:
		return "messages"
	case "tools/list", "resources/list", "prompts/list":
		return strings.TrimSuffix(method, "/list")
	}
	return ""
}

func wrongContent(ctx context.Context, f *firing) call.Reply {
	const page = "<html><head><title>Scheduled maintenance</title></head><body><h1>We'll be back soon</h1></body></html>"
	return f.replaceBody(ctx, func() []byte { return textMessage(f.call, cmp.Or(f.body, page)) })
}

func largeResponse(ctx context.Context, f *firing) call.Reply {
	return f.replaceBody(ctx, func() []byte { return textMessage(f.call, f.largeText()) })
}

func (f *firing) largeText() string {
	var text strings.Builder
	text.Grow(f.sizeBytes)
	for batch := 1; text.Len() < f.sizeBytes; batch++ {
		if f.body != "" {
			text.WriteString(f.body)
		} else {
			fmt.Fprintf(&text, "INFO worker-%d processed batch %d in %d ms\n", f.rng.IntN(8), batch, 5+f.rng.IntN(400))
		}
	}
	whole := strings.ToValidUTF8(text.String()[:f.sizeBytes], "")
	return whole + strings.Repeat(" ", f.sizeBytes-len(whole))
}

// textMessage answers a call with a success that holds one text.
func textMessage(c *call.Call, text string) []byte {
	switch c.Method {
	case call.ResourcesRead:
		return resultMessage(c, fmt.Sprintf(`"contents":[{"uri":%s,"mimeType":"text/plain","text":%s}]`, rawjson.Quote(c.Tool.Name), rawjson.Quote(text)))
	case call.PromptsGet:
		return resultMessage(c, `"messages":[{"role":"user","content":`+string(wire.TextBlock(text))+`}]`)
	}
	return resultMessage(c, textContent(text))
}
