package auth

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"github.com/toolfault/toolfault/internal/ui/term"
)

// A Challenge is what a server asks for when it refuses a request.
type Challenge struct {
	// MetadataURL leads to the server's issuer, or is "".
	MetadataURL string
	Scopes      []string
	// LacksScope is set if the token was valid, but doesn't allow the request.
	LacksScope bool
}

// ChallengeOf reads a response's WWW-Authenticate. One that is malformed counts as empty.
func ChallengeOf(response *http.Response) (c Challenge) {
	challenges, _ := oauthex.ParseWWWAuthenticate(response.Header.Values("WWW-Authenticate"))
	for _, challenge := range challenges {
		c.MetadataURL = cmp.Or(c.MetadataURL, challenge.Params["resource_metadata"])
		if challenge.Scheme == "bearer" {
			c.Scopes = append(c.Scopes, strings.Fields(challenge.Params["scope"])...)
			c.LacksScope = c.LacksScope || challenge.Params["error"] == "insufficient_scope"
		}
	}
	return c
}

// LoginCommand returns the command that logs in to a server. It leaves out a query, which may hold a secret.
func LoginCommand(address string) string {
	if u, err := url.Parse(address); err == nil && u.RawQuery != "" {
		return "toolfault login --url " + term.ShellWord(Resource(address)+"?...")
	}
	return "toolfault login --url " + term.ShellWord(Resource(address))
}
