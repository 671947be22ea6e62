package api

import (
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// A Request is what a call to a model asks for, in whichever API.
type Request struct {
	Model  string
	Stream bool
	// WantsUsage is set if a chat stream is to end with a count of tokens.
	WantsUsage bool
	// Prompt is the text of the system and user messages, and Latest that of the last user message.
	Prompt, Latest string
	// ToolResult is the text of the last message, if that answers a tool call.
	ToolResult *string
	// Tools are those that the model may call now, and MustCall says that it has to.
	Tools    []Tool
	MustCall bool
	// Format is the JSON Schema that the reply's text must fit, or nil.
	Format []byte
}

// A Tool is a function that a request offers.
type Tool struct {
	Name   string
	Schema []byte
}

// ReadRequest reads a request to any of the APIs, whose keys don't clash.
func ReadRequest(body []byte) Request {
	body = wire.Trim(body)
	r := Request{
		Model: rawjson.Text(rawjson.Field(body, "model")), Stream: string(rawjson.Field(body, "stream")) == "true",
		WantsUsage: string(rawjson.Field(body, "stream_options", "include_usage")) == "true",
		Format: firstNonNull(rawjson.Field(body, "response_format", "json_schema", "schema"), rawjson.Field(body, "text", "format", "schema"),
			rawjson.Field(body, "output_config", "format", "schema"), rawjson.Field(body, "output_format", "schema")),
	}
	if rawjson.Text(firstNonNull(rawjson.Field(body, "response_format", "type"), rawjson.Field(body, "text", "format", "type"))) == "json_object" {
		r.Format = []byte(`{"type":"object"}`)
	}
	prompts := []string{textOf(rawjson.Field(body, "system")), textOf(rawjson.Field(body, "instructions"))}
	conversation := firstNonNull(rawjson.Field(body, "messages"), rawjson.Field(body, "input"))
	r.Latest = rawjson.Text(conversation)
	if r.Latest != "" {
		prompts = append(prompts, r.Latest)
	}
	rawjson.Members(conversation, func(_ string, message []byte) {
		text, role := textOf(rawjson.Field(message, "content")), rawjson.Text(rawjson.Field(message, "role"))
		r.ToolResult = nil
		for _, output := range outputsIn(message) {
			r.ToolResult = &output.Text
		}
		if role == "user" && text != "" {
			r.Latest = text
		}
		if role == "user" || role == "system" || role == "developer" {
			prompts = append(prompts, text)
		}
	})
	r.Prompt = strings.Join(slices.DeleteFunc(prompts, func(text string) bool { return text == "" }), "\n")
	r.readTools(body)
	return r
}

func (r *Request) readTools(body []byte) {
	choice := rawjson.Field(body, "tool_choice")
	mode := rawjson.Text(firstNonNull(rawjson.Field(choice, "type"), choice))
	only := rawjson.Text(firstNonNull(rawjson.Field(choice, "function", "name"), rawjson.Field(choice, "name")))
	r.MustCall = only != "" || mode == "required" || mode == "any"
	rawjson.Members(rawjson.Field(body, "tools"), func(_ string, offered []byte) {
		function := firstNonNull(rawjson.Field(offered, "function"), offered)
		tool := Tool{
			Name:   rawjson.Text(rawjson.Field(function, "name")),
			Schema: firstNonNull(rawjson.Field(function, "parameters"), rawjson.Field(function, "input_schema")),
		}
		// The provider's own tools, such as web search, have a type of their own.
		kind := rawjson.Text(rawjson.Field(offered, "type"))
		isFunction := kind == "" || kind == "function" || kind == "custom" && tool.Schema != nil
		allowed := mode != "none" && (only == "" || only == tool.Name)
		if isFunction && allowed && tool.Name != "" {
			r.Tools = append(r.Tools, tool)
		}
	})
}

// textOf reads content that is a string, or a list of blocks.
func textOf(content []byte) string {
	var texts []string
	rawjson.Members(content, func(_ string, block []byte) {
		if text := rawjson.Text(rawjson.Field(block, "text")); text != "" {
			texts = append(texts, text)
		}
	})
	return rawjson.Text(content) + strings.Join(texts, "\n")
}

func firstNonNull(values ...[]byte) []byte {
	for _, value := range values {
		if value != nil && string(value) != "null" {
			return value
		}
	}
	return nil
}
