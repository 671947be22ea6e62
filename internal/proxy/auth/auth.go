// Package auth adds credentials to the requests that go to an upstream server.
package auth

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"unicode"
)

// Authorizer reads the secrets that s names through getenv, and returns a
// function that sets the credentials on a request's header. That function is
// safe for concurrent use, and nil when there are no credentials to set.
//
// secrets lists the values to keep out of stored files. OAuth access tokens are
// fetched later, so each is in its request's Attempt instead. No error holds a secret.
func (s Spec) Authorizer(getenv func(string) string) (authorize func(ctx context.Context, h http.Header) error, secrets []string, err error) {
	if problems := s.Problems(); len(problems) > 0 {
		return nil, nil, errors.Join(problems...)
	}
	switch s.Type {
	case Bearer:
		token, err := s.token(getenv)
		if err != nil {
			return nil, nil, err
		}
		// People often store the header's whole value.
		if scheme, rest, ok := strings.Cut(token, " "); ok && strings.EqualFold(scheme, "Bearer") {
			token = strings.TrimSpace(rest)
		}
		return setHeader("Authorization", "Bearer "+token), []string{token}, nil
	case APIKey:
		key, err := s.token(getenv)
		if err != nil {
			return nil, nil, err
		}
		return setHeader(s.HeaderName, key), []string{key}, nil
	case Basic:
		password, err := secretFrom(getenv, "password_env", s.PasswordEnv)
		if err != nil {
			return nil, nil, err
		}
		pair := base64.StdEncoding.EncodeToString([]byte(s.Username + ":" + password))
		return setHeader("Authorization", "Basic "+pair), []string{password, pair}, nil
	case OAuth2ClientCredentials:
		secret, err := secretFrom(getenv, "client_secret_env", s.ClientSecretEnv)
		if err != nil {
			return nil, nil, err
		}
		return newTokenCache(s, secret).authorize, []string{secret}, nil
	default:
		return nil, nil, nil
	}
}

// token prefers the variable to the literal token, which is its fallback.
func (s Spec) token(getenv func(string) string) (string, error) {
	token := s.Token
	if s.Env != "" {
		fromEnv, err := secretFrom(getenv, "env", s.Env)
		if err == nil {
			token = fromEnv
		} else if token == "" {
			return "", err
		}
	}
	token = strings.TrimSpace(token)
	if token == "" || strings.ContainsFunc(token, unicode.IsControl) {
		return "", errors.New("auth: the token is blank or holds a line break or control character, which a header can't carry")
	}
	return token, nil
}

// secretFrom drops the line end that comes with a value read from a file.
func secretFrom(getenv func(string) string, key, variable string) (string, error) {
	secret := strings.TrimRight(getenv(variable), "\r\n")
	switch {
	case strings.TrimSpace(secret) != "":
		return secret, nil
	case resemblesSecret(variable):
		return "", fmt.Errorf("auth: %s names no variable that is set, and looks like a secret; put the secret in a variable and give its name", key)
	default:
		return "", fmt.Errorf("auth: the environment variable %s (named by %s) is not set or is empty; set it where toolfault is launched", variable, key)
	}
}

// resemblesSecret spots a token pasted where a variable's name belongs.
func resemblesSecret(name string) bool {
	return len(name) >= 24 && strings.ContainsFunc(name, unicode.IsLower) && strings.ContainsFunc(name, unicode.IsDigit)
}

func setHeader(name, value string) func(context.Context, http.Header) error {
	return func(_ context.Context, h http.Header) error {
		h.Set(name, value)
		return nil
	}
}
