package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/config/agents"
	"github.com/toolfault/toolfault/internal/config/check"
	"github.com/toolfault/toolfault/internal/ui/term"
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

// takeFileArgument handles a file that stands where a command would, and returns the command if there is one.
func (s *sourceFlags) takeFileArgument(cmd *cobra.Command, args []string) ([]string, error) {
	if len(args) > 0 && cmd.ArgsLenAtDash() < 0 && (agents.HasDataExtension(args[0]) || agents.IsClientConfig(args[0])) {
		// Parsing stopped at the file, as it does at a command.
		file := args[0]
		if err := cmd.Flags().Parse(args[1:]); err != nil {
			return nil, cmd.FlagErrorFunc()(cmd, err)
		}
		target := &s.from
		if agents.IsToolfaultConfig(file) {
			target = &s.config
		}
		if *target != "" || cmd.Flags().NArg() > 0 {
			return nil, fmt.Errorf("name one source of servers, not %s and another", file)
		}
		*target, args = file, nil
	}
	if s.config != "" && !s.fromClient() && agents.IsClientConfig(s.config) {
		s.from, s.config = s.config, ""
	}
	return args, s.checkFlags(args)
}

func (s *sourceFlags) checkFlags(command []string) error {
	switch {
	case s.timeout <= 0:
		return fmt.Errorf("--timeout is %v; give a time above zero, such as 60s", s.timeout)
	case s.fromClient() && (len(command) > 0 || s.remote.hasURL() || s.remote.hasOptions() || s.name != ""):
		return errors.New("an agent's MCP config describes its servers in full; only --server goes with it")
	}
	return nil
}

// targets finds the servers that the flags name or, if they name none, the config's.
func (s *sourceFlags) targets(cmd *cobra.Command, cfg *config.Config, command []string) ([]check.Target, error) {
	checker := s.checker(cmd)
	if s.fromClient() {
		return checker.FromClient(cfg, s.from, s.client, s.server)
	}
	// These lookups only note the variables in use. What is wrong is reported below.
	if s.server != "" {
		_, _ = cfg.Server(s.server, s.lookupEnv)
	}
	s.lookupEnv(s.remote.urlEnv)
	for _, pair := range s.remote.headerEnvs {
		s.lookupEnv(pair[strings.Index(pair, "=")+1:])
	}
	if !s.given(command) && len(cfg.Offered()) > 1 && s.name == "" && !s.remote.hasOptions() {
		return checker.Configured(cfg, cfg.Offered()...), nil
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
	t := checker.Target(cfg, entry)
	return []check.Target{t}, t.Err
}

// fromHint points to an agent's config when --server names none of the config's servers.
func (s *sourceFlags) fromHint(cfg *config.Config) string {
	if s.server == "" || cfg.HasServer(s.server) {
		return ""
	}
	if file := agents.ProjectFileWith(s.server, ".", os.LookupEnv); file != "" {
		return fmt.Sprintf("; %s has it, so add --from %[1]s", file)
	}
	return "; for a server in an agent's MCP config, add --from FILE or --client NAME"
}

func (s *sourceFlags) checker(cmd *cobra.Command) check.Checker {
	checker := check.Checker{Resolver: &s.Resolver, LookupEnv: s.lookupEnv, Timeout: s.timeout}
	if s.showLog {
		checker.ServerLog = cmd.ErrOrStderr()
	}
	return checker
}

// printUnanswered reports on stderr each server that didn't answer in full.
func printUnanswered(cmd *cobra.Command, doing string, targets []check.Target) (answered []check.Target, failed int) {
	for _, t := range targets {
		name := term.Clean(t.Entry.Name)
		switch {
		case t.Skipped != "":
			cmd.PrintErrf("toolfault: skipped %s: %s\n", name, term.Clean(t.Skipped))
		case t.Err != nil:
			failed++
			cmd.PrintErrf("%stoolfault: %s %s: %s\n", t.Log, doing, name, term.Clean(t.Err.Error()))
		default:
			answered = append(answered, t)
			for _, warning := range t.Offer.Warnings {
				cmd.PrintErrf("toolfault: warning: %s: %s\n", name, term.Clean(warning))
			}
		}
	}
	return answered, failed
}
