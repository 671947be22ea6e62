// Package servers turns the server entries of a config into servers that the
// shim can connect to.
package servers

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/proxy/login"
	"github.com/toolfault/toolfault/internal/proxy/replay"
	"github.com/toolfault/toolfault/internal/redact"
	"github.com/toolfault/toolfault/shim"
)

// A Resolver takes variables and credentials from this process's environment.
type Resolver struct {
	// Secrets collects those of the servers resolved so far, for the ledger to redact.
	Secrets redact.Secrets
	// Variables collects the environment variables that they use, for a shim that won't inherit them.
	Variables map[string]string
	// Task picks the trials to replay, where a recording is the result of several tasks.
	Task string

	recordings map[string]*replay.Recording
	logins     []*login.Login
}

func (r *Resolver) lookupEnv(name string) (string, bool) {
	value, set := os.LookupEnv(name)
	if set {
		r.useVariable(name, value)
	}
	return value, set
}

func (r *Resolver) useVariable(name, value string) {
	if r.Variables == nil {
		r.Variables = map[string]string{}
	}
	r.Variables[name] = value
}

func (r *Resolver) getenv(name string) string {
	value, _ := r.lookupEnv(name)
	return value
}

// Named returns one of the config's servers, with its secondary.
func (r *Resolver) Named(cfg *config.Config, name string) (shim.Server, error) {
	entry, err := cfg.Server(name, r.lookupEnv)
	if err != nil {
		return shim.Server{}, err
	}
	return r.WithFallback(cfg, entry)
}

// WithFallback returns an entry's server, with the secondary that it names.
func (r *Resolver) WithFallback(cfg *config.Config, entry config.Server) (shim.Server, error) {
	server, err := r.Alone(cfg, entry)
	if err != nil || entry.Fallback == nil {
		return server, err
	}
	second, err := cfg.Server(entry.Fallback.Server, r.lookupEnv)
	if err != nil {
		return server, err
	}
	server.Fallback = &shim.Fallback{Rules: entry.Fallback.Rules}
	server.Fallback.Server, err = r.Alone(cfg, second)
	return server, err
}

// Alone returns an entry's server, without any secondary.
func (r *Resolver) Alone(cfg *config.Config, entry config.Server) (shim.Server, error) {
	r.Secrets.Merge(entry.Secrets())
	guards := names.Union(cfg.Guards, entry.Guards)
	if offline, err := r.offline(cfg, entry); offline != nil || err != nil {
		return shim.Server{Name: entry.Name, Offline: offline, Tools: entry.Tools, Guards: guards}, err
	}
	authorize, err := r.authorizer(entry)
	if err != nil {
		return shim.Server{}, fmt.Errorf("server %q: %w", entry.Name, err)
	}
	return shim.Server{
		Name: entry.Name, Command: entry.Command, Env: entry.Env, Dir: entry.Dir,
		URL: entry.URL, Transport: entry.Transport, Header: entry.Header, Authorize: authorize,
		Tools: entry.Tools, Guards: guards,
	}, nil
}

// TrialDir is the placeholder for the directory of a trial, or else of the run.
const TrialDir = "{trial_dir}"

// InDir returns the server, and its secondary, with dir in place of TrialDir.
func InDir(server shim.Server, dir string) shim.Server {
	replacer := strings.NewReplacer(TrialDir, dir)
	server.Command, server.Env, server.Dir = Expand(server.Command, replacer), Expand(server.Env, replacer), replacer.Replace(server.Dir)
	if f := server.Fallback; f != nil {
		server.Fallback = &shim.Fallback{Server: InDir(f.Server, dir), Rules: f.Rules}
	}
	return server
}

// Expand returns a copy of words with the placeholders in each replaced.
func Expand(words []string, placeholders *strings.Replacer) []string {
	words = slices.Clone(words)
	for i, word := range words {
		words[i] = placeholders.Replace(word)
	}
	return words
}
