package cli

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/toolfault/toolfault/internal/demo"
	"github.com/toolfault/toolfault/internal/ui/report"
)

func newDemoCommand() *cobra.Command {
	var (
		tour   demo.Tour
		asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "See it work on a scripted travel agent, offline and with no key",
		Long: `Break a travel agent's three tools in eight ways, before it is fixed, behind guards, and after it is fixed.

The agents are scripted, and the travel service is made up. The calls, the faults and the scoring are real.
The results are stored like those of 'toolfault run', each with its config.

Exits with 0 if it ran, whatever the agents did.`,
		Example:           "  toolfault demo\n  toolfault demo --seed 2 --run-dir demo --json",
		ValidArgsFunction: cobra.NoFileCompletions,
		Args:              onlySubcommands,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if tour.Jobs < 1 {
				return fmt.Errorf("--jobs is %d; it must be above zero", tour.Jobs)
			}
			if err := tour.CheckDir(); err != nil {
				return err
			}
			cmd.PrintErrf("%d trials, seed %d, on a made-up travel service.\n", tour.Trials(), tour.Seed)
			bar := report.NewProgress(cmd.ErrOrStderr())
			tour.Progress = bar.Show
			comparison, err := tour.Run(cmd.Context())
			bar.Clear()
			switch {
			case err != nil:
				return noVerdict(err)
			case asJSON:
				return writeJSON(cmd.OutOrStdout(), comparison)
			}
			return comparison.Write(cmd.OutOrStdout(), tour.Dir == "")
		},
	}
	flags := cmd.Flags()
	flags.Int64Var(&tour.Seed, "seed", 1, "seed `N`, which decides what the corruptions change")
	// Trials share nothing, and spend much of their time waiting.
	flags.IntVar(&tour.Jobs, "jobs", min(4*runtime.NumCPU(), 16), "trials at a time")
	flags.StringVar(&tour.Dir, "run-dir", "", "keep the results in `DIR`/before, guarded and after (default: your state directory)")
	flags.BoolVar(&asJSON, "json", false, "print the cells and the results as JSON")
	cmd.AddCommand(newDemoServerCommand(), newDemoAgentCommand())
	return cmd
}
