package cli

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/config/agents"
	"github.com/toolfault/toolfault/internal/ui/term"
)

func newRegisterCommand() *cobra.Command {
	var (
		target     registerTarget
		flags      shimFlags
		guards     guardFlags
		configPath string
	)
	cmd := &cobra.Command{
		Use:   "register [FILE | --client NAME]",
		Short: "Put the shim in front of the servers in an agent's MCP config",
		Long: `Put the shim in front of the servers in an agent's MCP config. With neither FILE nor --client,
it takes the project's config, if there is exactly one.

Comments and layout stay, a backup is kept, and 'toolfault unregister' restores the file.`,
		Example: `  toolfault register --preset mcp-tool-failures
  toolfault register --client cursor --server travel --fault timeout_after_commit:book_flight --dry-run`,
		ValidArgsFunction: forFirst(1, completeFiles, cobra.NoFileCompletions),
		Args:              cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			cfg, err := config.Load(configPath)
			if err != nil {
				return err
			}
			passed, scenarios, err := flagsForWrap(cmd, &flags, cfg)
			if err != nil {
				return err
			}
			guarded, err := guards.parse()
			if err != nil {
				return err
			}
			for _, name := range guarded {
				passed = append(passed, "--guard", name)
			}
			program, err := agents.ShimProgram()
			if err != nil {
				return err
			}
			path, err := target.locate(args)
			if err != nil {
				return err
			}
			change, err := agents.Register(path, target.servers, agents.Shim{Program: program, Flags: passed, LoggedIn: isLoggedIn})
			if err != nil {
				return err
			}
			if err := target.apply(cmd, change, target.undoCommand(program, path)); err != nil {
				return err
			}
			if !slices.ContainsFunc(change.Outcomes, func(o agents.Outcome) bool { return o.Status != agents.Skipped }) {
				return fmt.Errorf("no server in %s could be registered", path)
			}
			if scenarios == 0 && len(guarded) == 0 {
				cmd.PrintErrln("toolfault: no faults are chosen, so calls are only recorded; try --preset mcp-tool-failures")
			} else if len(cfg.Scenarios) > 0 {
				cmd.PrintErrf("toolfault: the faults include %s from %s; for another config, give --config FILE\n",
					term.Count(len(cfg.Scenarios), "scenario"), term.Clean(cfg.Path))
			}
			return nil
		},
	}
	target.bind(cmd)
	guards.bind(cmd)
	set := cmd.Flags()
	set.StringVar(&configPath, "config", "", "toolfault's config `FILE` (default ./toolfault.yaml, if there)")
	// Only the flags that register passes on are taken from wrap's.
	var wrap cobra.Command
	flags.bind(&wrap)
	for _, name := range []string{"preset", "fault", "seed", "label", "run-dir"} {
		set.AddFlag(wrap.Flags().Lookup(name))
	}
	return cmd
}

// flagsForWrap checks the flags now, since an agent would hide wrap's complaint,
// and makes their paths absolute, since it launches wrap from anywhere.
func flagsForWrap(cmd *cobra.Command, flags *shimFlags, cfg *config.Config) (words []string, scenarios int, err error) {
	chosen, err := flags.scenarios(cfg)
	if err != nil {
		return nil, 0, err
	}
	add := func(flag string, values ...string) {
		for _, value := range values {
			if value != "" {
				words = append(words, flag, value)
			}
		}
	}
	add("--config", cfg.Path)
	add("--preset", flags.presets...)
	add("--fault", flags.faults...)
	if cmd.Flags().Changed("seed") {
		add("--seed", strconv.FormatInt(flags.seed, 10))
	}
	add("--label", flags.label)
	if flags.runDir != "" {
		dir, err := filepath.Abs(flags.runDir)
		if err != nil {
			return nil, 0, err
		}
		add("--run-dir", dir)
	}
	return words, len(chosen), nil
}
