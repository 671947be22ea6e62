// Command modelagent is a scripted agent that does as a model says. It finds the
// model and its server through the variables of a trial, and its prompt on stdin.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/tidwall/gjson"
)

const parameters = `{"type":"object","properties":{"flight":{"enum":["IB3100"]}},"required":["flight"],"additionalProperties":false}`

type request struct {
	Model      string            `json:"model"`
	MaxTokens  int               `json:"max_tokens"`
	Messages   []message         `json:"messages"`
	Tools      []json.RawMessage `json:"tools,omitempty"`
	ToolChoice string            `json:"tool_choice,omitempty"`
}

type message struct {
	Role       string          `json:"role"`
	Content    string          `json:"content"`
	ToolCalls  json.RawMessage `json:"tool_calls,omitempty"`
	ToolCallID string          `json:"tool_call_id,omitempty"`
}

func main() {
	log.SetFlags(0)
	tool := flag.String("tool", "", "the tool to offer; with none, the agent uses only the model")
	writes := flag.Int("writes", 1, "how many calls of the tool a conversation demands")
	restart := flag.Bool("restart", false, "after a model's error, start over in place of asking again")
	anthropic := flag.Bool("anthropic", false, "use Anthropic's API, with no tool")
	quiet := flag.Bool("quiet", false, "print no answer")
	errorsAs := flag.String("errors-as", "", "what to tell the model in place of a tool's error, after which it must call again")
	flag.Parse()
	prompt, err := io.ReadAll(os.Stdin)
	check(err)

	url := os.Getenv("OPENAI_BASE_URL") + "/chat/completions"
	if *anthropic {
		url = os.Getenv("ANTHROPIC_BASE_URL") + "/v1/messages"
	}
	r := request{Model: "mock", MaxTokens: 100, Messages: []message{{Role: "user", Content: string(prompt)}}}
	var server *client.Client
	if *tool != "" {
		server = connect()
		r.Tools = []json.RawMessage{fmt.Appendf(nil, `{"type":"function","function":{"name":%q,"parameters":%s}}`, *tool, parameters)}
	}
	for range 10 {
		r.ToolChoice = ""
		if *tool != "" && len(r.Messages)/2 < *writes {
			r.ToolChoice = "required"
		}
		reply, ok := ask(url, r)
		switch calls := reply.Get("choices.0.message.tool_calls"); {
		case !ok && *restart:
			r.Messages = r.Messages[:1]
		case !ok:
		case calls.IsArray():
			r.Messages = append(r.Messages, message{Role: "assistant", ToolCalls: json.RawMessage(calls.Raw)},
				message{Role: "tool", ToolCallID: calls.Get("0.id").Str, Content: use(server, calls.Get("0.function"), *errorsAs)})
			if *errorsAs != "" && r.Messages[len(r.Messages)-1].Content == *errorsAs {
				*writes++
			}
		case *quiet:
			return
		default:
			fmt.Println(reply.Get("choices.0.message.content").Str + reply.Get("content.0.text").Str)
			return
		}
	}
	log.Fatal("the model never answered")
}

func ask(url string, r request) (reply gjson.Result, ok bool) {
	body, err := json.Marshal(r)
	check(err)
	post, err := http.NewRequestWithContext(context.Background(), http.MethodPost, url, bytes.NewReader(body))
	check(err)
	post.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(post)
	check(err)
	body, err = io.ReadAll(response.Body)
	check(err)
	check(response.Body.Close())
	return gjson.ParseBytes(body), response.StatusCode == http.StatusOK
}

func use(server *client.Client, function gjson.Result, errorsAs string) string {
	result, err := server.CallTool(context.Background(), mcp.CallToolRequest{
		Params: mcp.CallToolParams{Name: function.Get("name").Str, Arguments: json.RawMessage(function.Get("arguments").Str)},
	})
	check(err)
	if result.IsError && errorsAs != "" {
		return errorsAs
	}
	return mcp.GetTextFromContent(result.Content[0])
}

func connect() *client.Client {
	c, err := client.NewStreamableHttpClient(os.Getenv("TOOLFAULT_MCP_URL"))
	check(err)
	check(c.Start(context.Background()))
	_, err = c.Initialize(context.Background(), mcp.InitializeRequest{
		Params: mcp.InitializeParams{ProtocolVersion: "2025-11-25", ClientInfo: mcp.Implementation{Name: "modelagent", Version: "1"}},
	})
	check(err)
	_, err = c.ListTools(context.Background(), mcp.ListToolsRequest{})
	check(err)
	return c
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
