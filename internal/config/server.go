package config

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/toolfault/toolfault/discover"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/proxy/auth"
)

// Server is an upstream server. It has a Command or a URL, unless Replay or Mock stands in for it.
type Server struct {
	Name string

	Command []string
	Env     []string // NAME=VALUE, added to the shim's own
	Dir     string   // where Command runs: cwd, or else the config's folder

	URL       string
	Transport string // "http", "sse", or "" when the file doesn't say
	Header    http.Header
	Auth      auth.Spec

	Replay string // a run, by path or id
	Mock   string // a file with what inspect --json printed

	Tools map[string]discover.Override
	// Guards are in addition to the config's own.
	Guards []string
	// Fallback is nil for a server with no secondary.
	Fallback *Fallback
}

// valueLines maps a server's values, as written, to their lines.
type valueLines map[string]int

// Server returns the named server with its variables expanded and its paths made
// absolute. Variables that only other servers use need not be set.
func (c *Config) Server(name string, lookupEnv func(string) (string, bool)) (Server, error) {
	serverNames := make([]string, len(c.Servers))
	for i, s := range c.Servers {
		serverNames[i] = s.Name
	}
	i := slices.Index(serverNames, name)
	switch {
	case i >= 0 && (c.Replay != "" || c.Servers[i].Replay != "" || c.Servers[i].Mock != ""):
		return c.offlineServer(c.Servers[i], lookupEnv), nil
	case i >= 0:
	case c.Replay != "":
		return c.offlineServer(Server{Name: name}, lookupEnv), nil
	case c.Path == "":
		return Server{}, fmt.Errorf("unknown server %q: there is no toolfault.yaml here; name a config file with --config", name)
	case len(serverNames) == 0:
		return Server{}, fmt.Errorf("unknown server %q: %s has no servers", name, c.file)
	default:
		return Server{}, fmt.Errorf("unknown server %q in %s%s", name, c.file, names.DidYouMean(name, serverNames))
	}

	return c.expanded(c.Servers[i], c.serverLines[name], lookupEnv)
}

func (c *Config) expanded(written Server, lines valueLines, lookupEnv func(string) (string, bool)) (Server, error) {
	r, name := &report{file: c.file}, written.Name
	if written.Dir == c.Dir {
		written.Dir = "" // the default folder was not written by the user, so it must not be expanded
	}
	s := written.mapValues(func(value string) string {
		expanded, problems := expand(value, lookupEnv)
		for _, problem := range problems {
			r.add(lines[value], "server %q: %v", name, problem)
		}
		return expanded
	})
	if len(r.problems) == 0 {
		s.check(written, func(value string, problem error) {
			r.add(lines[value], "server %q, with its variables expanded: %v", name, problem)
		})
	}
	if err := r.err(); err != nil {
		return Server{}, err
	}
	s.Dir = c.resolvePath(s.Dir, lookupEnv)
	if len(s.Command) > 0 && hasSeparator(s.Command[0]) {
		s.Command[0] = c.resolvePath(s.Command[0], lookupEnv)
	}
	return s, nil
}

// offlineServer returns a server that is replayed or mocked. It omits the real server's command and
// URL, so their variables need not be set.
func (c *Config) offlineServer(s Server, lookupEnv func(string) (string, bool)) Server {
	offline := Server{Name: s.Name, Tools: s.Tools, Guards: s.Guards, Fallback: s.Fallback, Replay: c.Replay}
	switch {
	case c.Replay != "":
	case s.Replay == "":
		offline.Mock = c.resolvePath(s.Mock, lookupEnv)
	default:
		offline.Replay = c.locateRun(s.Replay, lookupEnv)
	}
	return offline
}

// locateRun makes the path of a run absolute, and leaves its id or label alone.
func (c *Config) locateRun(run string, lookupEnv func(string) (string, bool)) string {
	if path := c.resolvePath(run, lookupEnv); hasSeparator(run) || exists(path) {
		return path
	}
	return run
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// mapValues returns a copy of s with f applied to each value that may hold variables.
func (s Server) mapValues(f func(string) string) Server {
	each := func(values []string, f func(string) string) []string {
		values = slices.Clone(values)
		for i, value := range values {
			values[i] = f(value)
		}
		return values
	}
	trimmed := func(value string) string { return trim(f(value)) }
	s.Command, s.Env, s.Auth.Scopes = each(s.Command, f), each(s.Env, f), each(s.Auth.Scopes, trimmed)
	s.Header, s.Tools = maps.Clone(s.Header), maps.Clone(s.Tools)
	for _, name := range slices.Sorted(maps.Keys(s.Header)) {
		s.Header[name] = each(s.Header[name], trimmed)
	}
	for _, value := range []*string{&s.Dir, &s.URL, &s.Auth.Token, &s.Auth.HeaderName, &s.Auth.Username, &s.Auth.TokenURL, &s.Auth.ClientID} {
		*value = trimmed(*value)
	}
	return s
}

// check finds the values of s that can't be used, and calls fail with each as it appears in written,
// before expansion. The messages quote no value, since it may be a secret.
func (s Server) check(written Server, fail func(value string, problem error)) {
	if len(s.Command) > 0 && trim(s.Command[0]) == "" {
		fail(written.Command[0], errors.New("the command is empty"))
	}
	if err := auth.CheckURL(s.URL); err != nil && written.URL != "" {
		fail(written.URL, fmt.Errorf("url %w", err))
	}
	for _, name := range slices.Sorted(maps.Keys(s.Header)) {
		for i, value := range s.Header[name] {
			if strings.ContainsFunc(value, func(r rune) bool { return r != '\t' && unicode.IsControl(r) }) {
				fail(written.Header[name][i], fmt.Errorf("the header %s holds a line break or control character", name))
			}
		}
	}
	for _, problem := range s.Auth.Problems() {
		fail(authBlock, problem)
	}
}

// resolvePath makes a path absolute, unless it starts with {trial_dir}.
func (c *Config) resolvePath(path string, lookupEnv func(string) (string, bool)) string {
	if path == "~" || strings.HasPrefix(path, "~/") || strings.HasPrefix(path, `~\`) {
		for _, variable := range []string{"HOME", "USERPROFILE"} {
			if home, _ := lookupEnv(variable); home != "" {
				return filepath.Join(home, path[1:])
			}
		}
	}
	rooted := path != "" && os.IsPathSeparator(path[0]) || filepath.VolumeName(path) != ""
	if rooted || strings.HasPrefix(path, "{trial_dir}") {
		return path
	}
	return filepath.Join(c.Dir, path)
}

func hasSeparator(path string) bool { return strings.ContainsAny(path, "/"+string(os.PathSeparator)) }
