package cli

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/config/check"
	"github.com/toolfault/toolfault/internal/proxy/auth"
	"github.com/toolfault/toolfault/internal/proxy/servers"
	"github.com/toolfault/toolfault/internal/store"
	"github.com/toolfault/toolfault/shim"
)

const upstreamUsage = "(-- COMMAND [ARG...] | --url URL | --server NAME | --replay RUN | --mock FILE)"

var errNoServer = errors.New("which server? Give one of " + upstreamUsage)

// upstreamFlags name the server that a command talks to.
type upstreamFlags struct {
	config, server, name, fallbackURL, replay, mock string
	remote                                          remoteFlags
	guards                                          guardFlags
	// agentBreak is nil for a command that reads no AgentBreak project.
	agentBreak *config.AgentBreakFiles
	servers.Resolver
}

func (u *upstreamFlags) bind(cmd *cobra.Command) {
	flags := cmd.Flags()
	// Without this, a forgotten "--" would hand the server's flags to us.
	flags.SetInterspersed(false)
	flags.StringVar(&u.config, "config", "", configUsage)
	u.remote.bind(flags)
	flags.StringVar(&u.server, "server", "", "`NAME` of a server in the config")
	flags.StringVar(&u.replay, "replay", "", "answer from the recorded `RUN`, with no server")
	flags.StringVar(&u.mock, "mock", "", "make up answers from `FILE`, which holds what 'inspect --json' printed")
	flags.StringVar(&u.name, "name", "", "the server's `NAME` in the ledger and in scenarios")
}

// bindRelay adds the flags that only a relay has a use for.
func (u *upstreamFlags) bindRelay(cmd *cobra.Command) {
	u.guards.bind(cmd)
	cmd.Flags().StringVar(&u.fallbackURL, "fallback-url", "", "`URL` of a secondary server, for when this one is down")
}

// given reports whether the command line names a server.
func (u *upstreamFlags) given(args []string) bool {
	return len(args) > 0 || u.remote.hasURL() || u.server != "" || u.mock != ""
}

// namesSeveral reports whether more than one of a command, a URL and --server is given.
func (u *upstreamFlags) namesSeveral(args []string) bool {
	hasCommand, hasURL, hasName := len(args) > 0, u.remote.hasURL(), u.server != ""
	return hasCommand && hasURL || hasCommand && hasName || hasURL && hasName
}

// resolve loads the config and finds the one server that is meant.
func (u *upstreamFlags) resolve(cmd *cobra.Command, args []string) (*config.Config, shim.Server, error) {
	cfg, err := u.load(cmd, args)
	if err != nil {
		return nil, shim.Server{}, err
	}
	server, err := u.choose(cfg, args)
	return cfg, server, err
}

// load reads the config, after checking the command for common mistakes.
func (u *upstreamFlags) load(cmd *cobra.Command, args []string) (*config.Config, error) {
	if len(args) > 0 && auth.CheckURL(args[0]) == nil {
		return nil, errors.New("a server's address goes after --url")
	}
	// PowerShell drops the "--", so a command without one is accepted where it is plain.
	for _, arg := range args {
		name, isFlag := strings.CutPrefix(arg, "--")
		name, _, _ = strings.Cut(name, "=")
		if isFlag && cmd.ArgsLenAtDash() < 0 && cmd.Flags().Lookup(name) != nil {
			return nil, fmt.Errorf(`is --%s for toolfault or for the server? Put toolfault's flags first, then "--", then the command`, name)
		}
	}
	if u.mock != "" && (u.replay != "" || len(args) > 0 || u.remote.hasURL() || u.server != "") {
		return nil, errors.New("name one server: " + upstreamUsage)
	}
	cfg, err := u.loadConfig()
	if err == nil {
		err = u.guards.apply(cfg)
	}
	if err != nil {
		return nil, err
	}
	return withReplay(cfg, u.replay)
}

// loadReplayed loads a config, with the run named by replay, if any, in place of its servers.
func loadReplayed(path, replay string) (*config.Config, error) {
	cfg, err := config.Load(path)
	if err != nil {
		return nil, err
	}
	return withReplay(cfg, replay)
}

func withReplay(cfg *config.Config, replay string) (_ *config.Config, err error) {
	if replay == "" {
		return cfg, nil
	}
	if replay, err = store.Locate(replay, cfg.Dir); err == nil {
		cfg.Replay, err = filepath.Abs(replay)
	}
	return cfg, err
}

func (u *upstreamFlags) choose(cfg *config.Config, args []string) (shim.Server, error) {
	entry, err := u.entry(cfg, args)
	if err != nil {
		return shim.Server{}, err
	}
	if u.name != "" {
		entry.Name = u.name
	}
	if err := u.remote.apply(&entry); err != nil {
		return shim.Server{}, err
	}
	return u.withFallback(cfg, entry)
}

// withFallback turns an entry into a server, with the secondary that the flag
// or else the config gives it.
func (u *upstreamFlags) withFallback(cfg *config.Config, entry config.Server) (shim.Server, error) {
	if u.fallbackURL == "" {
		return u.WithFallback(cfg, entry)
	}
	if err := auth.CheckURL(u.fallbackURL); err != nil {
		return shim.Server{}, fmt.Errorf("--fallback-url: %w", err)
	}
	u.Secrets.AddURL("--fallback-url", u.fallbackURL)
	server, err := u.Alone(cfg, entry)
	server.Fallback = &shim.Fallback{Server: shim.Server{Name: "fallback", URL: u.fallbackURL}}
	if entry.Fallback != nil {
		server.Fallback.Rules = entry.Fallback.Rules
	}
	return server, err
}

func (u *upstreamFlags) entry(cfg *config.Config, args []string) (config.Server, error) {
	var entry config.Server
	offered, err := u.Offered(cfg)
	if err != nil {
		return entry, err
	}
	switch {
	case u.namesSeveral(args):
		return entry, errors.New("name one server: " + upstreamUsage)
	case u.server != "":
		return cfg.Server(u.server, os.LookupEnv)
	case len(args) > 0:
		entry = config.Server{Name: servers.NameOfCommand(args), Command: args}
	case u.remote.hasURL():
		address, err := u.remote.address()
		if err != nil {
			return entry, err
		}
		parsed, _ := url.Parse(address)
		entry = config.Server{Name: parsed.Hostname(), URL: address}
	case u.mock != "":
		entry = config.Server{Name: servers.NameOfCommand([]string{filepath.Base(u.mock)}), Mock: u.mock}
	default:
		return u.defaultEntry(cfg, offered)
	}
	// What the config says of a server's tools, guards and fallback holds however it is launched.
	for _, configured := range cfg.Servers {
		if configured.Name == u.name || u.name == "" && configured.Name == entry.Name {
			entry.Tools, entry.Guards, entry.Fallback = configured.Tools, configured.Guards, configured.Fallback
		}
	}
	return entry, nil
}

// defaultEntry returns the config's server when the command line names none.
func (u *upstreamFlags) defaultEntry(cfg *config.Config, offered []string) (config.Server, error) {
	if cfg.AgentBreak != nil && len(offered) == 0 {
		return config.Server{}, fmt.Errorf("MCP is off in %s; set mcp.enabled: true, or give one of %s", cfg.File(), upstreamUsage)
	}
	replaying := cfg.Replay != ""
	if problem := check.MissingRegistry(cfg); problem != "" && !replaying {
		return config.Server{}, errors.New(problem)
	}
	switch {
	case replaying && u.name != "":
		return cfg.Server(u.name, os.LookupEnv)
	case len(offered) == 1:
		return cfg.Server(offered[0], os.LookupEnv)
	case replaying:
		return config.Server{}, fmt.Errorf("which server? Choose one of %s with --server", strings.Join(offered, ", "))
	}
	return config.Server{}, errNoServer
}
