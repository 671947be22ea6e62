package login

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"github.com/toolfault/toolfault/discover"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/proxy/auth"
	"github.com/toolfault/toolfault/shim"
)

// ErrNotNeeded is the error for a server that answers anyone, and names no issuer.
var ErrNotNeeded = errors.New("it asks for no login")

// A protection is what a server says of its login.
type protection struct {
	auth.Challenge
	// resource is the server's name at the issuer. It may be a parent of its URL.
	resource, issuer string
}

// protectionOf finds the server's metadata. The SDK would too, but it takes only a resource that is
// spelled as the URL is, and for any other it turns without a word to the endpoints of 2025-03-26.
func protectionOf(ctx context.Context, server shim.Server, client *http.Client) (protection, error) {
	challenge, probeErr := probe(ctx, server)
	p := protection{resource: auth.Resource(server.URL)}
	if challenge != nil {
		p.Challenge = *challenge
	}
	address, err := url.Parse(p.resource)
	if err != nil {
		return p, err
	}
	p.issuer = address.Scheme + "://" + address.Host
	wellKnown := p.issuer + "/.well-known/oauth-protected-resource"
	for _, place := range []string{p.MetadataURL, wellKnown + strings.TrimSuffix(address.EscapedPath(), "/"), wellKnown} {
		metadata, err := fetchMetadata(ctx, client, place)
		switch {
		case err != nil && place == p.MetadataURL:
			return p, fmt.Errorf("reading its metadata: %w", err)
		case metadata == nil:
			continue
		case !covers(metadata.Resource, address):
			return p, fmt.Errorf("its metadata is for another server, %q", metadata.Resource)
		case len(metadata.AuthorizationServers) == 0:
			return p, errors.New("its metadata names no authorization server")
		}
		p.MetadataURL, p.resource, p.issuer = place, metadata.Resource, metadata.AuthorizationServers[0]
		// The SDK takes metadata that it can't accept for none.
		_, err = oauthex.GetProtectedResourceMetadata(ctx, place, p.resource, client)
		return p, err
	}
	p.MetadataURL = ""
	if challenge == nil {
		return p, cmp.Or(probeErr, ErrNotNeeded)
	}
	return p, nil
}

// probe lists the server's tools with no token, and returns its challenge, or nil if it made none.
func probe(ctx context.Context, server shim.Server) (*auth.Challenge, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, requestTimeout, fmt.Errorf("no answer within %s", requestTimeout))
	defer cancel()
	var first atomic.Pointer[auth.Challenge]
	server.Authorize = func(ctx context.Context, _ http.Header) error {
		auth.AttemptIn(ctx).OnRefusal = func(response *http.Response) bool {
			if c := auth.ChallengeOf(response); response.StatusCode == http.StatusUnauthorized || c.LacksScope {
				first.CompareAndSwap(nil, &c)
			}
			return false
		}
		return nil
	}
	_, err := discover.Inspect(ctx, func(ctx context.Context) (discover.Conn, error) { return shim.Dial(ctx, server, nil) })
	return first.Load(), err
}

// fetchMetadata returns nil if there is none at the address.
func fetchMetadata(ctx context.Context, client *http.Client, address string) (*oauthex.ProtectedResourceMetadata, error) {
	const maxBytes = 1 << 20
	if address == "" {
		return nil, nil
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var metadata oauthex.ProtectedResourceMetadata
	if response.StatusCode != http.StatusOK || json.NewDecoder(io.LimitReader(response.Body, maxBytes)).Decode(&metadata) != nil || metadata.Resource == "" {
		return nil, nil
	}
	return &metadata, nil
}

// covers reports whether a resource is the server itself or a parent of it.
func covers(resource string, server *url.URL) bool {
	parent, err := url.Parse(resource)
	return err == nil && strings.HasPrefix(canonical(server)+"/", canonical(parent)+"/")
}

// A guardedTransport lets secrets travel only by https, or on this machine if the server is on it.
// So a remote server can't lead a login to a local service.
type guardedTransport struct {
	next          http.RoundTripper
	serverIsLocal bool
}

func guardFor(server *url.URL) guardedTransport {
	return guardedTransport{wire.NewTransport(), wire.IsLoopback(server.Host)}
}

func (t guardedTransport) check(address *url.URL) error {
	local := wire.IsLoopback(address.Host)
	switch {
	case local && !t.serverIsLocal:
		return fmt.Errorf("a remote server may not send its login to %s", address.Host)
	case address.Scheme != "https" && (address.Scheme != "http" || !local):
		return fmt.Errorf("a login needs https, except on this machine, and %s://%s has none", address.Scheme, address.Host)
	}
	return nil
}

func (t guardedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := t.check(request.URL); err != nil {
		return nil, err
	}
	return t.next.RoundTrip(request)
}
