package auth

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

const tokenTimeout = 15 * time.Second

// tokenCache fetches an access token on first use and again shortly before it
// expires. Unlike oauth2's own cache, it lets a cancelled caller stop waiting.
type tokenCache struct {
	config  clientcredentials.Config
	timeout time.Duration
	lock    chan struct{} // a mutex for token, as a channel so that waiting can be cancelled
	token   *oauth2.Token
}

func newTokenCache(s Spec, secret string) *tokenCache {
	return &tokenCache{
		config:  clientcredentials.Config{ClientID: s.ClientID, ClientSecret: secret, TokenURL: s.TokenURL, Scopes: s.Scopes},
		timeout: tokenTimeout,
		lock:    make(chan struct{}, 1),
	}
}

func (c *tokenCache) authorize(ctx context.Context, h http.Header) error {
	// The timeout starts before the wait for the lock, so that callers queued behind a silent endpoint
	// fail together.
	ctx, cancel := context.WithTimeoutCause(ctx, c.timeout, fmt.Errorf("no answer within %s", c.timeout))
	defer cancel()
	select {
	case c.lock <- struct{}{}:
		defer func() { <-c.lock }()
	case <-ctx.Done():
		return c.explain(ctx, ctx.Err())
	}
	if !c.token.Valid() {
		// Following a redirect could hand the client secret to another host.
		client := &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
		token, err := c.config.Token(context.WithValue(ctx, oauth2.HTTPClient, client))
		if err != nil {
			return c.explain(ctx, err)
		}
		c.token = token
	}
	h.Set("Authorization", c.token.Type()+" "+c.token.AccessToken)
	return nil
}

// explain builds the error for a failed token request. Of the endpoint's reply it includes only the
// status and a standard error code, since endpoints may echo the secret.
func (c *tokenCache) explain(ctx context.Context, err error) error {
	var refusal *oauth2.RetrieveError
	var network *url.Error
	switch {
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case errors.As(err, &refusal):
		status := fmt.Sprintf("HTTP %d", refusal.Response.StatusCode)
		codes := []string{"invalid_request", "invalid_client", "invalid_grant", "unauthorized_client", "unsupported_grant_type", "invalid_scope", "access_denied"}
		if slices.Contains(codes, refusal.ErrorCode) {
			status += ", " + refusal.ErrorCode
		}
		err = fmt.Errorf("refused (%s); check token_url, client_id, the client secret and scopes", status)
	case errors.As(err, &network):
		err = network.Err
	default:
		err = errors.New("the reply holds no access token; check token_url")
	}
	endpoint := "token_url"
	if u, parseErr := url.Parse(c.config.TokenURL); parseErr == nil {
		endpoint = u.Scheme + "://" + u.Host + u.Path
	}
	return fmt.Errorf("auth: getting an OAuth token from %s: %w", endpoint, err)
}
