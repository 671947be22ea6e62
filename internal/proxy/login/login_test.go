package login

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/toolfault/toolfault/internal/fileio"
	"github.com/toolfault/toolfault/internal/proxy/auth"
)

const address = "https://mcp.example.com/a/mcp"

// loggedIn stores a login whose token is due for a refresh at the endpoint.
func loggedIn(t *testing.T, expires time.Duration, endpoint http.HandlerFunc) (dir string) {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		endpoint(w, r)
	}))
	t.Cleanup(server.Close)
	dir = t.TempDir()
	g := &grant{
		V: formatVersion, Resource: address, TokenURL: server.URL, ClientID: "id", ClientAuth: "post",
		AccessToken: "old", RefreshToken: "s3cret", Expires: time.Now().Add(expires), RefreshAt: time.Now(),
	}
	if err := For(dir, address).write(g); err != nil {
		t.Fatal(err)
	}
	return dir
}

func sent(ctx context.Context, l *Login) string {
	h := http.Header{}
	if err := l.Authorize(ctx, h); err != nil {
		return err.Error()
	}
	return h.Get("Authorization")
}

func TestATokenGoesOnlyToItsServer(t *testing.T) {
	const dir = "../../../testdata/formats/login-v1"
	for other, same := range map[string]bool{
		address: true, "https://MCP.example.com:443/a/mcp/#top": true,
		"http://mcp.example.com/a/mcp": false, "https://mcp.example.com:8443/a/mcp": false, "https://mcp.example.com/b/mcp": false,
		"https://mcp.example.com/a": false, address + "/more": false, address + "?team=b": false, "https://example.com/a/mcp": false,
	} {
		if got := sent(t.Context(), For(dir, other)); (got == "Bearer not-a-real-token") != same || !same && got != "" {
			t.Errorf("%s gets %q", other, got)
		}
	}
	own := http.Header{"Authorization": {"Bearer own"}}
	if err := For(dir, address).Authorize(t.Context(), own); err != nil || own.Get("Authorization") != "Bearer own" {
		t.Errorf("a request's own credentials became %v, %v", own, err)
	}
}

func TestShimsThatRefreshAtOnceAskOnce(t *testing.T) {
	var asked atomic.Int32
	dir := loggedIn(t, 0, func(w http.ResponseWriter, r *http.Request) {
		asked.Add(1)
		if got := r.FormValue("grant_type") + r.FormValue("refresh_token") + r.FormValue("resource"); got != "refresh_tokens3cret"+address {
			t.Errorf("the request has %v", r.Form)
		}
		fmt.Fprint(w, `{"access_token":"new","expires_in":3600}`)
	})
	var shims sync.WaitGroup
	for range 8 {
		shims.Go(func() {
			if got := sent(t.Context(), For(dir, address)); got != "Bearer new" {
				t.Errorf("got %q", got)
			}
		})
	}
	shims.Wait()
	if g, _ := For(dir, address).read(); asked.Load() != 1 || g.RefreshToken != "s3cret" {
		t.Errorf("%d requests left %+v", asked.Load(), g)
	}
}

func TestACancelledCallLosesNoRefreshToken(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	l := For(loggedIn(t, 0, func(w http.ResponseWriter, _ *http.Request) {
		cancel()
		fmt.Fprint(w, `{"access_token":"new","refresh_token":"next"}`)
	}), address)
	sent(ctx, l)
	if g, _ := l.read(); g.RefreshToken != "next" {
		t.Errorf("stored %+v", g)
	}
}

func TestAFailedRefresh(t *testing.T) {
	for _, c := range []struct {
		expires    time.Duration
		status     int
		code, want string
		asked      int32
	}{
		{time.Hour, 503, "s3cret", "Bearer old", 2},
		{0, 503, "s3cret", "refused (HTTP 503); if that lasts, run: toolfault login --url " + address, 2},
		{0, 307, "", "refused (HTTP 307)", 2},
		{0, 400, "invalid_grant", "Bearer old", 1},
	} {
		var asked atomic.Int32
		l := For(loggedIn(t, c.expires, func(w http.ResponseWriter, _ *http.Request) {
			asked.Add(1)
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(c.status)
			fmt.Fprintf(w, `{"error":%q,"error_description":"s3cret"}`, c.code)
		}), address)
		sent(t.Context(), l)
		if got := sent(t.Context(), l); !strings.Contains(got, c.want) || strings.Contains(got, "s3cret") || asked.Load() != c.asked {
			t.Errorf("%+v: got %q after %d requests", c, got, asked.Load())
		}
	}
}

func TestALateRefusalKeepsTheNewerToken(t *testing.T) {
	var asked atomic.Int32
	l := For(loggedIn(t, 0, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"access_token":"t%d"}`, asked.Add(1))
	}), address)
	ctx, attempt := auth.NewAttempt(t.Context())
	sent(ctx, l)
	for range 2 {
		renews := attempt.Answered(&http.Response{StatusCode: http.StatusUnauthorized})
		if got := sent(t.Context(), l); !renews || got != "Bearer t2" {
			t.Errorf("got %q, renews %t", got, renews)
		}
	}
}

func TestADamagedOrNewerFile(t *testing.T) {
	for content, want := range map[string]string{"": "is damaged; run: toolfault login", `{"v":1}`: "is damaged", `{"v":2}`: "upgrade toolfault"} {
		l := For(t.TempDir(), address)
		if err := os.WriteFile(l.path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := sent(t.Context(), l); !strings.Contains(got, want) {
			t.Errorf("%q: got %q", content, got)
		}
		_, err := l.LogOut(t.Context())
		if newer := content == `{"v":2}`; errors.Is(err, fileio.ErrNewer) != newer || l.Exists() != newer {
			t.Errorf("%q: logout gave %v", content, err)
		}
	}
}

func TestWhereALoginMayLead(t *testing.T) {
	for _, c := range []struct {
		server, next string
		allowed      bool
	}{
		{address, "https://id.example.com/", true}, {address, "http://id.example.com/", false}, {address, "https://localhost/", false},
		{"http://127.0.0.1:1/", "http://localhost:2/", true}, {"http://127.0.0.1:1/", "http://id.example.com/", false},
		{"http://127.0.0.1:1/", "file://localhost/a", false},
	} {
		server, _ := url.Parse(c.server)
		next, _ := url.Parse(c.next)
		if err := guardFor(server).check(next); (err == nil) != c.allowed {
			t.Errorf("%+v: %v", c, err)
		}
	}
	server, _ := url.Parse(address)
	for resource, want := range map[string]bool{
		address + "/": true, "https://mcp.example.com": true, "https://mcp.example.com:443/a": true,
		"https://mcp.example.com/a/m": false, "https://mcp.example.co": false, address + "/more": false, "mcp": false,
	} {
		if covers(resource, server) != want {
			t.Errorf("%s covers %s: want %t", resource, address, want)
		}
	}
}
