package main

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/faults"
	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/proc"
	"github.com/toolfault/toolfault/internal/runs"
	"github.com/toolfault/toolfault/internal/servers"
	"github.com/toolfault/toolfault/ledger"
	"github.com/toolfault/toolfault/shim"
)

// shimFlags choose the faults and the run, for wrap and serve.
type shimFlags struct {
	faultFlags
	seed           int64
	runDir, label  string
	maxMessageSize byteSize
	shareRun       bool
	noServers      bool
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

// closeShim ends the run. A scenario that hit nothing is pointed out, since a
// mistyped tool name would otherwise look like an agent that coped.
func (s *shimFlags) closeShim(cmd *cobra.Command, cfg *config.Config, o shim.Options) {
	for _, name := range o.Faults.Unmatched() {
		coversAnyModel := func(scenario faults.Scenario) bool {
			return scenario.Name == name && scenario.Target == call.LLMChat && reflect.ValueOf(scenario.Match).IsZero()
		}
		if slices.ContainsFunc(cfg.Scenarios, coversAnyModel) {
			continue // nothing in it can be mistyped; this launch just saw no call to a model
		}
		if s.noServers && !slices.ContainsFunc(cfg.Scenarios, func(c faults.Scenario) bool { return c.Name == name && c.Target == call.LLMChat }) {
			cmd.PrintErrf("toolfault: the scenario %q is for tools, and no MCP server was served\n", name)
			continue
		}
		namesAServer := func(scenario faults.Scenario) bool { return scenario.Name == name && scenario.Match.Server != "" }
		if s.shareRun || len(cfg.Servers) > 1 && slices.ContainsFunc(cfg.Scenarios, namesAServer) {
			continue // it may be for another of the agent's servers
		}
		cmd.PrintErrf("toolfault: no call matched the scenario %q in this launch; 'toolfault inspect' lists a server's tools\n", name)
	}
	if err := o.Run.Close(); err != nil {
		cmd.PrintErrln("toolfault:", err)
	}
}

// open starts or joins the run, which closeShim ends.
func (s *shimFlags) open(cmd *cobra.Command, cfg *config.Config, secrets []string, served ...shim.Server) (shim.Options, error) {
	scenarios, err := s.scenarios(cfg)
	if err != nil {
		return shim.Options{}, err
	}
	seed := cfg.Seed
	if cmd.Flags().Changed("seed") {
		seed = &s.seed
	}
	dir, err := s.directory(cfg)
	if err != nil {
		return shim.Options{}, noVerdict(err)
	}
	o, err := s.join(cmd, dir, ledger.Options{Seed: seed, Label: s.label, Patterns: cfg.Redact, Secrets: secrets}, scenarios, served...)
	if err != nil {
		return o, err
	}
	if seed != nil && *seed != o.Run.Seed() {
		cmd.PrintErrf("toolfault: seed %d is not used: this run already has seed %d\n", *seed, o.Run.Seed())
	}
	cmd.PrintErrf("toolfault: %s, seed %d, run %s\n", describeScenarios(scenarios), o.Run.Seed(), o.Run.Dir())
	return o, nil
}

// join opens the ledger in dir, with these flags' settings.
func (s *shimFlags) join(cmd *cobra.Command, dir string, o ledger.Options, scenarios []faults.Scenario, served ...shim.Server) (shim.Options, error) {
	options, err := servers.Open(dir, o, scenarios, served...)
	if err != nil {
		return options, noVerdict(err)
	}
	options.MaxMessageSize, options.Stderr = int(s.maxMessageSize), cmd.ErrOrStderr()
	return options, nil
}

func (s *shimFlags) directory(cfg *config.Config) (string, error) {
	if s.runDir != "" {
		return s.runDir, nil
	}
	root, err := runs.Root(cfg.Dir)
	if err != nil {
		return "", err
	}
	if s.shareRun {
		return runs.SharedDir(root, proc.Ancestors()[0])
	}
	return runs.NewDir(root)
}

func describeScenarios(scenarios []faults.Scenario) string {
	switch len(scenarios) {
	case 0:
		return "no faults"
	case 1:
		return "1 scenario"
	}
	return fmt.Sprintf("%d scenarios", len(scenarios))
}

// byteSize is a flag such as 64MiB, 500kB or 1024.
type byteSize int

func (*byteSize) Type() string { return "SIZE" }

func (b *byteSize) String() string {
	if *b%(1<<20) == 0 {
		return fmt.Sprintf("%dMiB", *b>>20)
	}
	return strconv.Itoa(int(*b))
}

func (b *byteSize) Set(text string) error {
	units := map[string]float64{
		"": 1, "b": 1, "k": 1 << 10, "kib": 1 << 10, "kb": 1e3, "m": 1 << 20, "mib": 1 << 20, "mb": 1e6, "g": 1 << 30, "gib": 1 << 30, "gb": 1e9,
	}
	text = strings.ToLower(strings.TrimSpace(text))
	digits := strings.TrimRight(text, "kmgib")
	number, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	size := number * units[text[len(digits):]]
	if err != nil || !(size >= 1 && size <= 1<<30) {
		return errors.New("expected a size between 1 and 1GiB, such as 64MiB")
	}
	*b = byteSize(size)
	return nil
}
