package upstream

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/proxy/auth"
	"github.com/toolfault/toolfault/internal/proxy/exchange"
)

// sendAuthorized makes the request. If the server refuses a token that can be replaced, it sends a
// handshake or a listing again, since an agent gives up on a server where those fail.
func (r *remote) sendAuthorized(ctx context.Context, q *request, address *url.URL) (*http.Response, error) {
	for first := true; ; first = false {
		ctx, attempt := auth.NewAttempt(ctx)
		response, err := r.sendTo(ctx, q, address)
		if err != nil {
			return nil, err
		}
		renews := attempt.Answered(response)
		if !first || !renews || !q.isRepeatable() {
			r.explainRefusal(response, attempt, renews && first)
			return response, nil
		}
		_ = response.Body.Close()
		q.connected.Store(false)
	}
}

func (q *request) isRepeatable() bool {
	method := wire.Parse(q.body).Method
	handshake := []string{exchange.MethodInitialize, exchange.MethodInitialized, exchange.MethodDiscover}
	return q.method != http.MethodPost || slices.Contains(handshake, method) || strings.HasSuffix(method, "/list")
}

// explainRefusal tells the user what to do about a 401, or a 403 for a missing scope.
func (r *remote) explainRefusal(response *http.Response, attempt *auth.Attempt, renews bool) {
	if response.StatusCode != http.StatusUnauthorized && response.StatusCode != http.StatusForbidden {
		return
	}
	server, login := safeURL(r.url), auth.LoginCommand(r.server.URL)
	switch challenge := auth.ChallengeOf(response); {
	case challenge.LacksScope && attempt.FromLogin:
		r.Warn("%s wants the scopes %q (%d). To add them, run: %s", server, challenge.Scopes, response.StatusCode, login)
	case response.StatusCode == http.StatusForbidden:
	case renews:
		r.Warn("%s refused its token (401); the next call gets a new one", server)
	case attempt.FromLogin:
		r.Warn("%s no longer accepts your login (401). Run: %s", server, login)
	case response.Request.Header.Get("Authorization") != "":
		r.Warn("%s refused the credentials that it was given (401). Correct them, or for a browser login leave them out and run: %s", server, login)
	default:
		r.Warn("%s wants credentials (401). Pass a token with --header or an auth block, or for a browser login run: %s", server, login)
	}
}
