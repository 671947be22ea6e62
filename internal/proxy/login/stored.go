// Package login logs in to servers by MCP's authorization flow, keeps the tokens,
// and adds them to requests.
package login

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/oauth2"

	"github.com/toolfault/toolfault/internal/fileio"
	"github.com/toolfault/toolfault/internal/proxy/auth"
)

const formatVersion = 1

// A grant is the content of a login's file.
type grant struct {
	V int `json:"v"`
	// Server is for the file's reader. Resource is the name by which the issuer knows it.
	Server   string `json:"server"`
	Resource string `json:"resource"`
	Issuer   string `json:"issuer"`
	TokenURL string `json:"token_url"`

	ClientID     string `json:"client_id"`
	ClientSecret string `json:"client_secret,omitempty"`
	// ClientAuth is "basic" or "post", or "" to try both.
	ClientAuth string `json:"client_auth,omitempty"`
	// Scopes are those that were asked for, and those that the server has missed since.
	Scopes []string `json:"scopes,omitempty"`

	AccessToken  string    `json:"access_token"`
	RefreshToken string    `json:"refresh_token,omitempty"`
	Expires      time.Time `json:"expires,omitzero"`
	RefreshAt    time.Time `json:"refresh_at,omitzero"`
}

func authStyles() map[string]oauth2.AuthStyle {
	return map[string]oauth2.AuthStyle{"basic": oauth2.AuthStyleInHeader, "post": oauth2.AuthStyleInParams}
}

func (g *grant) setToken(token *oauth2.Token) {
	const maxMargin = 30 * time.Second
	g.AccessToken, g.RefreshToken = token.AccessToken, token.RefreshToken
	g.Expires, g.RefreshAt = token.Expiry, token.Expiry
	if !token.Expiry.IsZero() {
		g.RefreshAt = token.Expiry.Add(-min(maxMargin, time.Until(token.Expiry)/2))
	}
}

func (g *grant) needsRefresh() bool { return g.RefreshToken != "" && isPast(g.RefreshAt) }

func isPast(t time.Time) bool { return !t.IsZero() && !time.Now().Before(t) }

// A Login is the place for one server's tokens, which may be empty. All processes
// of a user share it, and it is safe for concurrent use.
type Login struct {
	address string
	// path is "" if there is no folder for logins.
	path string
	// turn lets one goroutine at a time wait for the file's lock.
	turn chan struct{}

	mu sync.Mutex
	// cached is the content of the file that info describes.
	cached *grant
	info   os.FileInfo
	// missedAt is when the file was last found to be missing.
	missedAt time.Time
}

// For returns the login in dir for the server at a URL. It reads nothing yet.
func For(dir, address string) *Login {
	l := &Login{address: address, turn: make(chan struct{}, 1)}
	if u, err := url.Parse(address); err == nil && dir != "" {
		l.path = filepath.Join(dir, fileName(u))
	}
	return l
}

// fileName tells URLs apart by path and query too, since either may choose a tenant.
func fileName(u *url.URL) string {
	digest := sha256.Sum256([]byte(canonical(u) + "?" + u.RawQuery))
	return fmt.Sprintf("%x.json", digest[:16])
}

// canonical is the same for all spellings of an origin and a path.
func canonical(u *url.URL) string {
	defaultPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), defaultPort) + strings.TrimSuffix(u.EscapedPath(), "/")
}

// Exists reports whether the user has logged in.
func (l *Login) Exists() bool {
	_, err := os.Stat(l.path)
	return err == nil
}

// Secrets returns those that are stored now.
func (l *Login) Secrets() []string {
	g, _ := l.current() // a request reports the error
	if g == nil {
		return nil
	}
	return []string{g.AccessToken, g.RefreshToken, g.ClientSecret}
}

// current returns the stored grant, which must not be changed, or nil. It looks at the
// file each time, so that a running shim follows a login, a logout and another's refresh.
func (l *Login) current() (*grant, error) {
	const missingFor = time.Millisecond // spares a busy shim with no login most of its looks
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Since(l.missedAt) < missingFor {
		return nil, nil
	}
	info, err := os.Stat(l.path)
	if err != nil {
		l.missedAt = time.Now()
		return nil, nil // most servers need no login, and must work with any home directory
	}
	if l.info == nil || !os.SameFile(info, l.info) || !info.ModTime().Equal(l.info.ModTime()) {
		g, err := l.read()
		if err != nil {
			return nil, err
		}
		l.cached, l.info = g, info
	}
	return l.cached, nil
}

func (l *Login) read() (*grant, error) {
	g, err := fileio.ReadJSON[grant](l.path, "login", formatVersion)
	switch {
	case errors.Is(err, os.ErrNotExist):
		return nil, nil
	case errors.Is(err, fileio.ErrNewer), errors.Is(err, os.ErrPermission):
		return nil, err
	case err != nil || g.AccessToken == "":
		return nil, fmt.Errorf("%s is damaged; run: %s", l.path, auth.LoginCommand(l.address))
	}
	return &g, nil
}

// write needs the lock.
func (l *Login) write(g *grant) error {
	_ = os.Chmod(l.path, 0o600) // a file that is replaced passes on its mode
	l.mu.Lock()
	defer l.mu.Unlock()
	l.info, l.missedAt = nil, time.Time{}
	return fileio.WriteJSON(l.path, g)
}

// locked runs work while no other goroutine or process can change the file.
func (l *Login) locked(ctx context.Context, work func() error) error {
	const pollInterval = 10 * time.Millisecond
	ctx, cancel := context.WithTimeoutCause(ctx, auth.TokenTimeout, errors.New("another request for a token has not ended"))
	defer cancel()
	select {
	case l.turn <- struct{}{}:
		defer func() { <-l.turn }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	lock := flock.New(strings.TrimSuffix(l.path, ".json")+".lock", flock.SetFlag(os.O_RDWR|os.O_CREATE))
	defer lock.Close()
	if _, err := lock.TryLockContext(ctx, pollInterval); err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return work()
}

// update changes the stored grant, if there is one and change reports a change. It returns the result.
func (l *Login) update(ctx context.Context, change func(*grant) (changed bool, err error)) (g *grant, err error) {
	err = l.locked(ctx, func() error {
		if g, err = l.read(); g == nil {
			return err
		}
		if changed, err := change(g); !changed {
			return err
		}
		return l.write(g)
	})
	return g, err
}
