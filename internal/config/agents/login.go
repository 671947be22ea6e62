package agents

import (
	"cmp"
	"fmt"
	"os"
	"slices"

	"github.com/toolfault/toolfault/internal/ui/term"
)

// checkLogin returns an error for credentials that only the agent can get, such as those of a vendor's own account.
func (e entry) checkLogin() error {
	for _, key := range []string{"auth", "authProviderType"} {
		if kind := e.get(key); isString(kind) && !slices.Contains([]string{"", "oauth", "dynamic_discovery"}, kind.Text) {
			return fmt.Errorf("it logs in through the agent (%q); give it a token in a header instead", key)
		}
	}
	return nil
}

func (e entry) declaresLogin() bool {
	return slices.ContainsFunc([]string{"oauth", "auth", "authProviderType", "oauth_resource", "oauthScopes", "scopes"}, e.isSwitchedOn)
}

// loginAdvice tells from the file alone whether a remote server needs a login, and how to get one.
func (e entry) loginAdvice(s Shim) (advice string, needed bool) {
	var server Entry
	x := &expander{syntax: e.placeholders, lookupEnv: os.LookupEnv, workspace: e.workspace(os.LookupEnv), file: e.file.path}
	if e.resolve(&server, x) != nil || server.URL == "" || server.Header.Get("Authorization") != "" {
		return "", false
	}
	command := "toolfault login --from " + term.ShellWord(e.file.path) + " --server " + term.ShellWord(e.server)
	if id := cmp.Or(e.text("oauth", "clientId"), e.text("oauth", "client_id"), e.text("auth", "CLIENT_ID")); id != "" {
		command += " --client-id " + term.ShellWord(x.expand(id))
	}
	switch {
	case s.LoggedIn != nil && s.LoggedIn(server.URL):
		return "it uses your login", false
	case e.declaresLogin():
		return "it needs a login: " + command, true
	case e.urlKey() != "" && e.get("oauth") == nil && len(server.Header)+len(keys(e.get(envHeadersKey))) == 0:
		return "it sends no credentials; if it needs a browser login: " + command, false
	}
	return "", false
}
