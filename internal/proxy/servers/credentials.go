package servers

import (
	"context"
	"net/http"

	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/proxy/login"
	"github.com/toolfault/toolfault/internal/redact"
	"github.com/toolfault/toolfault/internal/store"
)

// authorizer returns the function that adds a server's credentials: those of its auth block, or else of the user's login.
func (r *Resolver) authorizer(entry config.Server) (authorize func(context.Context, http.Header) error, err error) {
	if entry.URL == "" || entry.Auth.Type != "" {
		authorize, _, err = entry.Auth.For(entry.URL).Authorizer(r.getenv)
		return authorize, err
	}
	dir := store.LoginsDir()
	// A trial's agent may have another home directory.
	r.useVariable(store.LoginsVariable, dir)
	l := login.For(dir, entry.URL)
	r.logins = append(r.logins, l)
	r.Secrets.Merge(r.LoginSecrets())
	return l.Authorize, nil
}

// LoginSecrets returns the tokens that the servers resolved so far have now, which a refresh may have changed.
func (r *Resolver) LoginSecrets() (secrets redact.Secrets) {
	for _, l := range r.logins {
		for _, secret := range l.Secrets() {
			secrets.Add("login", secret)
		}
	}
	return secrets
}
