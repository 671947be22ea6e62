package login

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"github.com/toolfault/toolfault/internal/fileio"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/proxy/auth"
	"github.com/toolfault/toolfault/shim"
)

const requestTimeout = 30 * time.Second

// Options are the user's choices for a login.
type Options struct {
	// Header and Transport are those of the server.
	Header    http.Header
	Transport string
	// ClientID names a client that the issuer knows, or is the URL of a client's
	// metadata document. With none, a client is registered.
	ClientID, ClientSecret string
	// Scopes, if any, replace those that the server suggests.
	Scopes []string
	// Port is where the browser comes back to, or 0 for any.
	Port int
	// Show leads the user to the issuer's page. It must not wait for them.
	Show func(link string)
}

// LogIn takes the user through the issuer's page and stores the tokens. It reports whether they can be
// refreshed. After a failure, an earlier login is as it was.
func (l *Login) LogIn(ctx context.Context, o Options) (lasting bool, err error) {
	address, err := url.Parse(l.address)
	if err != nil {
		return false, errors.New("its URL is not valid")
	}
	guard := guardFor(address)
	if err := guard.check(address); err != nil {
		return false, err
	}
	f := &flow{Options: o, guard: guard, client: &http.Client{Transport: guard, Timeout: requestTimeout}}
	f.protection, err = protectionOf(ctx, shim.Server{Name: address.Host, URL: l.address, Header: o.Header, Transport: o.Transport}, f.client)
	if err != nil {
		return false, err
	}
	if f.earlier, err = l.read(); errors.Is(err, fileio.ErrNewer) {
		return false, err
	}
	if err := l.makeFolder(); err != nil {
		return false, err
	}
	g, err := f.run(ctx)
	if err != nil {
		return false, err
	}
	g.Server = auth.Resource(l.address)
	return g.RefreshToken != "", l.locked(context.WithoutCancel(ctx), func() error { return l.write(g) })
}

func (l *Login) makeFolder() error {
	if l.path == "" {
		return errors.New("there is no home directory to keep the login in; set HOME")
	}
	return os.MkdirAll(filepath.Dir(l.path), 0o700)
}

// A flow is one run of the SDK's authorization code flow.
type flow struct {
	Options
	guard      guardedTransport
	client     *http.Client
	protection protection
	// earlier is the login that this one replaces, or nil.
	earlier *grant
}

func (f *flow) run(ctx context.Context) (*grant, error) {
	callback, err := listenForCallback(f.Port)
	if err != nil {
		return nil, err
	}
	defer callback.close()
	var granted *grant
	config := &sdk.AuthorizationCodeHandlerConfig{
		RedirectURL: callback.url, Client: f.client, ScopeFilter: f.scopes, RequestRefreshToken: true, AcceptUnadvertisedIss: true,
		AuthorizationCodeFetcher: func(ctx context.Context, args *sdk.AuthorizationArgs) (*sdk.AuthorizationResult, error) {
			link, err := f.link(args.URL)
			if err != nil {
				return nil, err
			}
			return callback.await(ctx, link.Query().Get("state"), func() { f.Show(link.String()) })
		},
		NewTokenSource: func(_ context.Context, client *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
			granted = f.grantOf(client, token)
			return oauth2.StaticTokenSource(token), nil
		},
	}
	f.chooseClient(config)
	handler, err := sdk.NewAuthorizationCodeHandler(config)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, f.protection.resource, nil)
	if err != nil {
		return nil, err
	}
	refusal := &http.Response{StatusCode: http.StatusUnauthorized, Header: http.Header{}, Body: http.NoBody}
	if place := f.protection.MetadataURL; place != "" {
		refusal.Header.Set("WWW-Authenticate", fmt.Sprintf("Bearer resource_metadata=%q", place))
	}
	if err := handler.Authorize(ctx, request, refusal); err != nil {
		return nil, f.explain(err)
	}
	return granted, nil
}

func (f *flow) chooseClient(config *sdk.AuthorizationCodeHandlerConfig) {
	if f.ClientID == "" {
		config.DynamicClientRegistrationConfig = &sdk.DynamicClientRegistrationConfig{Metadata: &oauthex.ClientRegistrationMetadata{
			ClientName: "toolfault", RedirectURIs: []string{config.RedirectURL}, TokenEndpointAuthMethod: "none",
			GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
		}}
		return
	}
	if strings.HasPrefix(f.ClientID, "https://") && f.ClientSecret == "" {
		config.ClientIDMetadataDocumentConfig = &sdk.ClientIDMetadataDocumentConfig{URL: f.ClientID}
	}
	config.PreregisteredClient = &oauthex.ClientCredentials{ClientID: f.ClientID}
	if f.ClientSecret != "" {
		config.PreregisteredClient.ClientSecretAuth = &oauthex.ClientSecretAuth{ClientSecret: f.ClientSecret}
	}
}

// scopes keeps those of the earlier login, so that gaining one loses no other.
func (f *flow) scopes(supported []string) []string {
	wanted := supported
	switch {
	case len(f.Scopes) > 0:
		return f.Scopes
	case len(f.protection.Scopes) > 0:
		wanted = f.protection.Scopes
	}
	if f.earlier != nil && f.earlier.Issuer == f.protection.issuer {
		return names.Union(wanted, f.earlier.Scopes)
	}
	return wanted
}

func (f *flow) link(address string) (*url.URL, error) {
	link, err := url.Parse(address)
	if err != nil {
		return nil, err
	}
	// OpenID Connect grants offline_access only with this prompt.
	if query := link.Query(); slices.Contains(strings.Fields(query.Get("scope")), "offline_access") && !query.Has("prompt") {
		link.RawQuery += "&prompt=consent"
	}
	return link, f.guard.check(link)
}

func (f *flow) grantOf(client *oauth2.Config, token *oauth2.Token) *grant {
	g := &grant{
		V: formatVersion, Resource: f.protection.resource, Issuer: f.protection.issuer, TokenURL: client.Endpoint.TokenURL,
		ClientID: client.ClientID, ClientSecret: client.ClientSecret, Scopes: names.Union(client.Scopes),
	}
	for name, style := range authStyles() {
		if style == client.Endpoint.AuthStyle {
			g.ClientAuth = name
		}
	}
	g.setToken(token)
	return g
}

func (f *flow) explain(err error) error {
	if refusal := auth.RefusalIn(err); refusal != nil {
		return fmt.Errorf("the request for a token was %w", refusal)
	}
	// The SDK's errors have no types.
	if text := err.Error(); !strings.Contains(text, "client registration methods") && !strings.HasPrefix(text, "failed to register") {
		return err
	}
	advice := "Register one there with the redirect URL http://127.0.0.1:PORT" + callbackPath + ", and give --client-id and --port"
	if f.protection.MetadataURL == "" {
		advice = "The server may have no browser login, and want a token in a header. If it has one: " + advice
	}
	return fmt.Errorf("%w\n%s registers no client for toolfault. %s", err, f.protection.issuer, advice)
}
