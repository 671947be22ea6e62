package gateway

import (
	"crypto/subtle"
	"net/http"
	"net/url"
	"strings"

	"github.com/toolfault/toolfault/internal/mcp/wire"
)

// TokenHeader carries the token for a client whose Authorization header is
// meant for the server behind the shim.
const TokenHeader = "X-Toolfault-Token"

// Protect refuses a request from a foreign Origin. Without a token it also
// refuses a foreign Host, which is the sign of DNS rebinding. With a token it
// requires that instead, and removes it from the request before next sees it.
func Protect(next http.Handler, token string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case token == "" && !wire.IsLoopback(r.Host):
			Refuse(w, http.StatusForbidden, "Host is not this machine; to serve others, set --token")
		case !ownOrigin(r):
			Refuse(w, http.StatusForbidden, "requests from another Origin are not allowed")
		case token != "" && r.URL.Path != "/healthz" && !takeToken(r.Header, token):
			w.Header().Set("WWW-Authenticate", "Bearer")
			Refuse(w, http.StatusUnauthorized, "send the shim's token as 'Authorization: Bearer TOKEN' or in "+TokenHeader)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func ownOrigin(r *http.Request) bool {
	for _, value := range r.Header["Origin"] {
		origin, err := url.Parse(value)
		if err != nil || origin.Host == "" || !wire.IsLoopback(origin.Host) && !strings.EqualFold(origin.Host, r.Host) {
			return false
		}
	}
	return true
}

// takeToken reports whether a header holds the token, and removes each that does.
func takeToken(header http.Header, token string) (found bool) {
	for _, name := range [...]string{TokenHeader, "Authorization", "X-Api-Key"} {
		given := header.Get(name)
		if scheme, rest, _ := strings.Cut(given, " "); strings.EqualFold(scheme, "Bearer") {
			given = rest
		}
		if subtle.ConstantTimeCompare([]byte(given), []byte(token)) == 1 {
			header.Del(name)
			found = true
		}
	}
	header.Del(TokenHeader)
	return found
}

// Refuse answers with a JSON-RPC error, which MCP clients show to their users.
func Refuse(w http.ResponseWriter, status int, reason string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(wire.OwnErrorMessage(nil, wire.InvalidRequest, reason))
}
