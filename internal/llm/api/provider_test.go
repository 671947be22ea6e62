package api

import (
	"bytes"
	"encoding/json"
	"slices"
	"testing"
	"unicode/utf8"

	"github.com/toolfault/toolfault/internal/rawjson"
)

func TestWhatIsComposedReadsBack(t *testing.T) {
	call := ToolCall{Name: "book", Arguments: `{"flight":"IB3100","note":"für später 😀"}`}
	for _, route := range Routes() {
		for _, stream := range []bool{false, true} {
			for _, d := range []Draft{{Text: "Sunny, 18 °C in \"Lisbon\".\n100% 😀"}, {Call: &call}} {
				body, _ := API(route).Compose(Request{Model: "m", Stream: stream}, d)
				got := ReadReply(body)
				if stream {
					kept, _ := json.Marshal(ReadStream(body))
					got = ReadReply(kept)
				} else if !json.Valid(body) {
					t.Errorf("%s: %s is no JSON", route, body)
				}
				want := call
				if want.ID = "call_"; API(route) == Messages {
					want.ID = "toolu_"
				}
				if got.Text != d.Text || !got.Complete || got.Refused || d.Call != nil && !slices.Equal(got.ToolCalls, []ToolCall{want}) {
					t.Errorf("%s, streamed %v: got %+v", route, stream, got)
				}
			}
		}
	}
}

func TestAToolsResultIsNoPartOfThePrompt(t *testing.T) {
	for _, body := range []string{
		`{"messages":[{"role":"system","content":"Be brief."},{"role":"user","content":"Book it."},{"role":"tool","content":"QX7P2M"}]}`,
		`{"instructions":"Be brief.","input":[{"role":"user","content":[{"type":"input_text","text":"Book it."}]},{"type":"function_call_output","output":"QX7P2M"}]}`,
		`{"system":"Be brief.","messages":[{"role":"user","content":"Book it."},{"role":"user","content":[{"type":"tool_result","content":"QX7P2M"}]}]}`,
	} {
		if r := ReadRequest([]byte(body)); r.Prompt != "Be brief.\nBook it." || r.ToolResult == nil || *r.ToolResult != "QX7P2M" {
			t.Errorf("%s gave %+v", body, r)
		}
	}
}

// The ledger stores what ReadStream makes of any bytes, and scoring reads that back.
func FuzzStream(f *testing.F) {
	for _, route := range Routes() {
		for _, d := range []Draft{{Text: "Sunny."}, {Call: &ToolCall{Name: "book", Arguments: `{"flight":"IB3100"}`}}} {
			for _, stream := range []bool{false, true} {
				body, _ := API(route).Compose(Request{Stream: stream}, d)
				f.Add(body)
			}
		}
		f.Add(API(route).FailStream(nil, ""))
	}
	f.Fuzz(func(t *testing.T, stream []byte) {
		var joined []byte
		for e := range Events(stream) {
			joined = append(joined, e.Raw...)
		}
		if !bytes.HasPrefix(stream, joined) {
			t.Errorf("the events add up to %q", joined)
		}
		ReadReply(stream)
		read := ReadStream(stream)
		kept, err := json.Marshal(read)
		if err != nil {
			t.Fatal(err)
		}
		if back := ReadReply(kept); back.Complete != read.Complete || len(back.ToolCalls) != len(read.ToolCalls) || utf8.ValidString(read.Text) && back.Text != read.Text {
			t.Errorf("%+v reads back as %+v", read, back)
		}
	})
}

func TestAFailedResponsesStreamCountsOnAndEndsWithItsResponse(t *testing.T) {
	whole, _ := Responses.Compose(Request{Stream: true}, Draft{Serial: "7", Text: "Sunny."})
	sent, _, _ := bytes.Cut(whole, []byte("event: response.output_text.done"))
	stream := append(bytes.Clone(sent), Responses.FailStream(sent, "Gone.")...)
	events := slices.Collect(Events(stream))
	for i, e := range events {
		if got := rawjson.Get(e.Data, "sequence_number"); !got.Exists() || got.Int() != int64(i) {
			t.Errorf("event %d is %s", i, e.Data)
		}
	}
	const want = `["response.failed","resp_7","failed","Gone."]`
	if got := rawjson.Get(events[len(events)-1].Data, "[type,response.id,response.status,response.error.message]").Raw; got != want {
		t.Errorf("the last event has %s, want %s", got, want)
	}
	if read := ReadStream(stream); read.Complete || !bytes.Contains(read.Error, []byte("Gone.")) {
		t.Errorf("it reads as %+v", read)
	}
}
