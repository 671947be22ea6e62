package llm

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/llm/api"
	"github.com/toolfault/toolfault/internal/llm/script"
	"github.com/toolfault/toolfault/ledger"
)

func TestTheScriptIsFollowedOnEveryAPI(t *testing.T) {
	t.Parallel()
	run, err := ledger.Open(t.TempDir(), ledger.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer run.Close()
	model := mock{run: run, scripts: []script.Script{{
		Calls: []script.Call{{Tool: "book", Arguments: []byte(`{"flight":"IB3100"}`)}}, Retries: 1, Answer: "Booked as {result.book.ref}.",
	}}}
	callID := regexp.MustCompile(`"((?:call|toolu)_[0-9a-f]{8}\w*)"`)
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
				moves = append(moves, fmt.Sprint(said.Text, said.ToolCalls))
				if id := callID.FindSubmatch(reply.Body); id != nil {
					conversation += "," + fmt.Sprintf(form.exchange, id[1], output)
				}
			}
			const book = `[{travel_book {"flight":"IB3100"}}] `
			if got := strings.Join(moves, " "); got != book+book+"Booked as QX7P2M.[]" {
				t.Errorf("%s, stream %t: %s", route, stream, got)
			}
		}
	}
}
