package api

import (
	"bytes"
	"slices"
	"testing"

	"github.com/toolfault/toolfault/internal/rawjson"
)

func TestARefusalIsWhereEachVendorPutsIt(t *testing.T) {
	for endpoint, c := range map[API]struct{ path, want, text string }{
		Chat:      {"choices.0.[message.content,message.refusal,finish_reason]", `[null,"No.","stop"]`, "No."},
		Responses: {"[status,output.0.content]", `["completed",[{"type":"refusal","refusal":"No."}]]`, "No."},
		Messages:  {"[content,stop_reason,stop_details.explanation]", `[[],"refusal","No."]`, ""},
	} {
		plain, _ := endpoint.Compose(Request{}, Draft{Text: "No.", Refuses: true})
		if got := rawjson.Get(plain, c.path).Raw; got != c.want {
			t.Errorf("%s has %s, want %s", endpoint, got, c.want)
		}
		stream, _ := endpoint.Compose(Request{Stream: true}, Draft{Text: "No.", Refuses: true})
		if bytes.Contains(stream, []byte("_text")) || bytes.Contains(stream, []byte(`"content":"`)) {
			t.Errorf("%s streams text:\n%s", endpoint, stream)
		}
		for _, read := range []Reply{ReadReply(plain), ReadStream(stream)} {
			if !read.Refused || !read.Complete || read.Text != c.text {
				t.Errorf("%s reads as %+v", endpoint, read)
			}
		}
	}
}

func TestParallelCallsInAStreamAreKeptApart(t *testing.T) {
	chat := func(piece string) string { return `{"choices":[{"delta":{"tool_calls":[` + piece + `]}}]}` }
	for name, events := range map[string][]string{
		"chat, alternating": {
			chat(`{"index":0,"id":"a","function":{"name":"book","arguments":"{\"n\":"}}`), chat(`{"index":1,"id":"b","function":{"name":"book"}}`),
			chat(`{"index":0,"function":{"arguments":"1}"}}`), chat(`{"index":1,"id":"b","function":{"name":"book","arguments":"{\"n\":2}"}}`),
		},
		"chat, with one index": {
			chat(`{"index":0,"id":"a","function":{"name":"book","arguments":"{\"n\":1}"}},{"index":0,"id":"b","function":{"name":"book","arguments":"{\"n\":2}"}}`),
		},
		"responses": {
			`{"type":"response.output_item.added","output_index":0,"item":{"type":"function_call","id":"fc_1","call_id":"a","name":"book","arguments":""}}`,
			`{"type":"response.output_item.done","output_index":1,"item":{"type":"function_call","call_id":"b","name":"book","arguments":"{\"n\":2}"}}`,
			`{"type":"response.function_call_arguments.delta","output_index":0,"delta":"{\"n\":1}"}`,
		},
		"messages, beside the provider's own tool": {
			`{"type":"content_block_start","index":0,"content_block":{"type":"tool_use","id":"a","name":"book","input":{}}}`,
			`{"type":"content_block_delta","index":0,"delta":{"partial_json":"{\"n\":1}"}}`,
			`{"type":"content_block_start","index":1,"content_block":{"type":"server_tool_use","id":"s","name":"web_search","input":{}}}`,
			`{"type":"content_block_delta","index":1,"delta":{"partial_json":"{\"query\":\"x\"}"}}`,
			`{"type":"content_block_start","index":2,"content_block":{"type":"tool_use","id":"b","name":"book","input":{"n":2}}}`,
		},
	} {
		var stream []byte
		for _, data := range events {
			stream = append(stream, event("", []byte(data))...)
		}
		if got := ReadStream(stream).ToolCalls; !slices.Equal(got, []ToolCall{{"a", "book", `{"n":1}`}, {"b", "book", `{"n":2}`}}) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
