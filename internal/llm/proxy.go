package llm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/llm/api"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/proxy/auth"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// maxEvents limits a stream, since the size limit alone would allow many millions of empty events.
const maxEvents = 500_000

var errTooManyEvents = fmt.Errorf("it has more than %d events", maxEvents)

// A proxy sends model calls to a real upstream. It neither follows nor relays
// a redirect, so the agent's key goes nowhere else.
type proxy struct {
	Upstream
	base      *url.URL
	transport *http.Transport
	limit     int
}

func newProxy(up Upstream, limit int) (*proxy, error) {
	base, err := url.Parse(up.URL)
	if err != nil {
		return nil, errors.New("llm.upstream_url is no URL")
	}
	return &proxy{Upstream: up, base: base, transport: wire.NewTransport(), limit: limit}, nil
}

// upstreamURL joins the base URL and an escaped path under /v1. If the base's path already has a
// version, such as /v1 or /v1beta/openai, that replaces the /v1.
func (p *proxy) upstreamURL(path, query string) *url.URL {
	address := *p.base
	base := strings.TrimSuffix(address.EscapedPath(), "/")
	if strings.Contains(base+"/", "/v1/") || strings.Contains(base, "/v1beta") || strings.Contains(base, "/deployments/") {
		path = strings.TrimPrefix(path, "/v1")
	}
	address.RawPath = base + path
	address.Path, _ = url.PathUnescape(address.RawPath) // both parts come from parsed URLs
	address.RawQuery = strings.Trim(address.RawQuery+"&"+query, "&")
	return &address
}

// isForOtherVendor reports whether a request is meant for one vendor while the upstream is known to be
// the other, which must not receive its key.
func (p *proxy) isForOtherVendor(r *http.Request) bool {
	forAnthropic := apiOf(r) == api.Messages
	switch p.base.Hostname() {
	case "api.openai.com":
		return forAnthropic
	case "api.anthropic.com":
		// Anthropic also accepts requests in OpenAI's format, with its own key.
		hasAnthropicKey := p.Authorize != nil || strings.HasPrefix(r.Header.Get("Authorization"), "Bearer sk-ant-")
		return !forAnthropic && !hasAnthropicKey
	}
	return false
}

// roundTrip sends any request upstream, with the configured credentials if there are any.
func (p *proxy) roundTrip(outgoing *http.Request) (*http.Response, error) {
	if p.isForOtherVendor(outgoing) {
		return nil, fmt.Errorf("%s is not this API's vendor, so the request and its key were not sent", p.base.Hostname())
	}
	ctx, attempt := auth.NewAttempt(outgoing.Context())
	if p.Authorize != nil {
		for _, name := range credentialHeaders() {
			outgoing.Header.Del(name)
		}
		if err := p.Authorize(ctx, outgoing.Header); err != nil {
			return nil, err
		}
	}
	if _, given := outgoing.Header["User-Agent"]; !given {
		outgoing.Header.Set("User-Agent", "") // or the transport would add its own
	}
	response, err := p.transport.RoundTrip(outgoing)
	if err != nil {
		return nil, err
	}
	attempt.Answered(response)
	if response.StatusCode/100 != 3 {
		return response, nil
	}
	if target, err := response.Location(); err == nil {
		// The agent's client would follow the redirect itself, sending its key there and bypassing the
		// ledger.
		_ = response.Body.Close()
		return nil, fmt.Errorf("it redirects to %s%s; if that is the API, change llm.upstream_url", target.Host, target.EscapedPath())
	}
	return response, nil
}

func (p *proxy) RoundTrip(ctx context.Context, c *call.Call) call.Reply {
	x := c.Agent.(*exchange)
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	outgoing, err := http.NewRequestWithContext(ctx, http.MethodPost, p.upstreamURL(c.Tool.Name, x.query).String(), bytes.NewReader(c.Body))
	if err != nil {
		return failure(c, http.StatusBadGateway, call.NotRun, errors.New("cannot make a request to llm.upstream_url"))
	}
	outgoing.Header = c.Header.Clone()
	response, err := p.roundTrip(outgoing)
	if err != nil && connected.Load() {
		return failure(c, http.StatusBadGateway, call.Unknown, fmt.Errorf("%s gave no answer: %w", p.base.Host, err))
	} else if err != nil {
		return failure(c, http.StatusBadGateway, call.NotRun, fmt.Errorf("cannot reach %s: %w", p.base.Host, err))
	}
	wire.Decode(response)
	reply := call.Reply{Status: response.StatusCode, Header: response.Header, Effect: effectOf(response.StatusCode)}
	if wire.IsEventStream(response.Header) {
		return p.readStream(ctx, c, x, reply, response.Body)
	}
	defer response.Body.Close()
	if reply.Body, err = wire.ReadBody(response.Body, response.ContentLength, p.limit); err != nil {
		return failure(c, http.StatusBadGateway, call.Unknown, fmt.Errorf("reading the reply from %s: %w", p.base.Host, err))
	}
	if reply.Effect == call.Committed && api.FailureIn(reply.Body) != nil {
		reply.Effect = call.Failed
	} else if reply.Effect == call.Committed && !rawjson.Valid(wire.Trim(reply.Body)) {
		reply.Effect = call.Unknown // such as a gateway's page
	}
	return reply
}

func effectOf(status int) call.Effect {
	switch {
	case status >= http.StatusInternalServerError:
		return call.Unknown
	case status >= http.StatusMultipleChoices:
		return call.Failed
	}
	return call.Committed
}

// readStream relays each event as it comes, unless a fault needs the whole stream first. It holds back
// the last event until the ledger has recorded the outcome.
func (p *proxy) readStream(ctx context.Context, c *call.Call, x *exchange, reply call.Reply, body io.ReadCloser) call.Reply {
	if x.hiddenUsage != nil {
		body = withoutUsage(body, p.limit, x.hiddenUsage)
		reply.Header.Del("Content-Length")
	}
	live := !x.withheld
	if live {
		x.start(reply.Status, reply.Header)
		_ = x.send(nil)
	}
	// The reader drops a last event that lacks its blank line, so the raw bytes are collected
	// separately.
	var whole bytes.Buffer
	events := wire.NewEventReader(io.TeeReader(io.LimitReader(body, int64(p.limit)+1), &whole), p.limit)
	for count := 1; ; count++ {
		event, err := events.Next()
		if whole.Len() > p.limit {
			err = &wire.TooLargeError{Limit: p.limit}
		} else if err == nil && count > maxEvents {
			err = errTooManyEvents
		}
		if err != nil && !errors.Is(err, io.EOF) {
			_ = body.Close()
			if _, tooLarge := errors.AsType[*wire.TooLargeError](err); tooLarge || count > maxEvents || ctx.Err() != nil {
				return failure(c, http.StatusBadGateway, call.Unknown, fmt.Errorf("reading the stream from %s: %w", p.base.Host, err))
			}
			// The agent's stream breaks where the upstream's did.
			reply.Body, reply.Ending, reply.Effect = whole.Bytes(), call.Dropped, call.Unknown
			return reply
		}
		if err != nil || api.IsLast(event) {
			reply.Body = whole.Bytes()
			if err != nil && reply.Effect == call.Committed {
				reply.Effect = call.Unknown // it ended before its last event
			} else if reply.Effect == call.Committed && api.FailureInEvent(event) != nil {
				reply.Effect = call.Failed
			}
			x.tail = body
			return reply
		}
		if live {
			_ = x.send(event.Raw) // if the agent has gone, the request's context ends
		}
	}
}

// passThrough relays a request that is not a model call, with no fault and no record.
func (p *proxy) passThrough() http.Handler {
	return &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL, r.Out.Host = p.upstreamURL(r.In.URL.EscapedPath(), r.In.URL.RawQuery), ""
		},
		Transport:     transportFunc(p.roundTrip),
		FlushInterval: -1,
		ErrorHandler: func(w http.ResponseWriter, r *http.Request, err error) {
			writeError(w, apiOf(r), http.StatusBadGateway, fmt.Sprintf("cannot reach %s: %v", p.base.Host, err))
		},
	}
}

type transportFunc func(*http.Request) (*http.Response, error)

func (f transportFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// apiOf returns an API of the vendor that a request is meant for.
func apiOf(r *http.Request) api.API {
	if r.Header.Get("Anthropic-Version") != "" || strings.Contains(r.URL.Path, string(api.Messages)) {
		return api.Messages
	}
	return api.Chat
}
