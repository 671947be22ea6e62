package provider

import (
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/wire"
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
		Model: wire.Text(wire.Field(body, "model")), Stream: string(wire.Field(body, "stream")) == "true",
		WantsUsage: string(wire.Field(body, "stream_options", "include_usage")) == "true",
		Format: first(wire.Field(body, "response_format", "json_schema", "schema"), wire.Field(body, "text", "format", "schema"),
			wire.Field(body, "output_config", "format", "schema"), wire.Field(body, "output_format", "schema")),
	}
	if wire.Text(first(wire.Field(body, "response_format", "type"), wire.Field(body, "text", "format", "type"))) == "json_object" {
		r.Format = []byte(`{"type":"object"}`)
	}
	told := []string{textOf(wire.Field(body, "system")), textOf(wire.Field(body, "instructions"))}
	conversation := first(wire.Field(body, "messages"), wire.Field(body, "input"))
	if r.Latest = wire.Text(conversation); r.Latest != "" {
		told = append(told, r.Latest)
	}
	wire.Members(conversation, func(_ string, message []byte) {
		text, role := textOf(wire.Field(message, "content")), wire.Text(wire.Field(message, "role"))
		if r.ToolResult = toolResultOf(message, role); role == "user" && text != "" {
			r.Latest = text
		}
		if role == "user" || role == "system" || role == "developer" {
			told = append(told, text)
		}
	})
	r.Prompt = strings.Join(slices.DeleteFunc(told, func(text string) bool { return text == "" }), "\n")
	r.readTools(body)
	return r
}

func toolResultOf(message []byte, role string) (result *string) {
	switch {
	case role == "tool":
		return new(textOf(wire.Field(message, "content")))
	case wire.Text(wire.Field(message, "type")) == "function_call_output":
		return new(textOf(wire.Field(message, "output")))
	}
	wire.Members(wire.Field(message, "content"), func(_ string, block []byte) {
		if wire.Text(wire.Field(block, "type")) == "tool_result" {
			result = new(textOf(wire.Field(block, "content")))
		}
	})
	return result
}

func (r *Request) readTools(body []byte) {
	choice := wire.Field(body, "tool_choice")
	mode := wire.Text(first(wire.Field(choice, "type"), choice))
	only := wire.Text(first(wire.Field(choice, "function", "name"), wire.Field(choice, "name")))
	r.MustCall = only != "" || mode == "required" || mode == "any"
	wire.Members(wire.Field(body, "tools"), func(_ string, offered []byte) {
		function := first(wire.Field(offered, "function"), offered)
		tool := Tool{
			Name:   wire.Text(wire.Field(function, "name")),
			Schema: first(wire.Field(function, "parameters"), wire.Field(function, "input_schema")),
		}
		// The provider's own tools, such as web search, have a type of their own.
		kind := wire.Text(wire.Field(offered, "type"))
		if isFunction := kind == "" || kind == "function" || kind == "custom" && tool.Schema != nil; isFunction && tool.Name != "" && mode != "none" && (only == "" || only == tool.Name) {
			r.Tools = append(r.Tools, tool)
		}
	})
}

// textOf reads content that is a string, or a list of blocks.
func textOf(content []byte) string {
	var texts []string
	wire.Members(content, func(_ string, block []byte) {
		if text := wire.Text(wire.Field(block, "text")); text != "" {
			texts = append(texts, text)
		}
	})
	return wire.Text(content) + strings.Join(texts, "\n")
}

func first(values ...[]byte) []byte {
	for _, value := range values {
		if value != nil && string(value) != "null" {
			return value
		}
	}
	return nil
}
