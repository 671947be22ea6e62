package login

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"os"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/auth"

	"github.com/toolfault/toolfault/internal/fileio"
	"github.com/toolfault/toolfault/internal/proxy/auth"
)

// LogOut deletes a login that exists, and then asks the issuer to revoke it. It reports whether the issuer did.
func (l *Login) LogOut(ctx context.Context) (revoked bool, err error) {
	var g *grant
	err = l.locked(ctx, func() (err error) {
		if g, err = l.read(); errors.Is(err, fileio.ErrNewer) {
			return err
		}
		return os.Remove(l.path)
	})
	return err == nil && g != nil && g.revoke(ctx), err
}

// revoke sends the refresh token if there is one, since its access tokens end with it.
func (g *grant) revoke(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, auth.TokenTimeout)
	defer cancel()
	server, err := url.Parse(g.Server)
	if err != nil {
		return false
	}
	client := &http.Client{Transport: guardFor(server)}
	metadata, _ := sdk.GetAuthServerMetadata(ctx, g.Issuer, client) // nil after an error
	if metadata == nil || metadata.RevocationEndpoint == "" {
		return false
	}
	form := url.Values{"token": {cmp.Or(g.RefreshToken, g.AccessToken)}, "client_id": {g.ClientID}}
	if g.ClientSecret != "" && g.ClientAuth == "post" {
		form.Set("client_secret", g.ClientSecret)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, metadata.RevocationEndpoint, strings.NewReader(form.Encode()))
	if err != nil {
		return false
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if g.ClientSecret != "" && g.ClientAuth != "post" {
		request.SetBasicAuth(url.QueryEscape(g.ClientID), url.QueryEscape(g.ClientSecret))
	}
	response, err := client.Transport.RoundTrip(request) // which follows no redirect
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK
}
