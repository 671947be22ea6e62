package login

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"golang.org/x/oauth2/clientcredentials"

	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/proxy/auth"
)

// Authorize adds the access token to a request, after refreshing it if need be. It does
// nothing if the user has not logged in, or the request has credentials of its own.
func (l *Login) Authorize(ctx context.Context, h http.Header) error {
	if h.Get("Authorization") != "" {
		return nil
	}
	g, err := l.current()
	if g != nil && g.needsRefresh() {
		g, err = l.refreshed(ctx, g)
	}
	if g == nil {
		return err
	}
	h.Set("Authorization", "Bearer "+g.AccessToken)
	attempt := auth.AttemptIn(ctx)
	attempt.Token, attempt.FromLogin = g.AccessToken, true
	attempt.OnRefusal = func(response *http.Response) bool { return l.refused(ctx, g.AccessToken, response) }
	return nil
}

// refreshed asks for a new token, unless another process has done so meanwhile. A refresh
// token is often good for one use, and a second use can end the whole login.
func (l *Login) refreshed(ctx context.Context, old *grant) (*grant, error) {
	g, err := l.update(ctx, func(g *grant) (bool, error) {
		if !g.needsRefresh() {
			return false, nil
		}
		err := g.refresh(ctx)
		return err == nil, err
	})
	switch {
	case err == nil:
		return g, nil
	case !isPast(old.Expires):
		return old, nil
	}
	return nil, fmt.Errorf("refreshing the login at %s: %w; if that lasts, run: %s", auth.Resource(old.TokenURL), err, auth.LoginCommand(l.address))
}

func (g *grant) refresh(ctx context.Context) error {
	// The caller can't cancel it, since the reply may hold the only refresh token that still works.
	ctx, cancel := context.WithTimeoutCause(context.WithoutCancel(ctx), auth.TokenTimeout, fmt.Errorf("no answer within %s", auth.TokenTimeout))
	defer cancel()
	// The oauth2 package's own refresh can't send the resource.
	token, err := auth.RequestToken(ctx, clientcredentials.Config{
		ClientID: g.ClientID, ClientSecret: g.ClientSecret, TokenURL: g.TokenURL, AuthStyle: authStyles()[g.ClientAuth],
		EndpointParams: url.Values{"grant_type": {"refresh_token"}, "refresh_token": {g.RefreshToken}, "resource": {g.Resource}},
	})
	if refusal, is := errors.AsType[*auth.TokenRefusal](err); is && refusal.Code == "invalid_grant" {
		// The login has ended. The old token still goes out, so that the agent gets the server's own 401.
		g.RefreshToken = ""
		return nil
	}
	if err == nil {
		g.setToken(token)
	}
	return err
}

// refused stores what a refusal shows: that the token is dead, or which scopes the next login should add.
func (l *Login) refused(ctx context.Context, token string, response *http.Response) (renews bool) {
	dead := response.StatusCode == http.StatusUnauthorized
	scopes := auth.ChallengeOf(response).Scopes
	g, err := l.update(ctx, func(g *grant) (changed bool, _ error) {
		if all := names.Union(g.Scopes, scopes); len(all) > len(g.Scopes) {
			g.Scopes, changed = all, true
		}
		if dead && g.AccessToken == token && !isPast(g.Expires) {
			g.Expires, g.RefreshAt, changed = time.Now(), time.Now(), true
		}
		return changed, nil
	})
	return dead && err == nil && g != nil && (g.AccessToken != token || g.RefreshToken != "")
}
