package e2e

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/testkit"
)

func TestAModelsFailureUnderStatus200IsRecordedAndPassedOn(t *testing.T) {
	t.Parallel()
	const (
		reason = `{"code":"server_error","message":"Out of capacity"}`
		failed = "event: response.failed\ndata: " + `{"type":"response.failed","response":{"status":"failed","error":` + reason + "}}\n\n"
	)
	cases := []struct {
		route, body string
		// tail is sent once the agent has the body.
		tail   string
		effect call.Effect
	}{
		{"/v1/responses", failed, "", call.Failed},
		{"/v1/responses", `data: {"type":"error","code":null,"message":"Out of capacity"}` + "\n\n", failed, call.Failed},
		{"/v1/responses", `{"status":"failed","output":[],"error":` + reason + `}`, "", call.Failed},
		{"/v1/messages", "event: error\ndata: " + `{"type":"error","error":` + reason + "}\n\n", "", call.Failed},
		{"/v1/messages", "event: error\ndata: Out of capacity\n\n", "", call.Failed},
		{"/v1/messages", `{"type":"error","error":` + reason + `}`, "", call.Failed},
		{chatRoute, firstChunk + `data: {"error":` + reason + "}\n\n", "data: [DONE]\n\n", call.Failed},
		{chatRoute, `{"error":"Out of capacity"}`, "", call.Failed},
		{chatRoute, `{"choices":[{"finish_reason":"error","error":` + reason + `}]}`, "", call.Failed},
		{chatRoute, `<h1>Out of capacity</h1>`, "", call.Unknown},
		{chatRoute, `{"error":null,"choices":[{"message":{"content":"{\"error\":\"Out of capacity\"}"}}]}`, "", call.Committed},
		{"/v1/responses", `{"status":"completed","error":null,"output":[{"type":"mcp_call","status":"failed","error":"Out of capacity"}]}`, "", call.Committed},
	}
	// The fault needs a success, so it must let each of the others through.
	for _, more := range []string{"", "scenarios:\n  - {name: cut, target: llm_chat, fault: stream_cut}"} {
		pieces := make(chan string, 1)
		p := proxyTo(t, testkit.Listen(t, func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			if body := <-pieces; strings.HasSuffix(body, "\n\n") {
				sendNow(w, body)
				sendNow(w, <-pieces)
			} else {
				_, _ = io.WriteString(w, body)
			}
		}).URL, more)
		for i, c := range cases {
			if more != "" && c.effect == call.Committed {
				break
			}
			pieces <- c.body
			response := p.open(http.MethodPost, c.route)
			got := make([]byte, len(c.body))
			_, _ = io.ReadFull(response.Body, got)
			// A client hangs up on an error event, so the record must be there by now.
			record := testkit.Log(t, p.runDir)[i]
			equal(t, "the effect of "+c.body, record.Effect, c.effect)
			contains(t, "the truth", record.Truth.String(), "Out of capacity")
			if strings.HasSuffix(c.body, "\n\n") {
				contains(t, "what was shown", record.Shown.String(), `"complete":false`)
				pieces <- c.tail
			}
			rest, _ := io.ReadAll(response.Body)
			_ = response.Body.Close()
			equal(t, "what the agent got", string(got)+string(rest), c.body+c.tail)
		}
	}
}
