package auth

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/names"
)

// The values of Spec.Type.
const (
	None                    = "none"
	Bearer                  = "bearer"
	APIKey                  = "api_key"
	Basic                   = "basic"
	OAuth2ClientCredentials = "oauth2_client_credentials"
)

// Types lists the values of Spec.Type.
func Types() []string { return []string{None, Bearer, APIKey, Basic, OAuth2ClientCredentials} }

// Spec is a config's auth block. The zero value sends no credentials.
type Spec struct {
	Type string

	Env        string // bearer and api_key: the variable that holds the token
	Token      string // bearer and api_key: the token, where Env gives none
	HeaderName string // api_key

	Username    string // basic
	PasswordEnv string

	TokenURL        string // oauth2_client_credentials
	ClientID        string
	ClientSecretEnv string
	Scopes          []string
	resource        string
}

// For returns s for the MCP server at a URL, which a request for a token then names.
func (s Spec) For(address string) Spec {
	s.resource = Resource(address)
	return s
}

// Problems lists what is wrong with s, without looking at the environment.
// With the type none the other fields are ignored, so that it can switch a block off.
func (s Spec) Problems() []error {
	var required, optional []string
	var problems []error
	fail := func(format string, args ...any) {
		problems = append(problems, fmt.Errorf("auth: "+format, args...))
	}
	switch s.Type {
	case None:
		return nil
	case "":
		if slices.ContainsFunc(s.fields(), func(f field) bool { return f.value != "" }) {
			fail("type is missing%s", names.DidYouMean("", Types()))
		}
		return problems
	case Bearer:
		optional = []string{"env", "token"}
	case APIKey:
		required, optional = []string{"header_name"}, []string{"env", "token"}
	case Basic:
		required = []string{"username", "password_env"}
	case OAuth2ClientCredentials:
		required, optional = []string{"token_url", "client_id", "client_secret_env"}, []string{"scopes"}
	default:
		fail("unknown type %q%s", s.Type, names.DidYouMean(s.Type, Types()))
		return problems
	}
	for _, f := range s.fields() {
		needed := slices.Contains(required, f.key)
		switch {
		case f.value == "" && needed:
			fail("type %s needs %s", s.Type, f.key)
		case f.value == "":
		case !needed && !slices.Contains(optional, f.key):
			fail("type %s does not use %s; it takes %s", s.Type, f.key, strings.Join(slices.Concat(required, optional), ", "))
		case f.check != nil:
			if err := f.check(f.value); err != nil {
				fail("%s %w", f.key, err)
			}
		}
	}
	if slices.Contains(optional, "token") && s.Env == "" && s.Token == "" {
		fail("type %s needs env (the name of a variable) or token", s.Type)
	}
	return problems
}

type field struct {
	key, value string
	check      func(string) error // its error never quotes the value, which may be a misplaced secret
}

func (s Spec) fields() []field {
	return []field{
		{"env", s.Env, checkVariable},
		{"token", s.Token, nil},
		{"header_name", s.HeaderName, CheckHeaderName},
		{"username", s.Username, checkUsername},
		{"password_env", s.PasswordEnv, checkVariable},
		{"token_url", s.TokenURL, CheckURL},
		{"client_id", s.ClientID, nil},
		{"client_secret_env", s.ClientSecretEnv, checkVariable},
		{"scopes", strings.Join(s.Scopes, " "), nil},
	}
}

func checkVariable(name string) error {
	if !alphanumericOr(name, "_") {
		return errors.New("must be the bare name of an environment variable, such as API_TOKEN, with no $ and not its value")
	}
	return nil
}

func checkUsername(name string) error {
	if strings.Contains(name, ":") {
		return errors.New("can't hold a colon")
	}
	return nil
}

// CheckHeaderName reports whether HTTP allows name. The error has no subject, so the caller puts one
// before it.
func CheckHeaderName(name string) error {
	if !alphanumericOr(name, "!#$%&'*+-.^_`|~") {
		return errors.New("is not a valid HTTP header name; use letters, digits and hyphens")
	}
	return nil
}

// CheckURL reports whether address is an HTTP URL. The error has no subject, so the caller puts one
// before it. It leaves out the address, which may hold a secret.
func CheckURL(address string) error {
	u, err := url.Parse(address)
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Hostname() == "" {
		return errors.New("must be a valid address that starts with http:// or https://")
	}
	return nil
}

func alphanumericOr(s, others string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool {
		return !names.IsAlphanumeric(r) && !strings.ContainsRune(others, r)
	})
}
