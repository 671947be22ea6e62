// Package check connects to the servers and the model that a config names, lists what
// they offer, and checks the config against that. It calls no tool.
package check

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/toolfault/toolfault/discover"
	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/config/agents"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/proxy/servers"
	"github.com/toolfault/toolfault/shim"
)

// A Checker reaches servers and models.
type Checker struct {
	// Resolver turns a config's entries into servers, and collects their secrets.
	Resolver *servers.Resolver
	// LookupEnv expands the variables in the entries.
	LookupEnv func(name string) (string, bool)
	// Timeout is how long each server may take to start and list.
	Timeout time.Duration
	// ServerLog, if set, gets the servers' stderr as it comes, and Target.Log stays empty.
	ServerLog io.Writer
}

// A Target is a server to ask for its lists, and the outcome of asking.
type Target struct {
	Entry config.Server
	// Excluded is set if the user chose another server.
	Excluded bool
	// Skipped says why the entry can't be used from here, or is "".
	Skipped string

	// Offer is nil until the server has answered.
	Offer *discover.Offer
	Err   error
	// Log is the end of the server's stderr, after a failure.
	Log string

	server shim.Server
}

// WithoutExcluded removes the targets that the user did not choose.
func WithoutExcluded(targets []Target) []Target {
	return slices.DeleteFunc(targets, func(t Target) bool { return t.Excluded })
}

// Target returns the target for an entry, without any secondary.
func (c Checker) Target(cfg *config.Config, entry config.Server) Target {
	server, err := c.Resolver.Alone(cfg, entry)
	return Target{Entry: entry, server: server, Err: err}
}

// Configured returns the targets for these servers of the config.
func (c Checker) Configured(cfg *config.Config, serverNames ...string) (targets []Target) {
	for _, name := range serverNames {
		if entry, err := cfg.Server(name, c.LookupEnv); err != nil {
			targets = append(targets, Target{Entry: config.Server{Name: name}, Err: err})
		} else {
			targets = append(targets, c.Target(cfg, entry))
		}
	}
	return targets
}

// FromClient returns the targets in the agent's MCP config that file or client names.
// Unless only is "", all servers but that one are excluded.
func (c Checker) FromClient(cfg *config.Config, file, client, only string) ([]Target, error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	path, err := agents.Locate(file, client, dir, os.LookupEnv)
	if err != nil {
		return nil, err
	}
	entries, err := agents.Servers(path, c.LookupEnv)
	if err != nil {
		return nil, err
	}
	var targets []Target
	var serverNames []string
	for _, e := range oneOfEachName(entries, dir) {
		entry := config.Server{Name: e.Name, Command: e.Command, Env: e.Env, Dir: e.Dir, URL: e.URL, Transport: e.Transport, Header: e.Header}
		if i := slices.IndexFunc(cfg.Servers, func(s config.Server) bool { return s.Name == e.Name }); i >= 0 {
			entry.Tools, entry.Fallback = cfg.Servers[i].Tools, cfg.Servers[i].Fallback
		}
		t := c.Target(cfg, entry)
		t.Skipped = e.Unusable
		t.Excluded = only != "" && only != e.Name
		targets, serverNames = append(targets, t), append(serverNames, e.Name)
	}
	switch {
	case len(targets) == 0:
		return nil, fmt.Errorf("%s has no MCP servers", path)
	case only != "" && !slices.Contains(serverNames, only):
		return nil, fmt.Errorf("unknown server %q in %s%s", only, path, names.DidYouMean(only, serverNames))
	}
	return targets, nil
}

// oneOfEachName keeps, for each name, the entry of the project at dir, else the user-wide one, else the first.
func oneOfEachName(entries []agents.Entry, dir string) (kept []agents.Entry) {
	isLocal := func(e agents.Entry) bool { return filepath.Clean(e.Project) == dir }
	for _, e := range entries {
		i := slices.IndexFunc(kept, func(k agents.Entry) bool { return k.Name == e.Name })
		if i < 0 {
			kept = append(kept, e)
		} else if isLocal(e) || e.Project == "" && !isLocal(kept[i]) {
			kept[i] = e
		}
	}
	return kept
}
