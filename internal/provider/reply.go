package provider

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/toolfault/toolfault/internal/wire"
)

// A Reply is what a model said, in whichever API.
type Reply struct {
	ID        string     `json:"id,omitempty"`
	Text      string     `json:"text"`
	ToolCalls []ToolCall `json:"tool_calls,omitempty"`

	// Events counts those of a stream. Complete says that it reached its last,
	// and Error is the one that it failed with.
	Events   int             `json:"events,omitempty"`
	Complete bool            `json:"complete"`
	Error    json.RawMessage `json:"error,omitempty"`
}

// A ToolCall is a model's call of a function. The arguments are JSON, if they came whole.
type ToolCall struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

// ReadReply reads a plain reply of any of the APIs, or a Reply's own JSON.
func ReadReply(body []byte) (r Reply) {
	if body = wire.Trim(body); wire.Field(body, "events") != nil && json.Unmarshal(body, &r) == nil {
		return r
	}
	r = Reply{ID: wire.Text(wire.Field(body, "id")), Complete: true}
	message := []byte(wire.Get(body, "choices.0.message").Raw)
	r.Text = textOf(wire.Field(message, "content")) + textOf(wire.Field(body, "content"))
	for _, list := range [][]byte{wire.Field(message, "tool_calls"), wire.Field(body, "content"), wire.Field(body, "output")} {
		wire.Members(list, func(_ string, item []byte) {
			if wire.Text(wire.Field(item, "type")) == "message" {
				r.Text += textOf(wire.Field(item, "content"))
			}
			r.addCall(item)
		})
	}
	return r
}

func (r *Reply) addCall(item []byte) {
	switch wire.Text(wire.Field(item, "type")) {
	case "tool_use":
		r.ToolCalls = append(r.ToolCalls, ToolCall{wire.Text(wire.Field(item, "name")), strings.TrimSuffix(string(wire.Field(item, "input")), "{}")})
	case "function", "function_call":
		function := first(wire.Field(item, "function"), item)
		r.ToolCalls = append(r.ToolCalls, ToolCall{wire.Text(wire.Field(function, "name")), wire.Text(wire.Field(function, "arguments"))})
	}
}

// Events splits a whole stream.
func Events(stream []byte) (events []wire.Event) {
	for reader := wire.NewEventReader(bytes.NewReader(stream), len(stream)); ; {
		e, err := reader.Next()
		if err != nil {
			return events
		}
		events = append(events, e)
	}
}

// ReadStream puts a stream's pieces together.
func ReadStream(stream []byte) (r Reply) {
	var text strings.Builder
	for _, e := range Events(stream) {
		data := wire.Trim(e.Data)
		if len(data) == 0 {
			continue
		}
		r.Events, r.Complete = r.Events+1, r.Complete || IsLast(e)
		if !wire.Valid(data) {
			continue
		}
		if id := wire.Text(first(wire.Field(data, "message", "id"), wire.Field(data, "response", "id"), wire.Field(data, "id"))); r.ID == "" {
			r.ID = id
		}
		if failure := first(wire.Field(data, "error")); failure != nil {
			r.Error = failure
		}
		delta, chatDelta := wire.Field(data, "delta"), []byte(wire.Get(data, "choices.0.delta").Raw)
		text.WriteString(wire.Text(wire.Field(chatDelta, "content")) + wire.Text(wire.Field(delta, "text")))
		arguments := wire.Text(wire.Field(delta, "partial_json"))
		switch wire.Text(wire.Field(data, "type")) {
		case "response.output_text.delta":
			text.WriteString(wire.Text(delta))
		case "response.function_call_arguments.delta":
			arguments = wire.Text(delta)
		case "response.output_item.added", "content_block_start":
			r.addCall(first(wire.Field(data, "item"), wire.Field(data, "content_block")))
		}
		r.addArguments(arguments)
		wire.Members(wire.Field(chatDelta, "tool_calls"), func(_ string, piece []byte) {
			if name := wire.Text(wire.Field(piece, "function", "name")); name != "" {
				r.ToolCalls = append(r.ToolCalls, ToolCall{Name: name})
			}
			r.addArguments(wire.Text(wire.Field(piece, "function", "arguments")))
		})
	}
	r.Text = text.String()
	return r
}

func (r *Reply) addArguments(piece string) {
	if last := len(r.ToolCalls) - 1; last >= 0 {
		r.ToolCalls[last].Arguments += piece
	}
}
