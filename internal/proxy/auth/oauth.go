package auth

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

// tokenCache fetches an access token on first use, shortly before it expires, and after
// the server has refused it. Unlike oauth2's own cache, it lets a cancelled caller stop waiting.
type tokenCache struct {
	config  clientcredentials.Config
	timeout time.Duration
	lock    chan struct{} // a mutex for fetching, as a channel so that waiting can be cancelled
	token   atomic.Pointer[oauth2.Token]
}

func newTokenCache(s Spec, secret string) *tokenCache {
	c := &tokenCache{
		config:  clientcredentials.Config{ClientID: s.ClientID, ClientSecret: secret, TokenURL: s.TokenURL, Scopes: s.Scopes},
		timeout: TokenTimeout,
		lock:    make(chan struct{}, 1),
	}
	if s.resource != "" {
		c.config.EndpointParams = url.Values{"resource": {s.resource}}
	}
	return c
}

func (c *tokenCache) authorize(ctx context.Context, h http.Header) error {
	token, err := c.current(ctx)
	if err != nil {
		return c.explain(err)
	}
	h.Set("Authorization", token.Type()+" "+token.AccessToken)
	attempt := AttemptIn(ctx)
	attempt.Token = token.AccessToken
	attempt.OnRefusal = func(response *http.Response) bool {
		if response.StatusCode != http.StatusUnauthorized {
			return false
		}
		c.token.CompareAndSwap(token, nil) // a slow request must not drop a newer token
		return true
	}
	return nil
}

func (c *tokenCache) current(ctx context.Context) (*oauth2.Token, error) {
	// The timeout starts before the wait for the lock, so that callers queued behind a silent endpoint
	// fail together.
	ctx, cancel := context.WithTimeoutCause(ctx, c.timeout, fmt.Errorf("no answer within %s", c.timeout))
	defer cancel()
	select {
	case c.lock <- struct{}{}:
		defer func() { <-c.lock }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	if token := c.token.Load(); token.Valid() {
		return token, nil
	}
	token, err := c.fetch(ctx)
	c.token.Store(token)
	return token, err
}

// fetch leaves out the resource for an endpoint that takes none, or knows the server by another name.
func (c *tokenCache) fetch(ctx context.Context) (*oauth2.Token, error) {
	statuses := []int{http.StatusBadRequest, http.StatusForbidden}
	token, err := RequestToken(ctx, c.config)
	refusal, refused := errors.AsType[*TokenRefusal](err)
	if !refused || c.config.EndpointParams == nil || refusal.Code == "invalid_client" || !slices.Contains(statuses, refusal.Status) {
		return token, err
	}
	plain := c.config
	plain.EndpointParams = nil
	return RequestToken(ctx, plain)
}

func (c *tokenCache) explain(err error) error {
	advice := ""
	if _, refused := errors.AsType[*TokenRefusal](err); refused {
		advice = "; check token_url, client_id, the client secret and scopes"
	} else if errors.Is(err, errNoToken) {
		advice = "; check token_url"
	}
	return fmt.Errorf("auth: getting an OAuth token from %s: %w%s", Resource(c.config.TokenURL), err, advice)
}
