package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/config/agents"
	"github.com/toolfault/toolfault/internal/config/edit"
	"github.com/toolfault/toolfault/internal/fileio"
	"github.com/toolfault/toolfault/internal/names"
)

// sourceFlags name the servers to look at: one upstream, or those of an agent's MCP config.
type sourceFlags struct {
	upstreamFlags
	from, client string
	timeout      time.Duration
	showLog      bool
	// expanded collects the variables that were read from the environment.
	expanded map[string]string
}

func (s *sourceFlags) bind(cmd *cobra.Command) {
	s.upstreamFlags.bind(cmd)
	flags := cmd.Flags()
	flags.Lookup("server").Usage = "`NAME` of a server in the config, or in the agent's MCP config"
	flags.StringVar(&s.from, "from", "", "take the servers from the agent's MCP config `FILE`")
	flags.StringVar(&s.client, "client", "", "take them from the config of the client `NAME`: "+strings.Join(agents.Names(), ", "))
	flags.BoolVar(&s.showLog, "server-log", false, "show a server's stderr as it comes, not only after a failure")
	flags.DurationVar(&s.timeout, "timeout", time.Minute, "how long a server may take to start and list")
}

func (s *sourceFlags) fromClient() bool { return s.from != "" || s.client != "" }

func (s *sourceFlags) lookupEnv(name string) (string, bool) {
	value, set := os.LookupEnv(name)
	if set && s.expanded != nil {
		s.expanded[name] = value
	}
	return value, set
}

// takeFile handles a file that stands where a command would, and returns the command if there is one.
func (s *sourceFlags) takeFile(cmd *cobra.Command, args []string) ([]string, error) {
	if len(args) > 0 && cmd.ArgsLenAtDash() < 0 && (hasDataExtension(args[0]) || isClientFile(args[0])) {
		// Parsing stopped at the file, as it does at a command.
		file := args[0]
		if err := cmd.Flags().Parse(args[1:]); err != nil {
			return nil, cmd.FlagErrorFunc()(cmd, err)
		}
		target := &s.from
		if looksLikeOurs(file) {
			target = &s.config
		}
		if *target != "" || cmd.Flags().NArg() > 0 {
			return nil, fmt.Errorf("name one source of servers, not %s and another", file)
		}
		*target, args = file, nil
	}
	if s.config != "" && !s.fromClient() && isClientFile(s.config) {
		s.from, s.config = s.config, ""
	}
	return args, s.check(args)
}

func (s *sourceFlags) check(command []string) error {
	switch {
	case s.timeout <= 0:
		return fmt.Errorf("--timeout is %v; give a time above zero, such as 60s", s.timeout)
	case s.fromClient() && (len(command) > 0 || s.remote.hasURL() || s.remote.refines() || s.name != ""):
		return errors.New("an agent's MCP config describes its servers in full; only --server goes with it")
	}
	return nil
}

func hasDataExtension(path string) bool {
	return slices.Contains([]string{".json", ".jsonc", ".toml", ".yaml", ".yml"}, strings.ToLower(filepath.Ext(path)))
}

// smallFile returns a file's text, or "" for a program, a pipe or anything else that is no config.
func smallFile(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > 4<<20 && !hasDataExtension(path) {
		return ""
	}
	data, _ := fileio.Read(path, edit.MostMiB) // whoever goes on to read it reports why it can't
	text, _ := fileio.DecodeText(data)
	return text
}

// looksLikeOurs knows a toolfault config even when it has mistakes. The key
// servers alone is not enough, since VS Code's JSON has it too.
func looksLikeOurs(path string) bool {
	text := "\n" + smallFile(path)
	return strings.HasPrefix(filepath.Base(path), "toolfault.") || strings.HasPrefix(filepath.Base(path), "application.y") ||
		slices.ContainsFunc([]string{"\nservers:", "\nscenarios:", "\npreset", `"scenarios":`, `"preset":`}, func(mark string) bool { return strings.Contains(text, mark) })
}

func isClientFile(path string) bool {
	if smallFile(path) == "" || looksLikeOurs(path) {
		return false
	}
	entries, err := agents.Servers(path, os.LookupEnv)
	return err == nil && len(entries) > 0
}

// targets finds the servers that the flags name or, if they name none, the config's.
func (s *sourceFlags) targets(cfg *config.Config, command []string) ([]target, error) {
	if s.fromClient() {
		return s.clientTargets(cfg)
	}
	// These lookups only note the variables in use. What is wrong is reported below.
	if s.server != "" {
		_, _ = cfg.Server(s.server, s.lookupEnv)
	}
	s.lookupEnv(s.remote.urlEnv)
	for _, pair := range s.remote.headerEnvs {
		s.lookupEnv(pair[strings.Index(pair, "=")+1:])
	}
	if !s.given(command) && len(cfg.Offered()) > 1 && s.name == "" && !s.remote.refines() {
		var all []target
		for _, name := range cfg.Offered() {
			all = append(all, s.configured(cfg, name))
		}
		return all, nil
	}
	entry, err := s.entry(cfg, command)
	if err != nil {
		return nil, fmt.Errorf("%w%s", err, s.fromHint(cfg))
	}
	if s.name != "" {
		entry.Name = s.name
	}
	if err := s.remote.apply(&entry); err != nil {
		return nil, err
	}
	t := s.target(cfg, entry)
	return []target{t}, t.err
}

// fromHint points to an agent's config when --server names none of the config's servers.
func (s *sourceFlags) fromHint(cfg *config.Config) string {
	if s.server == "" || slices.ContainsFunc(cfg.Servers, func(c config.Server) bool { return c.Name == s.server }) {
		return ""
	}
	if file := agents.ProjectFileWith(s.server, ".", os.LookupEnv); file != "" {
		return fmt.Sprintf("; %s has it, so add --from %[1]s", file)
	}
	return "; for a server in an agent's MCP config, add --from FILE or --client NAME"
}

func (s *sourceFlags) target(cfg *config.Config, entry config.Server) target {
	server, err := s.Alone(cfg, entry)
	return target{entry: entry, server: server, err: err}
}

func (s *sourceFlags) configured(cfg *config.Config, name string) target {
	entry, err := cfg.Server(name, s.lookupEnv)
	if err != nil {
		return target{entry: config.Server{Name: name}, err: err}
	}
	return s.target(cfg, entry)
}

func (s *sourceFlags) clientTargets(cfg *config.Config) ([]target, error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	path, err := agents.Locate(s.from, s.client, dir, os.LookupEnv)
	if err != nil {
		return nil, err
	}
	entries, err := agents.Servers(path, s.lookupEnv)
	if err != nil {
		return nil, err
	}
	var targets []target
	var known []string
	for _, e := range inEffect(entries, dir) {
		entry := config.Server{Name: e.Name, Command: e.Command, Env: e.Env, Dir: e.Dir, URL: e.URL, Transport: e.Transport, Header: e.Header}
		if i := slices.IndexFunc(cfg.Servers, func(c config.Server) bool { return c.Name == e.Name }); i >= 0 {
			entry.Tools, entry.Fallback = cfg.Servers[i].Tools, cfg.Servers[i].Fallback
		}
		t := s.target(cfg, entry)
		t.skipped = e.Unusable
		if s.server != "" && s.server != e.Name {
			t.unchosen = true
		}
		targets, known = append(targets, t), append(known, e.Name)
	}
	switch {
	case len(targets) == 0:
		return nil, fmt.Errorf("%s has no MCP servers", path)
	case s.server != "" && !slices.Contains(known, s.server):
		return nil, fmt.Errorf("unknown server %q in %s%s", s.server, path, names.DidYouMean(s.server, known))
	}
	return targets, nil
}

// inEffect keeps one entry of each name: that of the project at dir, else the user-wide one, else the first.
func inEffect(entries []agents.Entry, dir string) (kept []agents.Entry) {
	for _, e := range entries {
		switch i := slices.IndexFunc(kept, func(k agents.Entry) bool { return k.Name == e.Name }); {
		case i < 0:
			kept = append(kept, e)
		case filepath.Clean(e.Project) == dir, e.Project == "" && filepath.Clean(kept[i].Project) != dir:
			kept[i] = e
		}
	}
	return kept
}
