package api

import (
	"bytes"
	"encoding/json"
	"iter"
	"net/http"
	"strings"

	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// A Reply is what a model said, in whichever API.
type Reply struct {
	ID        string     `json:"id,omitempty"`
	Text      string     `json:"text"`
	ToolCalls []ToolCall `json:"tool_calls,omitempty"`
	// Refused is set if the model declined. Text then has its words, if there are any.
	Refused bool `json:"refused,omitempty"`

	// Events is the number of events in a stream. Complete is set if the reply reached its end
	// without failing, and Error is what it failed with.
	Events   int             `json:"events,omitempty"`
	Complete bool            `json:"complete"`
	Error    json.RawMessage `json:"error,omitempty"`
}

// A ToolCall is a model's call of a function. Arguments is JSON, unless it was cut short.
type ToolCall struct {
	// ID is what the call's output will refer to. A stored stream may have none.
	ID        string `json:"id,omitempty"`
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

// Read reads a reply, plain or streamed as its header says.
func Read(header http.Header, body []byte) Reply {
	if wire.IsEventStream(header) {
		return ReadStream(body)
	}
	return ReadReply(body)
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
	refusal := rawjson.Text(rawjson.Field(message, "refusal"))
	var calls callList
	for _, list := range [][]byte{rawjson.Field(message, "tool_calls"), rawjson.Field(body, "content"), rawjson.Field(body, "output")} {
		rawjson.Members(list, func(_ string, item []byte) {
			if rawjson.Text(rawjson.Field(item, "type")) == "message" {
				texts = append(texts, textOf(rawjson.Field(item, "content")))
				refusal += rawjson.Get(item, `content.#(type=="refusal").refusal`).Str
			}
			calls.add("", item)
		})
	}
	r.Text, r.ToolCalls = strings.Join(texts, "")+refusal, calls.calls
	r.Refused = refusal != "" || stopsForRefusal(body)
	return r
}

func stopsForRefusal(holder []byte) bool {
	return rawjson.Text(rawjson.Field(holder, "stop_reason")) == "refusal"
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
		arguments, refusal := rawjson.Text(rawjson.Field(delta, "partial_json")), rawjson.Text(rawjson.Field(chatDelta, "refusal"))
		index := string(firstNonNull(rawjson.Field(data, "output_index"), rawjson.Field(data, "index")))
		switch rawjson.Text(rawjson.Field(data, "type")) {
		case "response.output_text.delta":
			text.WriteString(rawjson.Text(delta))
		case "response.refusal.delta":
			refusal = rawjson.Text(delta)
		case "response.function_call_arguments.delta":
			arguments = rawjson.Text(delta)
		case "response.output_item.added", "content_block_start":
			calls.add(index, firstNonNull(rawjson.Field(data, "item"), rawjson.Field(data, "content_block")))
		case "response.output_item.done":
			calls.finish(index, rawjson.Field(data, "item"))
		}
		text.WriteString(refusal)
		r.Refused = r.Refused || refusal != "" || stopsForRefusal(delta)
		calls.extend(index, arguments)
		rawjson.Members(rawjson.Field(chatDelta, "tool_calls"), func(_ string, piece []byte) { calls.addPiece(piece) })
	}
	r.Text, r.ToolCalls, r.Complete = text.String(), calls.calls, r.Complete && r.Error == nil
	return r
}
