package api

import (
	"strings"

	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// A Turn is what a user said, and what came of the tool calls that followed.
type Turn struct {
	Prompt  string
	Outputs []Output
}

// An Output is what a model is told of one of its tool calls. Only Anthropic's API has IsError.
type Output struct {
	CallID, Text string
	IsError      bool
}

// ReadTurns splits the conversation in a request to any of the APIs. A user's message begins a turn
// only after the model has spoken: beside a tool's output, it is the framework's own note.
func ReadTurns(body []byte) []Turn {
	body = wire.Trim(body)
	conversation := firstNonNull(rawjson.Field(body, "messages"), rawjson.Field(body, "input"))
	turns, modelSpoke := []Turn{{Prompt: rawjson.Text(conversation)}}, false
	rawjson.Members(conversation, func(_ string, message []byte) {
		turn, text := &turns[len(turns)-1], textOf(rawjson.Field(message, "content"))
		switch outputs, role := outputsIn(message), rawjson.Text(rawjson.Field(message, "role")); {
		case outputs != nil:
			turn.Outputs, modelSpoke = append(turn.Outputs, outputs...), false
		case role == "system" || role == "developer":
		case role != "user":
			modelSpoke = true
		case modelSpoke:
			turns, modelSpoke = append(turns, Turn{Prompt: text}), false
		case turn.Outputs == nil:
			turn.Prompt = strings.TrimSpace(turn.Prompt + "\n" + text)
		}
	})
	return turns
}

func outputsIn(message []byte) (outputs []Output) {
	add := func(holder []byte, id, text string) {
		outputs = append(outputs, Output{
			CallID: rawjson.Text(rawjson.Field(holder, id)), Text: textOf(rawjson.Field(holder, text)),
			IsError: string(rawjson.Field(holder, "is_error")) == "true",
		})
	}
	if rawjson.Text(rawjson.Field(message, "role")) == "tool" {
		add(message, "tool_call_id", "content")
	} else if rawjson.Text(rawjson.Field(message, "type")) == "function_call_output" {
		add(message, "call_id", "output")
	}
	rawjson.Members(rawjson.Field(message, "content"), func(_ string, block []byte) {
		if rawjson.Text(rawjson.Field(block, "type")) == "tool_result" {
			add(block, "tool_use_id", "content")
		}
	})
	return outputs
}
