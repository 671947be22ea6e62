package llm

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/llm/api"
	"github.com/toolfault/toolfault/internal/llm/script"
	"github.com/toolfault/toolfault/internal/mcp/schema"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/ui/term"
	"github.com/toolfault/toolfault/ledger"
)

// A mock is a model that needs no key. Without scripts, it calls one offered tool for each
// user message, and then repeats what that returned. Equal requests get equal replies.
type mock struct {
	run     *ledger.Run
	scripts []script.Script
	earlier *conversations
}

func (m mock) RoundTrip(_ context.Context, c *call.Call) call.Reply {
	endpoint := api.API(c.Tool.Name)
	if body := wire.Trim(c.Body); !rawjson.Valid(body) || body[0] != '{' {
		return mockRefusal(c, errors.New("the request's body is not a JSON object"))
	}
	request := api.ReadRequest(c.Body)
	request.Model = cmp.Or(request.Model, "mock")
	draft := api.Draft{Serial: fmt.Sprintf("%.12x", sha256.Sum256(fmt.Append(nil, m.run.Seed(), rawjson.View(c.Body)))), Created: time.Now()}
	// The arguments depend only on the seed and the user's message, so an agent that starts over is
	// told to make the same call, as it would be by a real model.
	hints := schema.Hints{Rand: rand.New(rand.NewChaCha8(sha256.Sum256(fmt.Append(nil, m.run.Seed(), request.Latest)))), Text: "This is a mock reply."}
	switch {
	case m.scripts != nil && (len(request.Tools) > 0 || request.ToolResult != nil):
		if err := m.followScript(&draft, c, request, hints); err != nil {
			return mockRefusal(c, fmt.Errorf("llm.script: %w", err))
		}
	case len(request.Tools) > 0 && (request.ToolResult == nil || request.MustCall):
		tool := bestMatchingTool(request.Tools, request.Latest)
		draft.Call = &api.ToolCall{Name: tool.Name, Arguments: generateJSON(tool.Schema, hints)}
	case request.Format != nil:
		draft.Text = generateJSON(request.Format, hints)
	case request.ToolResult != nil:
		draft.Text = "The tool returned: " + term.Clip(*request.ToolResult, 2000)
	default:
		draft.Text = hints.Text
	}
	body, header := endpoint.Compose(request, draft)
	return call.Reply{Body: body, Status: http.StatusOK, Header: header, Effect: call.Committed, Source: call.Mocked}
}

func mockRefusal(c *call.Call, err error) call.Reply {
	reply := failure(c, http.StatusBadRequest, call.Failed, err)
	reply.Err, reply.Source = nil, call.Mocked
	return reply
}

// bestMatchingTool picks the tool whose name shares most words with the user's, or else the first.
func bestMatchingTool(tools []api.Tool, message string) api.Tool {
	const maxSearchBytes = 4 << 10 // each word of each name is looked for in this much
	message = strings.ToLower(message[:min(len(message), maxSearchBytes)])
	shared := func(tool api.Tool) (words int) {
		for _, word := range names.Words(tool.Name) {
			if len(word) > 2 && strings.Contains(message, word) {
				words++
			}
		}
		return words
	}
	return slices.MaxFunc(tools, func(a, b api.Tool) int { return shared(a) - shared(b) })
}

func generateJSON(raw []byte, hints schema.Hints) string {
	if compiled, err := schema.Compile(raw); err == nil {
		if value, fits := compiled.Generate(hints); fits {
			return string(value)
		}
	}
	return "{}"
}

// serveMockOtherPaths answers the two requests that clients make before a model call.
func serveMockOtherPaths(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	switch r.URL.Path {
	case "/v1/models":
		_, _ = io.WriteString(w, `{"object":"list","has_more":false,"data":[{"id":"mock","object":"model","type":"model","created":0,"owned_by":"toolfault"}]}`)
	case "/v1/messages/count_tokens":
		fmt.Fprintf(w, `{"input_tokens":%d}`, max(r.ContentLength, 0)/4+1)
	default:
		writeError(w, apiOf(r), http.StatusNotFound, "the mock model has no "+r.Method+" "+r.URL.Path+"; use llm.mode: proxy")
	}
}
