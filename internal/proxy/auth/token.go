package auth

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

// TokenTimeout bounds a request for a token, with the wait for others' requests.
const TokenTimeout = 15 * time.Second

// A TokenRefusal is a token endpoint's error. It holds only the status and a standard
// error code, since endpoints may echo a secret.
type TokenRefusal struct {
	Status int
	Code   string
}

func (r *TokenRefusal) Error() string {
	return "refused (" + strings.TrimSuffix(fmt.Sprintf("HTTP %d, %s", r.Status, r.Code), ", ") + ")"
}

var errNoToken = errors.New("the reply holds no access token")

// RequestToken asks a token endpoint. The config's EndpointParams may name another grant_type.
func RequestToken(ctx context.Context, config clientcredentials.Config) (*oauth2.Token, error) {
	// Following a redirect could hand a secret to another host.
	client := &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	token, err := config.Token(context.WithValue(ctx, oauth2.HTTPClient, client))
	if err == nil {
		return token, nil
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if network, is := errors.AsType[*url.Error](err); is {
		return nil, network.Err
	}
	if refusal := RefusalIn(err); refusal != nil {
		return nil, refusal
	}
	return nil, errNoToken
}

// RefusalIn returns the token endpoint's refusal in an error of the oauth2 package, or nil.
func RefusalIn(err error) *TokenRefusal {
	reply, is := errors.AsType[*oauth2.RetrieveError](err)
	if !is {
		return nil
	}
	refusal := &TokenRefusal{Status: reply.Response.StatusCode}
	codes := []string{
		"invalid_request", "invalid_client", "invalid_grant", "unauthorized_client", "unsupported_grant_type",
		"invalid_scope", "invalid_target", "access_denied",
	}
	if slices.Contains(codes, reply.ErrorCode) {
		refusal.Code = reply.ErrorCode
	}
	return refusal
}

// Resource returns the name of a server in OAuth: its URL without user, query and fragment, which may hold secrets.
func Resource(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return u.Scheme + "://" + strings.ToLower(u.Host) + u.EscapedPath()
}
