package api

import (
	"bytes"
	"fmt"
	"net/http"

	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// FailureIn returns the error that a body reports in spite of HTTP 200, or nil.
func FailureIn(body []byte) []byte {
	body = wire.Trim(body)
	if !bytes.Contains(body, []byte(`"error"`)) && !bytes.Contains(body, []byte(`failed"`)) || !rawjson.Valid(body) {
		return nil
	}
	// Gateways that speak OpenAI's format also put it in a choice.
	response, choice := rawjson.Field(body, "response"), []byte(rawjson.Get(body, "choices.0").Raw)
	for _, holder := range [][]byte{body, response, choice} {
		switch failure := rawjson.Field(holder, "error"); string(failure) {
		case "", "null", "false", `""`, "{}":
		default:
			return failure
		}
	}
	switch kind := rawjson.Text(rawjson.Field(body, "type")); {
	case kind == "error":
		return body
	case kind == "response.failed", rawjson.Text(rawjson.Field(body, "status")) == "failed", rawjson.Text(rawjson.Field(choice, "finish_reason")) == "error":
		return []byte(unexplainedFailure)
	}
	return nil
}

const unexplainedFailure = `{"message":"The reply failed, and gave no reason."}`

// FailureInEvent returns the error with which an event fails its stream, or nil.
func FailureInEvent(e wire.Event) []byte {
	data := wire.Trim(e.Data)
	switch failure := FailureIn(data); {
	case failure != nil:
		return failure
	case e.Name == "response.failed":
		return []byte(unexplainedFailure)
	case e.Name != "error":
		return nil
	case rawjson.Valid(data):
		return data
	}
	return rawjson.Quote(string(data))
}

// FailStream returns the events with which the API fails a stream that began with sent. The text may
// be "". Anthropic's client needs the event's name, and OpenAI's an error member in its data.
func (a API) FailStream(sent []byte, text string) []byte {
	body := a.Error(http.StatusInternalServerError, text)
	switch a {
	case Chat:
		return event("", body)
	case Messages:
		return event("error", body)
	case Responses:
	}
	response, sequence := []byte(`{"object":"response","output":[]}`), int64(0)
	for e := range Events(sent) {
		if data := wire.Trim(e.Data); rawjson.Valid(data) {
			sequence = max(sequence, rawjson.Get(data, "sequence_number").Int()) + 1
			if latest := rawjson.Field(data, "response"); bytes.HasPrefix(latest, []byte("{")) {
				response = wire.OneLine(latest)
			}
		}
	}
	failure := rawjson.Field(body, "error")
	reason := fmt.Sprintf(`"code":"server_error","message":%s`, rawjson.Field(failure, "message"))
	response = rawjson.WithField(rawjson.WithField(response, "status", []byte(`"failed"`)), "error", []byte("{"+reason+"}"))
	return append(
		event("error", fmt.Appendf(nil, `{"type":"error",%s,"param":null,"error":%s,"sequence_number":%d}`, reason, failure, sequence)),
		event("response.failed", fmt.Appendf(nil, `{"type":"response.failed","response":%s,"sequence_number":%d}`, response, sequence+1))...)
}
