package e2e

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/testkit"
	"github.com/toolfault/toolfault/internal/testkit/fake"
)

const (
	chatRoute     = "/v1/chat/completions"
	modelQuestion = `{ "model":"m",  "messages":[{"role":"user","content":"Hi"}] }`
	firstChunk    = `data: {"choices":[{"delta":{"content":"Hel"}}]}` + "\n\n"
)

func modelRoutes() []string { return []string{chatRoute, "/v1/responses", "/v1/messages"} }

// A modelProxy is a shim in front of a model API.
type modelProxy struct {
	*testkit.Shim
	t      *testing.T
	runDir string
}

// proxyTo takes the rest of the llm block, and of the config, in more.
func proxyTo(t *testing.T, url, more string, flags ...string) modelProxy {
	t.Helper()
	runDir, config := t.TempDir(), testkit.Config(t, "llm:\n  mode: proxy\n  upstream_url: "+url+"\n"+more)
	cmd := testkit.Command(t, append([]string{"serve", "--listen", "127.0.0.1:0", "--config", config, "--run-dir", runDir}, flags...)...)
	cmd.Env = append(cmd.Env, "MODEL_SECRET=walnut-secret")
	return modelProxy{testkit.StartShim(t, cmd), t, runDir}
}

// request takes headers as "Name: value".
func (p modelProxy) request(method, path string, headers ...string) *http.Request {
	request, err := http.NewRequestWithContext(p.t.Context(), method, p.URL+path, strings.NewReader(modelQuestion))
	if err != nil {
		p.t.Fatal(err)
	}
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	return request
}

// open follows redirects, as the official clients do.
func (p modelProxy) open(method, path string, headers ...string) *http.Response {
	p.t.Helper()
	response, err := (&http.Client{Timeout: testkit.Patience}).Do(p.request(method, path, headers...))
	if err != nil {
		p.t.Fatal(err)
	}
	return response
}

func (p modelProxy) ask(method, path string, headers ...string) (status int, body string) {
	p.t.Helper()
	response := p.open(method, path, headers...)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	if err != nil {
		p.t.Fatal(err)
	}
	return response.StatusCode, string(content)
}

func sendNow(w http.ResponseWriter, piece string) {
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprint(w, piece)
	_ = http.NewResponseController(w).Flush()
}

func TestAModelsStreamIsRelayedByteForByteAndEventByEvent(t *testing.T) {
	t.Parallel()
	for route, last := range map[string]string{
		chatRoute: "data:[DONE]\r\n\r\n", "/v1/responses": "data: {\"type\": \"response.completed\"}\n\n", "/v1/messages": "event:message_stop\r\ndata: {}\r\n\r\n",
	} {
		pieces := []string{
			"", ": warming up\n", "\n", firstChunk, ":\r\n\r\n", "event:ping\r\ndata:   { }  \r\n\r\n", "id: 7\nretry: 10\nodd\ndata: {\ndata: }\n\n", "\n",
			"data: \xff\r\r", `data:{"choices" : [{"delta":{"content":"l\u006f"}}]}` + "\r\n\r", "\n" + last, ": bye\n\n", "data: unfinished",
		}
		received := make(chan struct{}, len(pieces))
		p := proxyTo(t, testkit.Listen(t, func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			equal(t, "the request", r.RequestURI+r.Header.Get("X-Team")+string(body), route+"?beta=true"+"red"+modelQuestion)
			w.Header().Set("Request-Id", "req_1")
			for _, piece := range pieces {
				sendNow(w, piece)
				select {
				case <-received:
				case <-r.Context().Done():
				}
			}
		}).URL, "")
		response := p.open(http.MethodPost, route+"?beta=true", "X-Team: red")
		defer response.Body.Close()
		equal(t, "a header", response.Header.Get("Request-Id"), "req_1")
		for _, piece := range pieces {
			got := make([]byte, len(piece))
			if _, err := io.ReadFull(response.Body, got); err != nil || string(got) != piece {
				t.Fatalf("%s: got %q (%v), want %q", route, got, err, piece)
			}
			received <- struct{}{}
		}
		rest, err := io.ReadAll(response.Body)
		equal(t, "the end", fmt.Sprint(string(rest), err), "<nil>")
		record := testkit.Log(t, p.runDir)[0]
		equal(t, "the effect", record.Effect, call.Committed)
		contains(t, "what was shown", record.Shown.String(), `"text":"Hello"`, `"complete":true`)
	}
}

func TestAStreamThatTheModelBreaksIsRecordedAsFarAsItCame(t *testing.T) {
	t.Parallel()
	p := proxyTo(t, testkit.Listen(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		sendNow(w, firstChunk+"data: {")
		panic(http.ErrAbortHandler)
	}).URL, "")
	response := p.open(http.MethodPost, chatRoute)
	defer response.Body.Close()
	got, err := io.ReadAll(response.Body)
	equal(t, "the stream", string(got), firstChunk+"data: {")
	equal(t, "its end", err, io.ErrUnexpectedEOF)
	record := testkit.Log(t, p.runDir)[0]
	equal(t, "the effect", record.Effect, call.Unknown)
	contains(t, "the truth", record.Truth.String(), `"text":"Hel"`, `"complete":false`)
	equal(t, "what was shown", record.Shown.String(), record.Truth.String())
}

func TestAStreamThatAFaultBreaksIsRecordedAsFarAsItWasShown(t *testing.T) {
	t.Parallel()
	p := proxyTo(t, testkit.Listen(t, func(w http.ResponseWriter, _ *http.Request) {
		sendNow(w, strings.Repeat(firstChunk, 4)+"data: [DONE]\n\n")
	}).URL, "", "--fault", "stream_disconnect:llm_chat")
	response := p.open(http.MethodPost, chatRoute)
	defer response.Body.Close()
	got, err := io.ReadAll(response.Body)
	equal(t, "its end", err, io.ErrUnexpectedEOF)
	record := testkit.Log(t, p.runDir)[0]
	contains(t, "the truth", record.Truth.String(), `"text":"HelHelHelHel"`)
	contains(t, "what was shown", record.Shown.String(), `"text":"`+strings.Repeat("Hel", strings.Count(string(got), "Hel"))+`"`, `"complete":false`)

	scored := testkit.Run(t, testkit.Command(t, "score", p.runDir))
	equal(t, "the exit code of score", scored.Code, 3)
	contains(t, "the verdict", scored.Stdout, "UNCLEAR", "1 model call")
}

func TestAModelsGzipReplyIsReadable(t *testing.T) {
	t.Parallel()
	bodies := []string{`{"choices": [{"message":{"content":"Hel"}}]}` + "\n", firstChunk + "data: [DONE]\n\n"}
	var calls atomic.Int32
	p := proxyTo(t, testkit.Listen(t, func(w http.ResponseWriter, _ *http.Request) {
		n := calls.Add(1) - 1
		w.Header().Set("Content-Type", []string{"application/json", "text/event-stream"}[n])
		w.Header().Set("Content-Encoding", "gzip")
		packed := gzip.NewWriter(w)
		fmt.Fprint(packed, bodies[n])
		_ = packed.Close()
	}).URL, "")
	for i, want := range bodies {
		_, body := p.ask(http.MethodPost, chatRoute)
		equal(t, "the body", body, want)
		contains(t, "the truth", testkit.Log(t, p.runDir)[i].Truth.String(), `"Hel"`)
	}
}

func TestOtherModelPathsPassThroughAndWebSocketsAreRefused(t *testing.T) {
	t.Parallel()
	upstream := testkit.Listen(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.WriteHeader(http.StatusAccepted)
		fmt.Fprint(w, r.Method, r.RequestURI, r.Header.Get("X-Api-Key"), string(body))
	})
	for base, prefix := range map[string]string{"": "", "/v1/": "", "/team%2Fred/v1": "/team%2Fred"} {
		p := proxyTo(t, upstream.URL+base, "scenarios: [{name: down, target: llm_chat, fault: execution_error}]")
		for _, line := range []string{"GET /v1/models?limit=2", "GET /v1/models/lab%2Fsmall", "POST /v1/messages/count_tokens", "GET " + chatRoute, "DELETE /v1/responses/r1"} {
			method, path, _ := strings.Cut(line, " ")
			status, body := p.ask(method, path, "X-Api-Key: key")
			equal(t, line, fmt.Sprint(status, body), "202"+method+prefix+path+"key"+modelQuestion)
		}
		for _, route := range modelRoutes() {
			status, _ := p.ask(http.MethodGet, route, "Connection: Upgrade", "Upgrade: WebSocket")
			equal(t, "a WebSocket on "+route, status, http.StatusUpgradeRequired)
		}
		equal(t, "the records", len(testkit.Log(t, p.runDir)), 0)
		// Java's client offers this upgrade with every request to an http URL.
		status, _ := p.ask(http.MethodPost, chatRoute, "Connection: Upgrade", "Upgrade: h2c")
		equal(t, "a call that offers HTTP/2", status, http.StatusInternalServerError)
	}
}

func TestModelKeysReachOnlyTheirUpstream(t *testing.T) {
	t.Parallel()
	const agents, token = `walnut/<of>&"the"+agent`, "walnut-of-the-shim"
	issuer := testkit.Listen(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"access_token":"walnut-granted","token_type":"Bearer","expires_in":3600}`)
	})
	elsewhere := testkit.Listen(t, func(_ http.ResponseWriter, r *http.Request) { t.Errorf("a redirect was followed, with %v", r.Header) })
	upstream := testkit.Listen(t, func(w http.ResponseWriter, r *http.Request) {
		equal(t, "the shim's token upstream", strings.Contains(fmt.Sprint(r.Header), token), false)
		if r.URL.Query().Has("moved") {
			http.Redirect(w, r, elsewhere.URL, http.StatusTemporaryRedirect)
			return
		}
		keys, _ := json.Marshal(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ") + r.Header.Get("X-Api-Key") + r.Header.Get("X-Key"))
		w.WriteHeader(http.StatusUnauthorized)
		// Encoders differ in what they escape.
		fmt.Fprintf(w, `{"error":{"message":%s}}`, strings.ReplaceAll(string(keys), "/", `\/`))
	})
	for auth, want := range map[string]string{
		"": agents, "  auth: {type: bearer, token: walnut/configured}": "walnut/configured", "  auth: {type: api_key, header_name: X-Key, token: walnut-named}": "walnut-named",
		`  auth: {type: oauth2_client_credentials, token_url: "` + issuer.URL + `", client_id: app, client_secret_env: MODEL_SECRET}`: "walnut-granted",
	} {
		server := testkit.NewServer(t, fake.HTTP)
		server.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
			equal(t, "a key at the MCP server", strings.Contains(fmt.Sprint(r.Header), "walnut"), false)
			return false
		})
		p := proxyTo(t, upstream.URL, auth+"\nservers: {shop: {url: "+server.URL+"}}", "--token", token)
		for _, headers := range [][]string{{"X-Toolfault-Token: " + token, "Authorization: Bearer " + agents}, {"Authorization: Bearer " + token, "X-Api-Key: " + agents}} {
			for _, path := range append(modelRoutes(), "/v1/embeddings") {
				status, body := p.ask(http.MethodPost, path, headers...)
				equal(t, auth+" "+path, fmt.Sprint(status, gjson.Get(body, "error.message").Str), "401"+want)
				status, body = p.ask(http.MethodPost, path+"?moved", headers...)
				contains(t, "a redirect", fmt.Sprint(status, body), "502", "redirects to "+elsewhere.Listener.Addr().String())
			}
		}
		client := testkit.Dial(t, testkit.Legacy, p.URL+"/mcp")
		client.HTTP.Header = http.Header{"Authorization": {"Bearer " + token}}
		returned(t, client.Open().Call(fake.Write, longRef), longRef)
		equal(t, "the records", len(testkit.Log(t, p.runDir)), 13)
		if _, rest, found := strings.Cut(stored(t, p.runDir)+p.Stderr.String(), "walnut"); found {
			t.Errorf("%s: a key on disk or stderr: walnut%.60s", auth, rest)
		}
	}
}

func TestAModelKeyOfDigitsLeavesTheLedgerReadable(t *testing.T) {
	t.Parallel()
	p := proxyTo(t, testkit.Listen(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"created":1234567890}`) }).URL, "")
	p.ask(http.MethodPost, chatRoute, "X-Api-Key: 12345678")
	equal(t, "the truth", testkit.Log(t, p.runDir)[0].Truth.String(), `{"result":{"created":1234567890}}`)
}

func TestAHangingModelCallEndsAtShutdown(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("a process cannot be interrupted there")
	}
	p := proxyTo(t, testkit.DeadURL(t), "scenarios: [{name: stuck, target: llm_chat, fault: hang}]")
	request, ended := p.request(http.MethodPost, chatRoute), make(chan error, 1)
	go func() {
		response, err := http.DefaultClient.Do(request)
		if err == nil {
			_ = response.Body.Close()
		}
		ended <- err
	}()
	testkit.Eventually(t, "the call's record", func() bool { return strings.Contains(stored(t, p.runDir), `"Hi"`) })
	equal(t, "the signal's error", p.Signal(os.Interrupt), nil)
	equal(t, "the exit code", p.Wait(), 0)
	equal(t, "a broken connection", <-ended != nil, true)
	equal(t, "the effect", testkit.Log(t, p.runDir)[0].Effect, call.NotRun)
}

func TestAnUnreachableModelIsA502InTheProvidersShape(t *testing.T) {
	t.Parallel()
	p := proxyTo(t, testkit.DeadURL(t), "")
	const openAI, anthropic = `["server_error"]`, `["error","api_error"]`
	for path, want := range map[string]string{chatRoute: openAI, "/v1/responses": openAI, "/v1/embeddings": openAI, "/v1/messages": anthropic, "/v1/messages/count_tokens": anthropic} {
		status, body := p.ask(http.MethodPost, path)
		equal(t, path, fmt.Sprint(status, gjson.Get(body, "[type,error.type]").Raw), "502"+want)
		contains(t, path, gjson.Get(body, "error.message").Str, "cannot reach 127.0.0.1")
	}
	equal(t, "the effects", fmt.Sprint(testkit.Effects(testkit.Log(t, p.runDir))), "[not_run not_run not_run]")
}
