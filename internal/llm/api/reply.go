package api

import (
	"bytes"
	"encoding/json"
	"iter"
	"strings"

	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// A Reply is what a model said, in whichever API.
type Reply struct {
	ID        string     `json:"id,omitempty"`
	Text      string     `json:"text"`
	ToolCalls []ToolCall `json:"tool_calls,omitempty"`

	// Events is the number of events in a stream. Complete is set if the reply reached its end
	// without failing, and Error is what it failed with.
	Events   int             `json:"events,omitempty"`
	Complete bool            `json:"complete"`
	Error    json.RawMessage `json:"error,omitempty"`
}

// A ToolCall is a model's call of a function. Arguments is JSON, unless it was cut short.
type ToolCall struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

// ReadReply reads a plain reply of any of the APIs, or a Reply's own JSON.
func ReadReply(body []byte) (r Reply) {
	body = wire.Trim(body)
	if rawjson.Field(body, "complete") != nil && json.Unmarshal(body, &r) == nil {
		return r
	}
	r = Reply{ID: rawjson.Text(rawjson.Field(body, "id")), Error: FailureIn(body)}
	r.Complete = r.Error == nil
	message := []byte(rawjson.Get(body, "choices.0.message").Raw)
	texts := []string{textOf(rawjson.Field(message, "content")), textOf(rawjson.Field(body, "content"))}
	var calls callList
	for _, list := range [][]byte{rawjson.Field(message, "tool_calls"), rawjson.Field(body, "content"), rawjson.Field(body, "output")} {
		rawjson.Members(list, func(_ string, item []byte) {
			if rawjson.Text(rawjson.Field(item, "type")) == "message" {
				texts = append(texts, textOf(rawjson.Field(item, "content")))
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

// ReadStream assembles a reply from the events of a stream.
func ReadStream(stream []byte) (r Reply) {
	var text strings.Builder
	var calls callList
	for e := range Events(stream) {
		data := wire.Trim(e.Data)
		if len(data) == 0 {
			continue
		}
		r.Events, r.Complete = r.Events+1, r.Complete || IsLast(e)
		if r.Error == nil {
			r.Error = FailureInEvent(e)
		}
		if !rawjson.Valid(data) {
			continue
		}
		if r.ID == "" {
			r.ID = rawjson.Text(firstNonNull(rawjson.Field(data, "message", "id"), rawjson.Field(data, "response", "id"), rawjson.Field(data, "id")))
		}
		delta, chatDelta := rawjson.Field(data, "delta"), []byte(rawjson.Get(data, "choices.0.delta").Raw)
		text.WriteString(rawjson.Text(rawjson.Field(chatDelta, "content")) + rawjson.Text(rawjson.Field(delta, "text")))
		arguments := rawjson.Text(rawjson.Field(delta, "partial_json"))
		switch rawjson.Text(rawjson.Field(data, "type")) {
		case "response.output_text.delta":
			text.WriteString(rawjson.Text(delta))
		case "response.function_call_arguments.delta":
			arguments = rawjson.Text(delta)
		case "response.output_item.added", "content_block_start":
			calls.add(firstNonNull(rawjson.Field(data, "item"), rawjson.Field(data, "content_block")))
		}
		calls.extend(arguments)
		rawjson.Members(rawjson.Field(chatDelta, "tool_calls"), func(_ string, piece []byte) {
			if name := rawjson.Text(rawjson.Field(piece, "function", "name")); name != "" {
				calls.begin(name, "")
			}
			calls.extend(rawjson.Text(rawjson.Field(piece, "function", "arguments")))
		})
	}
	r.Text, r.ToolCalls, r.Complete = text.String(), calls.calls, r.Complete && r.Error == nil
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

// add records an item of a reply if it is a tool call.
func (l *callList) add(item []byte) {
	switch rawjson.Text(rawjson.Field(item, "type")) {
	case "tool_use":
		l.begin(rawjson.Text(rawjson.Field(item, "name")), strings.TrimSuffix(string(rawjson.Field(item, "input")), "{}"))
	case "function", "function_call":
		function := firstNonNull(rawjson.Field(item, "function"), item)
		l.begin(rawjson.Text(rawjson.Field(function, "name")), rawjson.Text(rawjson.Field(function, "arguments")))
	}
}
