package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"slices"

	"github.com/spf13/cobra"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/faults"
	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/proc"
	"github.com/toolfault/toolfault/internal/proxy/servers"
	"github.com/toolfault/toolfault/internal/store"
	"github.com/toolfault/toolfault/internal/ui/term"
	"github.com/toolfault/toolfault/shim"
)

// shimFlags choose the faults and the run, for wrap and serve.
type shimFlags struct {
	faultFlags
	seed           int64
	runDir, label  string
	maxMessageSize byteSize
	shareRun       bool
}

func (s *shimFlags) bind(cmd *cobra.Command) {
	s.maxMessageSize = shim.DefaultMaxMessageSize
	s.faultFlags.bind(cmd)
	flags := cmd.Flags()
	flags.Int64Var(&s.seed, "seed", 0, "repeat the faults of seed `N` (default: the config's, or a new one)")
	flags.StringVar(&s.runDir, "run-dir", "", "keep the ledger in `DIR`, joining the run that is there")
	flags.StringVarP(&s.label, "label", "l", "", "`TEXT` to remember the run by")
	flags.Var(&s.maxMessageSize, "max-message-size", "refuse a message larger than this")
}

// An openShim is a run that this process has opened, and must close.
type openShim struct {
	shim.Options
	cmd   *cobra.Command
	cfg   *config.Config
	setup servers.Setup
	// shared is set if other shims of the agent have the same scenarios.
	shared bool
}

// open starts or joins the run that the flags and the config choose. The caller
// fills in the rest of setup: the servers, their secrets and the state.
func (s *shimFlags) open(cmd *cobra.Command, cfg *config.Config, setup servers.Setup) (_ *openShim, err error) {
	if setup.Scenarios, err = s.scenarios(cfg); err != nil {
		return nil, err
	}
	seed := cfg.Seed
	if cmd.Flags().Changed("seed") {
		seed = &s.seed
	}
	setup.Ledger.Seed, setup.Ledger.Label = seed, s.label
	if setup.Dir, err = s.directory(cfg); err != nil {
		return nil, noVerdict(err)
	}
	opened, err := s.join(cmd, cfg, setup)
	if err != nil {
		return nil, err
	}
	run := opened.Run
	if seed != nil && *seed != run.Seed() {
		cmd.PrintErrf("toolfault: seed %d is not used: this run already has seed %d\n", *seed, run.Seed())
	}
	cmd.PrintErrf("toolfault: %s, seed %d, run %s\n", describeScenarios(setup.Scenarios), run.Seed(), run.Dir())
	return opened, nil
}

// join opens a run whose place and scenarios are settled.
func (s *shimFlags) join(cmd *cobra.Command, cfg *config.Config, setup servers.Setup) (*openShim, error) {
	setup.Ledger.Patterns, setup.Ledger.Secrets = cfg.Redact, cfg.Literals(append(cfg.Secrets().Values(), setup.Ledger.Secrets...))
	options, err := setup.Open()
	if _, isDisk := errors.AsType[*fs.PathError](err); isDisk {
		return nil, noVerdict(fmt.Errorf("%w; pass --run-dir to use another directory", err))
	} else if err != nil {
		return nil, noVerdict(err)
	}
	options.MaxMessageSize, options.Stderr = int(s.maxMessageSize), cmd.ErrOrStderr()
	return &openShim{Options: options, cmd: cmd, cfg: cfg, setup: setup, shared: s.shareRun}, nil
}

// close ends the run. A scenario that hit nothing is pointed out, since a
// mistyped tool name would otherwise look like an agent that coped.
func (o *openShim) close() {
	unmatched := o.Faults.Unmatched()
	for _, scenario := range o.setup.Scenarios {
		if !slices.Contains(unmatched, scenario.Name) {
			continue
		}
		if warning := o.unmatchedWarning(scenario); warning != "" {
			o.cmd.PrintErrln("toolfault:", warning)
		}
	}
	if err := o.Run.Close(); err != nil {
		o.cmd.PrintErrln("toolfault:", err)
	}
}

// unmatchedWarning returns what to say of a scenario that matched no call, or "" if that is expected.
func (o *openShim) unmatchedWarning(scenario faults.Scenario) string {
	forModel := scenario.Target == call.LLMChat
	if forModel && reflect.ValueOf(scenario.Match).IsZero() {
		return "" // nothing in it can be mistyped; this launch just saw no call to a model
	}
	if !forModel && len(o.setup.Served) == 0 {
		return fmt.Sprintf("the scenario %q is for tools, and no MCP server was served", scenario.Name)
	}
	mayBeForOtherServer := o.shared || len(o.cfg.Servers) > 1 && scenario.Match.Server != ""
	if mayBeForOtherServer {
		return ""
	}
	if forModel {
		return fmt.Sprintf("no call to a model matched the scenario %q in this launch", scenario.Name)
	}
	return fmt.Sprintf("no call matched the scenario %q in this launch; 'toolfault inspect' lists a server's tools", scenario.Name)
}

func (s *shimFlags) directory(cfg *config.Config) (string, error) {
	if s.runDir != "" {
		return s.runDir, nil
	}
	root, err := store.Root(cfg.Dir)
	if err != nil {
		return "", err
	}
	if s.shareRun {
		return store.SharedDir(root, proc.Ancestors()[0])
	}
	return store.NewDir(root)
}

func describeScenarios(scenarios []faults.Scenario) string {
	if len(scenarios) == 0 {
		return "no faults"
	}
	return term.Count(len(scenarios), "scenario")
}
