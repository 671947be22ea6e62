package api

import (
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// A Conversation is the tool calls and outputs that a request holds, in order.
type Conversation struct {
	Calls   []ToolCall
	Outputs []Output
	// Raw is the messages as they were sent.
	Raw []byte
	// Continues is the id of the response or the conversation that the provider puts before them, or "".
	Continues string
}

// ReadConversation reads a request to any of the APIs.
func ReadConversation(body []byte) (c Conversation) {
	rawjson.Members(wire.Trim(body), func(key string, value []byte) {
		switch key {
		case "messages", "input":
			c.Raw = value
		case "previous_response_id", "conversation":
			c.Continues += rawjson.Text(firstNonNull(rawjson.Field(value, "id"), value))
		}
	})
	addCall := func(_ string, item []byte) {
		if made, isCall := callIn(item); isCall {
			c.Calls = append(c.Calls, made)
		}
	}
	rawjson.Members(c.Raw, func(_ string, message []byte) {
		addCall("", message)
		rawjson.Members(firstNonNull(rawjson.Field(message, "tool_calls"), rawjson.Field(message, "content")), addCall)
		c.Outputs = append(c.Outputs, outputsIn(message)...)
	})
	return c
}
