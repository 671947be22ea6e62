package llm

import (
	"encoding/json"
	"net/http"
	"testing"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/llm/api"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/ledger"
)

// Whatever it is sent, the mock refuses it or gives a whole reply in the API's form.
func FuzzRequest(f *testing.F) {
	const parameters = `{"type":"object","required":["ids"],"properties":{"ids":{"type":"array","minItems":2,"items":{"type":"string","pattern":"^A[0-9]+$"}}}}`
	for i, body := range []string{
		`{"model":"m","stream":true,"messages":[{"role":"user","content":"Book it."}],"tools":[{"type":"function","function":{"name":"book","parameters":` + parameters + `}}]}`,
		`{"instructions":"Be brief.","input":[{"type":"function_call_output","output":"QX7P2M"}],"text":{"format":{"schema":` + parameters + `}}}`,
		`{"system":[{"text":"Be brief."}],"messages":[{"role":"user","content":[{"type":"tool_result","content":"1"}]}],"tool_choice":{"type":"any"},"tools":[{"name":"a","input_schema":{"$ref":"#"}}]}`,
	} {
		f.Add(uint8(i), []byte(body))
	}
	run, err := ledger.Open(f.TempDir(), ledger.Options{Seed: new(int64(1))})
	if err != nil {
		f.Fatal(err)
	}
	defer run.Close()
	f.Fuzz(func(t *testing.T, route uint8, body []byte) {
		routes := api.Routes()
		reply := mock{run: run}.RoundTrip(t.Context(), &call.Call{Tool: call.Tool{Name: routes[int(route)%len(routes)]}, Body: body})
		whole := json.Valid(reply.Body)
		if wire.IsEventStream(reply.Header) {
			whole = api.ReadStream(reply.Body).Complete
		}
		if !whole || reply.Status != http.StatusOK && reply.Status != http.StatusBadRequest {
			t.Errorf("got %d, %q", reply.Status, reply.Body)
		}
	})
}
