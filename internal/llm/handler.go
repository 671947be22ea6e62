// Package llm puts the model APIs of OpenAI and Anthropic behind the fault
// engine and the ledger, in front of a real upstream or a mock.
package llm

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/llm/api"
	"github.com/toolfault/toolfault/internal/llm/script"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/shim"
)

// An Upstream is where model calls go.
type Upstream struct {
	// URL is the API's base, with or without /v1. With none, the mock answers.
	URL string
	// Authorize, if set, replaces the agent's credentials.
	Authorize func(ctx context.Context, header http.Header) error
	// Scripts, if any, tell the mock what to do.
	Scripts []script.Script
	// Around, if set, returns the stage that stands in the model's place, behind the faults.
	Around func(model call.Stage) call.Stage
}

// A Handler serves everything under /v1.
type Handler struct {
	chain call.Stage
	// otherPaths serves the requests that are not model calls.
	otherPaths http.Handler
	limit      int
	authorize  func(ctx context.Context, header http.Header) error
	// closing is cancelled by Close, to end calls that would otherwise keep the server from stopping.
	closing context.Context
	close   context.CancelFunc
}

// New builds the chain for model calls.
func New(up Upstream, o shim.Options) (*Handler, error) {
	h := &Handler{limit: cmp.Or(o.MaxMessageSize, shim.DefaultMaxMessageSize)}
	h.closing, h.close = context.WithCancel(context.Background())
	if up.URL == "" {
		h.chain, h.otherPaths = mock{run: o.Run, scripts: up.Scripts, earlier: new(conversations)}, http.HandlerFunc(serveMockOtherPaths)
	} else {
		p, err := newProxy(up, h.limit)
		if err != nil {
			return nil, err
		}
		h.chain, h.otherPaths, h.authorize = p, p.passThrough(), up.Authorize
	}
	if up.Around != nil {
		h.chain = up.Around(h.chain)
	}
	h.chain = o.Run.Attempts(h.chain)
	if o.Faults != nil {
		h.chain = o.Faults.Stage(h.chain)
	}
	inner := h.chain
	h.chain = o.Run.Calls(call.StageFunc(func(ctx context.Context, c *call.Call) call.Reply {
		c.Agent.(*exchange).journal = c.Journal
		return inner.RoundTrip(ctx, c)
	}))
	return h, nil
}

// Serves reports whether a path is one of the handler's.
func Serves(path string) bool {
	_, isAPI := api.At(path)
	return isAPI || strings.HasPrefix(path, "/v1/")
}

// Close ends the calls that are under way.
func (h *Handler) Close() error {
	h.close()
	return nil
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer context.AfterFunc(h.closing, cancel)()
	api, isAPI := api.At(r.URL.Path)
	switch {
	case isAPI && strings.EqualFold(r.Header.Get("Upgrade"), "websocket"):
		// Clients that try a WebSocket first take this as the cue to use HTTP, where faults apply.
		writeError(w, api, http.StatusUpgradeRequired, "WebSockets are not supported; use HTTP")
		return
	case !isAPI || r.Method != http.MethodPost:
		h.otherPaths.ServeHTTP(w, r.WithContext(ctx))
		return
	}
	header := r.Header.Clone()
	wire.DropHopHeaders(header)
	body, err := wire.ReadRequest(r.Body, r.ContentLength, header, h.limit)
	if _, tooLarge := errors.AsType[*wire.TooLargeError](err); tooLarge {
		writeError(w, api, http.StatusRequestEntityTooLarge, err.Error())
		return
	} else if err != nil {
		writeError(w, api, http.StatusBadRequest, err.Error())
		return
	}

	x := &exchange{w: w, query: r.URL.RawQuery}
	reply := h.chain.RoundTrip(ctx, &call.Call{
		Target: call.LLMChat, Server: api.Vendor(), Method: http.MethodPost, Tool: call.Tool{Name: string(api), DeclaredRead: true},
		Body: body, Arguments: wire.Trim(body), Header: header, Secrets: h.secrets(ctx, header), Agent: x, Journal: call.Unattended{},
	})
	x.finish(ctx, api, reply)
}

// secrets returns the keys that an error may echo: the agent's, and the configured one, which may be a
// token that was granted after the run began.
func (h *Handler) secrets(ctx context.Context, agentHeader http.Header) []string {
	configured := http.Header{}
	if h.authorize != nil {
		_ = h.authorize(ctx, configured) // a failure is reported when the request is sent
	}
	return append(credentialsIn(agentHeader), credentialsIn(configured)...)
}

func credentialsIn(header http.Header) (keys []string) {
	for _, name := range credentialHeaders() {
		if words := strings.Fields(header.Get(name)); len(words) > 0 {
			keys = append(keys, words[len(words)-1])
		}
	}
	return keys
}

func credentialHeaders() []string {
	return []string{"Authorization", "X-Api-Key", "Api-Key", "X-Goog-Api-Key"}
}

func writeError(w http.ResponseWriter, api api.API, status int, text string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(api.Error(status, "toolfault: "+text))
}

// failure builds toolfault's own error reply to a call that got no answer.
func failure(c *call.Call, status int, effect call.Effect, err error) call.Reply {
	body := api.API(c.Tool.Name).Error(status, "toolfault: "+err.Error())
	return call.Reply{Body: body, Status: status, Header: http.Header{"Content-Type": {"application/json"}}, Effect: effect, Err: err}
}
