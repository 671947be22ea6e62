package cli

import (
	"errors"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/ui/report"
	"github.com/toolfault/toolfault/internal/ui/term"
)

// bindTryGuards adds --try-guards, which leaves the verdict as it is.
func (e *experimentCommand) bindTryGuards() {
	wanted := e.Flags().Bool("try-guards", false, "run the failing cases again under guards, and say which to turn on")
	run := e.RunE
	e.RunE = func(cmd *cobra.Command, args []string) error {
		if *wanted && (e.dryRun || e.shardText != "") {
			return errors.New("--try-guards needs the whole result, so it can't go with --dry-run or --shard")
		} else if *wanted {
			e.review = e.tryGuards
		}
		return run(cmd, args)
	}
}

func (e *experimentCommand) tryGuards(result *experiment.Result) error {
	plan, err := experiment.LoadPlan(filepath.Join(result.Dir, experiment.PlanFile))
	if err != nil {
		return err
	}
	bar := report.NewProgress(e.ErrOrStderr())
	defer bar.Clear()
	e.runner.Progress = bar.Show
	result.Guards = e.runner.TryGuards(e.Context(), result, plan.Trials, func(guards []string, cases int) {
		bar.Clear()
		e.PrintErrf("%s under %s.\n", term.Count(cases, "case"), strings.Join(guards, ", "))
	})
	if set := result.Guards.Recommended; len(set) > 0 {
		result.Guards.Config = e.config.GuardLines(set)
	}
	return result.Save()
}
