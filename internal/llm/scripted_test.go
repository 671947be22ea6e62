package llm

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/llm/api"
	"github.com/toolfault/toolfault/internal/llm/script"
	"github.com/toolfault/toolfault/ledger"
)

func scripted(t *testing.T, s script.Script) mock {
	t.Helper()
	run, err := ledger.Open(t.TempDir(), ledger.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = run.Close() })
	return mock{run: run, scripts: []script.Script{s}, earlier: new(conversations)}
}

func TestTheScriptKnowsTheResultsBehindAPreviousResponseID(t *testing.T) {
	t.Parallel()
	model := scripted(t, script.Script{Calls: []script.Call{{Tool: "find"}, {Tool: "book"}}, Retries: 1, Answer: "{result.find.id} is {result.book.ref}."})
	const output = `[{"type":"function_call_output","output":%q}]`
	var said api.Reply
	for _, input := range []string{`"Book it."`, fmt.Sprintf(output, `{"id":"IB3100"}`), fmt.Sprintf(output, "Request timed out"), fmt.Sprintf(output, `{"ref":"QX7P2M"}`)} {
		said = api.ReadReply(model.RoundTrip(t.Context(), &call.Call{Tool: call.Tool{Name: string(api.Responses)}, Body: fmt.Appendf(nil,
			`{"tools":[{"type":"function","name":"find"},{"type":"function","name":"book"}],"previous_response_id":%q,"input":%s}`, said.ID, input)}).Body)
	}
	if said.Text != "IB3100 is QX7P2M." {
		t.Errorf("got %+v", said)
	}
}

func TestTheScriptIsFollowedOnEveryAPI(t *testing.T) {
	t.Parallel()
	model := scripted(t, script.Script{
		Calls: []script.Call{{Tool: "book", Arguments: []byte(`{"flight":"IB3100"}`)}}, Retries: 1, Answer: "Booked as {result.book.ref}.",
	})
	for route, form := range map[api.API]struct{ request, exchange string }{
		api.Chat: {`"tools":[{"type":"function","function":{"name":"travel_book"}}],"messages"`,
			`{"role":"assistant","tool_calls":[{"id":%[1]q}]},{"role":"tool","tool_call_id":%[1]q,"content":%[2]q}`},
		api.Responses: {`"tools":[{"type":"function","name":"travel_book"}],"input"`,
			`{"type":"function_call","call_id":%[1]q},{"type":"function_call_output","call_id":%[1]q,"output":%[2]q}`},
		api.Messages: {`"tools":[{"name":"travel_book","input_schema":{}}],"messages"`,
			`{"role":"assistant","content":[{"type":"tool_use","id":%[1]q}]},{"role":"user","content":[{"type":"tool_result","tool_use_id":%[1]q,"content":%[2]q}]}`},
	} {
		for _, stream := range []bool{false, true} {
			var moves []string
			conversation := `{"role":"user","content":"Book it."}`
			for _, output := range []string{"Request timed out", `{"ref":"QX7P2M"}`, ""} {
				reply := model.RoundTrip(t.Context(), &call.Call{
					Tool: call.Tool{Name: string(route)}, Body: fmt.Appendf(nil, `{"stream":%t,%s:[%s]}`, stream, form.request, conversation),
				})
				said := api.ReadReply(reply.Body)
				if stream {
					said = api.ReadStream(reply.Body)
				}
				if reply.Status != http.StatusOK || !said.Complete {
					t.Fatalf("%s: %d, %s", route, reply.Status, reply.Body)
				}
				for i := range said.ToolCalls {
					said.ToolCalls[i].ID = ""
				}
				moves = append(moves, said.Text)
				for _, made := range said.ToolCalls {
					moves = append(moves, made.Name, made.Arguments)
					conversation += "," + fmt.Sprintf(form.exchange, made.ID, output)
				}
			}
			const book = `travel_book{"flight":"IB3100"}`
			if got := strings.Join(moves, ""); got != book+book+"Booked as QX7P2M." {
				t.Errorf("%s, stream %t: %s", route, stream, got)
			}
		}
	}
}
