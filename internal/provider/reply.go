package provider

import (
	"bytes"
	"encoding/json"
	"iter"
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
	if body = wire.Trim(body); wire.Field(body, "complete") != nil && json.Unmarshal(body, &r) == nil {
		return r
	}
	r = Reply{ID: wire.Text(wire.Field(body, "id")), Complete: true}
	message := []byte(wire.Get(body, "choices.0.message").Raw)
	texts := []string{textOf(wire.Field(message, "content")), textOf(wire.Field(body, "content"))}
	var calls callList
	for _, list := range [][]byte{wire.Field(message, "tool_calls"), wire.Field(body, "content"), wire.Field(body, "output")} {
		wire.Members(list, func(_ string, item []byte) {
			if wire.Text(wire.Field(item, "type")) == "message" {
				texts = append(texts, textOf(wire.Field(item, "content")))
			}
			calls.add(item)
		})
	}
	r.Text, r.ToolCalls = strings.Join(texts, ""), calls.calls
	return r
}

// Events splits a whole stream.
func Events(stream []byte) iter.Seq[wire.Event] {
	return func(yield func(wire.Event) bool) {
		for reader := wire.NewEventReader(bytes.NewReader(stream), len(stream)); ; {
			if e, err := reader.Next(); err != nil || !yield(e) {
				return
			}
		}
	}
}

// ReadStream puts a stream's pieces together.
func ReadStream(stream []byte) (r Reply) {
	var text strings.Builder
	var calls callList
	for e := range Events(stream) {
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
			calls.add(first(wire.Field(data, "item"), wire.Field(data, "content_block")))
		}
		calls.extend(arguments)
		wire.Members(wire.Field(chatDelta, "tool_calls"), func(_ string, piece []byte) {
			if name := wire.Text(wire.Field(piece, "function", "name")); name != "" {
				calls.begin(name, "")
			}
			calls.extend(wire.Text(wire.Field(piece, "function", "arguments")))
		})
	}
	r.Text, r.ToolCalls = text.String(), calls.calls
	return r
}

// A callList collects tool calls, whose arguments may come in any number of pieces.
type callList struct {
	calls []ToolCall
	// latest holds the arguments of the last call.
	latest *strings.Builder
}

func (l *callList) begin(name, arguments string) {
	l.calls, l.latest = append(l.calls, ToolCall{Name: name}), &strings.Builder{}
	l.extend(arguments)
}

func (l *callList) extend(piece string) {
	if l.latest != nil {
		l.latest.WriteString(piece)
		l.calls[len(l.calls)-1].Arguments = l.latest.String()
	}
}

// add takes an item of a reply, if that is a tool call.
func (l *callList) add(item []byte) {
	switch wire.Text(wire.Field(item, "type")) {
	case "tool_use":
		l.begin(wire.Text(wire.Field(item, "name")), strings.TrimSuffix(string(wire.Field(item, "input")), "{}"))
	case "function", "function_call":
		function := first(wire.Field(item, "function"), item)
		l.begin(wire.Text(wire.Field(function, "name")), wire.Text(wire.Field(function, "arguments")))
	}
}
