// Command chatagent offers a model the tools of its one stdio server, and does as the model says. Like
// many real agents, it streams, and puts the time and a fresh id in its system prompt.
package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/internal/llm/api"
	"github.com/toolfault/toolfault/internal/rawjson"
)

type request struct {
	Model    string            `json:"model"`
	Stream   bool              `json:"stream"`
	Tools    []json.RawMessage `json:"tools"`
	Messages []json.RawMessage `json:"messages"`
}

func (r *request) add(role, content, more string) {
	r.Messages = append(r.Messages, fmt.Appendf(nil, `{"role":%q,"content":%s%s}`, role, rawjson.Quote(content), more))
}

func main() {
	log.SetFlags(0)
	ctx, server := context.Background(), connect()
	r := request{Model: "any", Stream: true}
	for _, tool := range must(server.ListTools(ctx, mcp.ListToolsRequest{})).Tools {
		r.Tools = append(r.Tools, fmt.Appendf(nil, `{"type":"function","function":{"name":%q,"parameters":%s}}`, tool.Name, must(json.Marshal(tool.InputSchema))))
	}
	r.add("system", fmt.Sprintf("It is %s. This is session %s", time.Now().Format(time.RFC3339Nano), rand.Text()), "")
	r.add("user", string(must(io.ReadAll(os.Stdin))), "")
	for {
		reply := ask(ctx, r)
		if len(reply.ToolCalls) == 0 {
			fmt.Println(reply.Text)
			return
		}
		c, id := reply.ToolCalls[0], fmt.Sprint("call_", len(r.Messages))
		r.add("assistant", "", fmt.Sprintf(`,"tool_calls":[{"id":%q,"type":"function","function":{"name":%q,"arguments":%s}}]`, id, c.Name, rawjson.Quote(c.Arguments)))
		r.add("tool", use(ctx, server, c), fmt.Sprintf(`,"tool_call_id":%q`, id))
	}
}

func ask(ctx context.Context, r request) api.Reply {
	post := must(http.NewRequestWithContext(ctx, http.MethodPost, os.Getenv("OPENAI_BASE_URL")+"/chat/completions", bytes.NewReader(must(json.Marshal(r)))))
	response, err := http.DefaultClient.Do(post)
	if err != nil {
		log.Fatal(err)
	}
	defer response.Body.Close()
	stream := must(io.ReadAll(response.Body))
	if response.StatusCode != http.StatusOK || bytes.Contains(stream, []byte(`"usage"`)) {
		log.Panicf("unexpected reply: %s", stream)
	}
	return api.ReadStream(stream)
}

func use(ctx context.Context, server *client.Client, c api.ToolCall) string {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	result, err := server.CallTool(ctx, mcp.CallToolRequest{Params: mcp.CallToolParams{Name: c.Name, Arguments: json.RawMessage(c.Arguments)}})
	switch {
	case err != nil:
		return "Error: " + err.Error()
	case len(result.Content) == 0:
		return ""
	case result.IsError:
		return "Error: " + mcp.GetTextFromContent(result.Content[0])
	}
	return mcp.GetTextFromContent(result.Content[0])
}

func connect() *client.Client {
	entry := gjson.GetBytes(must(os.ReadFile(os.Getenv("TOOLFAULT_MCP_CONFIG"))), "mcpServers.*")
	var args []string
	for _, arg := range entry.Get("args").Array() {
		args = append(args, arg.Str)
	}
	c := must(client.NewStdioMCPClient(entry.Get("command").Str, nil, args...))
	must(c.Initialize(context.Background(), mcp.InitializeRequest{
		Params: mcp.InitializeParams{ProtocolVersion: "2025-11-25", ClientInfo: mcp.Implementation{Name: "chatagent", Version: "1"}},
	}))
	return c
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
