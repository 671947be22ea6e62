package upstream

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/proxy/auth"
	"github.com/toolfault/toolfault/internal/proxy/exchange"
)

// A remote makes HTTP requests to one server. It adds the server's credentials and
// follows its redirects, and it never repeats a call.
type remote struct {
	*Settings
	server Server
	url    *url.URL
	client *http.Client
	// lifetime ends all requests when the remote is closed.
	lifetime context.Context
	stop     context.CancelCauseFunc
}

func newRemote(server Server, s *Settings) (*remote, error) {
	address, err := server.parseURL()
	if err != nil {
		return nil, err
	}
	r := &remote{Settings: s, server: server, url: address}
	r.lifetime, r.stop = context.WithCancelCause(context.Background())
	r.client = &http.Client{
		Transport:     wire.NewTransport(),
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return r, nil
}

func (r *remote) Close() {
	r.stop(exchange.ErrClosing)
	r.client.CloseIdleConnections()
}

// A request is one HTTP request, and how far it got.
type request struct {
	method string
	url    *url.URL
	header http.Header
	body   []byte
	// written, if set, is called once the request has left, maybe more than once.
	written   func()
	connected atomic.Bool
}

// effect is what is known of a request that got no response.
func (q *request) effect() call.Effect {
	if q.connected.Load() {
		return call.Unknown
	}
	return call.NotRun
}

// send makes the request. The response has a decoded body and only such
// headers as can be passed on.
func (r *remote) send(ctx context.Context, q *request) (*http.Response, error) {
	const maxRedirects = 5
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		// The transport asks for another connection only if it sent nothing on the last.
		GetConn: func(string) { q.connected.Store(false) },
		GotConn: func(httptrace.GotConnInfo) { q.connected.Store(true) },
		WroteRequest: func(httptrace.WroteRequestInfo) {
			if q.written != nil {
				q.written()
			}
		},
	})
	address := q.url
	for range maxRedirects + 1 {
		response, err := r.sendAuthorized(ctx, q, address)
		if err != nil {
			return nil, err
		}
		location, err := response.Location()
		if err != nil || response.StatusCode/100 != 3 {
			wire.Decode(response)
			return response, nil
		}
		_ = response.Body.Close()
		// Passing a redirect on would take the agent around the shim.
		keepsBody := response.StatusCode == http.StatusTemporaryRedirect || response.StatusCode == http.StatusPermanentRedirect
		q.connected.Store(response.StatusCode == http.StatusSeeOther)
		if !keepsBody && q.method != http.MethodGet {
			return nil, fmt.Errorf("%s redirects to %s with status %d, which can't carry a message; use that URL instead",
				safeURL(address), safeURL(location), response.StatusCode)
		}
		address = location
	}
	return nil, fmt.Errorf("%s redirects more than %d times", safeURL(q.url), maxRedirects)
}

func (r *remote) sendTo(ctx context.Context, q *request, address *url.URL) (*http.Response, error) {
	outgoing, err := http.NewRequestWithContext(ctx, q.method, address.String(), bytes.NewReader(q.body))
	if err != nil {
		return nil, fmt.Errorf("cannot make a request to %s: %w", safeURL(address), withoutURL(err))
	}
	if err := r.setHeader(outgoing, q.header); err != nil {
		return nil, fmt.Errorf("cannot authenticate to %s: %w", safeURL(address), err)
	}
	if token := auth.AttemptIn(ctx).Token; token != "" && r.Run != nil {
		r.Run.AddSecret(token) // the server may repeat it
	}
	if len(q.body) > 0 && (outgoing.Header["Idempotency-Key"] != nil || outgoing.Header["X-Idempotency-Key"] != nil) {
		outgoing.GetBody = nil // or the transport would resend it after a broken connection
	}
	response, err := r.client.Do(outgoing)
	switch {
	case err == nil:
		return response, nil
	case q.connected.Load():
		return nil, fmt.Errorf("%s gave no answer: %w", safeURL(address), withoutURL(err))
	}
	return nil, fmt.Errorf("cannot reach %s: %w", safeURL(address), withoutURL(err))
}

func (r *remote) setHeader(outgoing *http.Request, given http.Header) error {
	header := outgoing.Header
	ownOrigin := sameOrigin(outgoing.URL, r.url)
	for name, values := range given {
		if ownOrigin || isProtocolHeader(name) {
			header[name] = values
		}
	}
	if !ownOrigin {
		return nil
	}
	for name, values := range r.server.Header {
		header[http.CanonicalHeaderKey(name)] = values
	}
	if host := header.Get("Host"); host != "" {
		outgoing.Host = host
	}
	if user := r.url.User; user != nil && header.Get("Authorization") == "" {
		password, _ := user.Password()
		outgoing.SetBasicAuth(user.Username(), password)
	}
	if r.server.Authorize == nil {
		return nil
	}
	return r.server.Authorize(outgoing.Context(), header)
}

// isProtocolHeader reports whether a header is MCP's own. Any other may be a
// credential.
func isProtocolHeader(name string) bool {
	return name == "Accept" || name == "Content-Type" || name == "Last-Event-Id" || strings.HasPrefix(name, "Mcp-")
}

func sameOrigin(a, b *url.URL) bool { return a.Scheme == b.Scheme && strings.EqualFold(a.Host, b.Host) }

// BeginsStream reports whether a response is a successful stream of events.
func BeginsStream(status int, header http.Header) bool {
	return status/100 == 2 && wire.IsEventStream(header)
}

// safeURL returns a URL without the parts that may hold a secret.
func safeURL(address *url.URL) string { return address.Scheme + "://" + address.Host + address.Path }

func withoutURL(err error) error {
	if wrapped := (*url.Error)(nil); errors.As(err, &wrapped) {
		return wrapped.Err
	}
	return err
}
