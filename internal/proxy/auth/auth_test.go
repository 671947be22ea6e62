package auth

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func getenv(name string) string {
	return map[string]string{"SECRET": "s3cret\r\n", "WHOLE": "Bearer s3cret", "LINES": "s3cret\nmore"}[name]
}

func TestFixedCredentials(t *testing.T) {
	for _, c := range []struct {
		spec         Spec
		header, want string
	}{
		{Spec{Type: Bearer, Env: "SECRET", Token: "other"}, "Authorization", "Bearer s3cret"},
		{Spec{Type: Bearer, Env: "WHOLE"}, "Authorization", "Bearer s3cret"},
		{Spec{Type: Bearer, Env: "UNSET", Token: "s3cret"}, "Authorization", "Bearer s3cret"},
		{Spec{Type: APIKey, HeaderName: "x-api-key", Env: "SECRET"}, "X-Api-Key", "s3cret"},
		{Spec{Type: Basic, Username: "u", PasswordEnv: "SECRET"}, "Authorization", "Basic dTpzM2NyZXQ="},
	} {
		authorize, secrets, err := c.spec.Authorizer(getenv)
		if err != nil {
			t.Fatal(err)
		}
		h := http.Header{c.header: {"stale"}}
		if err := authorize(t.Context(), h); err != nil || !slices.Equal(h[c.header], []string{c.want}) || !slices.Contains(secrets, "s3cret") {
			t.Errorf("%+v: header %v, secrets %q, error %v", c.spec, h, secrets, err)
		}
	}
	for _, spec := range []Spec{{}, {Type: None, Env: "UNSET"}} {
		if authorize, _, err := spec.Authorizer(getenv); authorize != nil || err != nil {
			t.Errorf("%+v should send nothing; error %v", spec, err)
		}
	}
}

func TestErrorsNameTheCauseAndNoSecret(t *testing.T) {
	for want, spec := range map[string]Spec{
		"variable UNSET":              {Type: Bearer, Env: "UNSET"},
		"variable NO_PASSWORD":        {Type: Basic, Username: "u", PasswordEnv: "NO_PASSWORD"},
		"line break":                  {Type: Bearer, Env: "LINES"},
		"bare name":                   {Type: Bearer, Env: "sk-s3cret"},
		"looks like a secret":         {Type: Bearer, Env: "key_s3cret0123456789abcdef"},
		"type is missing":             {Token: "s3cret"},
		`did you mean "bearer"`:       {Type: "baerer"},
		"needs header_name":           {Type: APIKey, Token: "s3cret"},
		"does not use header_name":    {Type: Bearer, Token: "s3cret", HeaderName: "X"},
		"token_url must be a valid":   {Type: OAuth2ClientCredentials, TokenURL: "u:s3cret@host"},
		"needs env (the name of a va": {Type: Bearer},
	} {
		_, _, err := spec.Authorizer(getenv)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func tokenEndpoint(t *testing.T, handle http.HandlerFunc) Spec {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		handle(w, r)
	}))
	t.Cleanup(server.Close)
	return Spec{Type: OAuth2ClientCredentials, TokenURL: server.URL + "/token?key=s3cret", ClientID: "id", ClientSecretEnv: "SECRET", Scopes: []string{"a", "b"}}
}

func TestOAuthTokenIsRefreshedThenShared(t *testing.T) {
	var fetches atomic.Int32
	authorize, secrets, err := tokenEndpoint(t, func(w http.ResponseWriter, r *http.Request) {
		if id, secret, _ := r.BasicAuth(); id != "id" || secret != "s3cret" || r.FormValue("scope") != "a b" {
			t.Errorf("token request from %q with %q for %q", id, secret, r.FormValue("scope"))
		}
		n, lifetime := fetches.Add(1), 3600
		if n == 1 {
			lifetime = 1
		}
		_, _ = fmt.Fprintf(w, `{"access_token":"t%d","token_type":"bearer","expires_in":%d}`, n, lifetime)
	}).Authorizer(getenv)
	if err != nil || !slices.Equal(secrets, []string{"s3cret"}) {
		t.Fatal(secrets, err)
	}
	expect := func(want string) {
		h := http.Header{}
		if err := authorize(t.Context(), h); err != nil || h.Get("Authorization") != want {
			t.Errorf("got %v, %v, want %s", h, err, want)
		}
	}
	expect("Bearer t1")
	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() { expect("Bearer t2") })
	}
	callers.Wait()
}

func TestOAuthFailuresLeakNothing(t *testing.T) {
	for _, c := range []struct {
		status     int
		body, want string
	}{
		{401, `{"error":"invalid_client","error_description":"bad s3cret"}`, "HTTP 401, invalid_client"},
		{500, `{"error":"s3cret"}`, "HTTP 500"},
		{307, ``, "HTTP 307"},
		{200, `s3cret`, "no access token"},
	} {
		spec := tokenEndpoint(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(c.status)
			_, _ = io.WriteString(w, c.body)
		})
		err := newTokenCache(spec, "s3cret").authorize(t.Context(), http.Header{})
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestOAuthGivesUpOnASilentEndpoint(t *testing.T) {
	cache := newTokenCache(tokenEndpoint(t, func(http.ResponseWriter, *http.Request) { <-t.Context().Done() }), "s3cret")
	cache.timeout = 20 * time.Millisecond
	if err := cache.authorize(t.Context(), http.Header{}); err == nil || !strings.Contains(err.Error(), "no answer within") {
		t.Errorf("got %v", err)
	}

	cache.lock <- struct{}{}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := cache.authorize(ctx, http.Header{}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled caller that waits its turn got %v", err)
	}
}

func TestOAuthLeavesOutAResourceThatIsRefused(t *testing.T) {
	spec := tokenEndpoint(t, func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("resource") != "" {
			w.WriteHeader(http.StatusBadRequest)
			_, _ = io.WriteString(w, `{"error":"invalid_target"}`)
			return
		}
		_, _ = io.WriteString(w, `{"access_token":"t"}`)
	})
	h := http.Header{}
	if err := newTokenCache(spec.For("https://mcp.example.com/mcp"), "s3cret").authorize(t.Context(), h); err != nil || h.Get("Authorization") != "Bearer t" {
		t.Errorf("got %v, %v", h, err)
	}
}
