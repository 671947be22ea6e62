package llm

import (
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/llm/api"
	"github.com/toolfault/toolfault/ledger"
	"github.com/toolfault/toolfault/shim"
)

// metered sends a request through a meter to a provider, and returns what the agent gets.
func metered(t *testing.T, m *Meter, route, request string, provider func(w http.ResponseWriter, request string)) string {
	t.Helper()
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		provider(w, string(body))
	}))
	defer upstream.Close()
	run, err := ledger.Open(t.TempDir(), ledger.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer run.Close()
	around := func(model call.Stage) call.Stage { return m.Stage(model, Tab{Answered: func(api.Usage) {}}) }
	h, err := New(Upstream{URL: upstream.URL, Around: around}, shim.Options{Run: run})
	if err != nil {
		t.Fatal(err)
	}
	w := httptest.NewRecorder()
	h.ServeHTTP(w, httptest.NewRequestWithContext(t.Context(), http.MethodPost, route, strings.NewReader(request)))
	return w.Body.String()
}

func TestTokensAreCountedAndTheAgentSeesNoDifference(t *testing.T) {
	for _, route := range api.Routes() {
		for _, request := range []string{`{}`, `{"stream":true}`, `{"stream":true,"stream_options":{"include_usage":true}}`, `{"stream":true,"stream_options":null}`} {
			compose := func(request string) ([]byte, http.Header) {
				read := api.ReadRequest([]byte(request))
				read.Prompt = strings.Repeat("four", 99)
				body, header := api.API(route).Compose(read, api.Draft{Text: strings.Repeat("four", 6)})
				if read.WantsUsage && route == string(api.Chat) { // as OpenAI then does
					body = []byte(strings.ReplaceAll(string(body), "}]}\n", `}],"usage":null}`+"\n"))
				}
				return body, header
			}
			var m Meter
			got := metered(t, &m, route, request, func(w http.ResponseWriter, request string) {
				body, header := compose(request)
				maps.Copy(w.Header(), header)
				_, _ = w.Write(body)
			})
			if want, _ := compose(request); got != string(want) {
				t.Errorf("%s %s: the agent got\n%s\nin place of\n%s", route, request, got, want)
			}
			if want := (api.Usage{ModelCalls: 1, InputTokens: 100, OutputTokens: 7}); m.Usage() != want {
				t.Errorf("%s %s: got %+v", route, request, m.Usage())
			}
		}
	}
}

func TestAProviderThatRejectsTheRequestForUsageIsAskedOnce(t *testing.T) {
	const stream = "data: {\"choices\":[{\"delta\":{\"content\":\"eight by\"}}]}\n\ndata: [DONE]\n\n"
	var m Meter
	rejected := 0
	for range 2 {
		got := metered(t, &m, string(api.Chat), `{"stream": true}`, func(w http.ResponseWriter, request string) {
			if request != `{"stream": true}` {
				rejected++
				w.WriteHeader(http.StatusUnprocessableEntity)
				return
			}
			w.Header().Set("Content-Type", "text/event-stream")
			_, _ = io.WriteString(w, stream)
		})
		if got != stream {
			t.Errorf("the agent got %q", got)
		}
	}
	if want := (api.Usage{ModelCalls: 2, EstimatedCalls: 2, InputTokens: 8, OutputTokens: 4}); m.Usage() != want || rejected != 1 {
		t.Errorf("got %+v, and %d rejections", m.Usage(), rejected)
	}
}

func TestCachedTokensCountOnce(t *testing.T) {
	for _, reply := range []string{
		`{"usage":{"input_tokens":10,"cache_read_input_tokens":80,"cache_creation_input_tokens":10,"output_tokens":5}}`,
		`{"usage":{"input_tokens":100,"input_tokens_details":{"cached_tokens":80},"output_tokens":5}}`,
		`{"usage":{"prompt_tokens":100,"cache_read_input_tokens":80,"completion_tokens":5}}`,
	} {
		var u api.Usage
		if u.ReadTokens([]byte(reply)); u.InputTokens != 100 || u.OutputTokens != 5 {
			t.Errorf("%s: got %+v", reply, u)
		}
	}
}
