package cli

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/store"
	"github.com/toolfault/toolfault/internal/ui/term"
)

// pruneReport is what prune --json prints.
type pruneReport struct {
	V      int  `json:"v"`
	DryRun bool `json:"dry_run"`
	store.Pruned
}

func newPruneCommand() *cobra.Command {
	var (
		pruning               store.Pruning
		olderThan, configPath string
		asJSON                bool
	)
	cmd := &cobra.Command{
		Use:   "prune [--older-than AGE] [--keep N]",
		Short: "Delete old runs and results",
		Long: `Delete old runs and results, beside the config and in your state directory. Given both --older-than
and --keep, it deletes only what both allow.

A run stays while it is being written, while its agent is running, and if the config replays it.
Move a recording that a reproducer needs out of these folders first.`,
		Example: `  toolfault prune --older-than 30d --dry-run
  toolfault prune --keep 20`,
		ValidArgsFunction: cobra.NoFileCompletions,
		Args:              cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			switch {
			case cmd.Flags().Changed("older-than"):
				age, err := parseAge(olderThan)
				if err != nil {
					return err
				}
				pruning.Before = time.Now().Add(-age)
			case !cmd.Flags().Changed("keep"):
				return errors.New("which runs? Give --older-than AGE, such as 30d, or --keep N; nothing was deleted")
			}
			if pruning.Keep < 0 {
				return errors.New("--keep must be above zero, or 0 to keep none")
			}
			cfg, err := config.Load(configPath)
			if err != nil {
				return err
			}
			pruning.Recordings = cfg.Recordings()
			pruned, failure := store.Prune(cfg.Dir, pruning)
			if report := (pruneReport{1, pruning.DryRun, pruned}); asJSON {
				err = writeJSON(cmd.OutOrStdout(), report)
			} else {
				err = report.print(cmd.OutOrStdout())
			}
			if failure != nil {
				return noVerdict(failure)
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&olderThan, "older-than", "", "delete what was last written to over `AGE` ago, such as 30d, 2w or 12h")
	flags.IntVar(&pruning.Keep, "keep", 0, "keep the `N` that were last written to")
	flags.BoolVar(&pruning.DryRun, "dry-run", false, "list what would go, and delete nothing")
	flags.BoolVar(&asJSON, "json", false, "print JSON")
	flags.StringVar(&configPath, "config", "", configUsage)
	return cmd
}

// parseAge takes days and weeks, beside the units of time.ParseDuration.
func parseAge(text string) (time.Duration, error) {
	age, err := time.ParseDuration(text)
	for suffix, unit := range map[string]time.Duration{"d": 24 * time.Hour, "w": 7 * 24 * time.Hour} {
		if number, found := strings.CutSuffix(text, suffix); found {
			if n, parseErr := strconv.ParseFloat(number, 64); parseErr == nil && n >= 0 && n*float64(unit) < math.MaxInt64 {
				age, err = time.Duration(n*float64(unit)), nil
			}
		}
	}
	if err != nil || age < 0 {
		return 0, fmt.Errorf("--older-than is %q; expected an age such as 30d, 2w or 12h", text)
	}
	return age, nil
}

func (r pruneReport) print(out io.Writer) error {
	verbs := "Deleted %s and freed %s"
	if r.DryRun {
		verbs = "Would delete %s and free %s"
	}
	var text strings.Builder
	if len(r.Deleted) == 0 {
		text.WriteString("Nothing was deleted")
	} else {
		fmt.Fprintf(&text, verbs, term.Count(len(r.Deleted), "run"), term.Size(r.Freed))
	}
	fmt.Fprintf(&text, "; %d kept.\n", r.Kept)
	if len(r.Deleted) > 0 {
		table := term.NewTable(&text, term.Column{Title: "LAST WRITTEN"}, term.Column{Title: "SIZE"}, term.Column{Title: "DIRECTORY"})
		for _, run := range r.Deleted {
			table.Add(run.Written.Local().Format("2006-01-02 15:04"), term.Size(run.Bytes), run.Dir)
		}
		if err := table.Flush(); err != nil {
			return err
		}
	}
	for _, spared := range r.Spared {
		fmt.Fprintf(&text, "Kept %s: %s.\n", term.Clean(spared.Dir), spared.Reason)
	}
	_, err := io.WriteString(out, text.String())
	return err
}
