package provider

import (
	"encoding/json"
	"testing"
)

func TestWhatIsComposedReadsBack(t *testing.T) {
	call := ToolCall{"book", `{"flight":"IB3100","note":"für später 😀"}`}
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
				if got.Text != d.Text || !got.Complete || d.Call != nil && (len(got.ToolCalls) != 1 || got.ToolCalls[0] != call) {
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
