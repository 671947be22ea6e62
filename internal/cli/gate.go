package cli

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/store"
	"github.com/toolfault/toolfault/internal/ui/report"
	"github.com/toolfault/toolfault/internal/ui/term"
)

func newGateCommand() *cobra.Command {
	var (
		flags  gateFlags
		config string
	)
	cmd := &cobra.Command{
		Use:   "gate [RUN...]",
		Short: "Give one verdict from stored results or shards",
		Long: `Give one verdict from stored results of run or explore, or from all the shards of one.

RUN is a result's directory, id or label, or a file with what --json printed; by default the latest.
Exits with 0 if the gate passes, 1 on a violation, and 3 if there is no verdict or a shard is missing.`,
		Example: `  toolfault gate
  toolfault gate shard-1 shard-2 shard-3 --junit results.xml`,
		ValidArgsFunction: completeResults,
		RunE: func(cmd *cobra.Command, args []string) error {
			maxRate, err := flags.rate()
			if err = cmp.Or(err, checkConfigExists(config)); err != nil {
				return err
			}
			result, err := loadResults(cmd, args, filepath.Dir(config))
			if err != nil {
				return err
			}
			result.MaxRate = cmp.Or(maxRate, result.MaxRate)
			result.Decide()
			return flags.finish(cmd, result)
		},
	}
	flags.bind(cmd)
	cmd.Flags().StringVar(&config, "config", "", "look for results beside `FILE` (default ./toolfault.yaml)")
	return cmd
}

// loadResults merges the named results, or else takes the latest.
func loadResults(cmd *cobra.Command, names []string, configDir string) (*experiment.Result, error) {
	if len(names) == 0 {
		names = []string{""}
	}
	var results []*experiment.Result
	for _, name := range names {
		path, err := store.ResolveResult(name, configDir)
		if err != nil {
			return nil, err
		}
		printIfLatest(cmd, name, path)
		result, err := experiment.Load(path)
		if err != nil {
			return nil, err
		}
		results = append(results, result)
	}
	merged, err := experiment.Merge(results)
	if errors.Is(err, experiment.ErrMissingShard) {
		return nil, noVerdict(err)
	}
	return merged, err
}

// gateFlags say what passes, and how the answer is given.
type gateFlags struct {
	maxRate, junit string
	asJSON         bool
}

func (g *gateFlags) bind(cmd *cobra.Command) {
	cmd.Flags().StringVar(&g.maxRate, "max-rate", "", "tolerate a violation `RATE` in each case, such as 0.05 or 5% (default: none)")
	cmd.Flags().StringVar(&g.junit, "junit", "", "also write JUnit XML to `FILE`")
	cmd.Flags().BoolVar(&g.asJSON, "json", false, "print the result as JSON")
}

// rate returns nil where no violation is tolerated. No interval lies at or
// below 0, so that is what a rate of 0 must mean.
func (g *gateFlags) rate() (*float64, error) {
	number, isPercent := strings.CutSuffix(strings.TrimSpace(cmp.Or(g.maxRate, "0")), "%")
	rate, err := strconv.ParseFloat(number, 64)
	if isPercent {
		rate /= 100
	}
	if err != nil || !(rate >= 0 && rate <= 1) {
		return nil, fmt.Errorf("--max-rate is %q; expected a share from 0 to 1, or a percentage such as 5%%", g.maxRate)
	}
	if rate == 0 {
		return nil, nil
	}
	return &rate, nil
}

// finish prints a decided result, and returns its exit code as an error.
func (g *gateFlags) finish(cmd *cobra.Command, result *experiment.Result) (err error) {
	if g.asJSON {
		err = writeJSON(cmd.OutOrStdout(), result)
	} else {
		err = report.WriteResult(cmd.OutOrStdout(), result)
	}
	if g.junit != "" {
		err = errors.Join(err, writeFormatted(g.junit, report.WriteJUnit, result))
	}
	if err != nil {
		return err
	}
	return gateExit(result, g.asJSON)
}

// gateExit returns the exit code of a decided result as an error.
func gateExit(result *experiment.Result, asJSON bool) error {
	switch {
	case result.Outcome == experiment.Failed:
		return exitError{code: exitFailed}
	case result.Outcome == experiment.Undecided && asJSON:
		return noVerdict(errors.New(term.Clean(result.Reason)))
	case result.Outcome == experiment.Undecided:
		return exitError{code: exitNoVerdict}
	}
	return nil
}
