package cli

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/store"
	"github.com/toolfault/toolfault/internal/ui/report"
	"github.com/toolfault/toolfault/ledger"
)

type historyCommand struct {
	config string
	limit  int
	asJSON bool
}

func newHistoryCommand() *cobra.Command {
	h := &historyCommand{}
	cmd := &cobra.Command{
		Use:   "history",
		Short: "List, show and compare stored results and runs",
		Long:  "List the stored results of run and explore, and the runs of wrap and serve, newest first.",
		Example: `  toolfault history -n 5
  toolfault history show k7qd
  toolfault history compare before after`,
		ValidArgsFunction: cobra.NoFileCompletions,
		Args:              onlySubcommands,
		PersistentPreRunE: func(cmd *cobra.Command, args []string) error {
			return cmp.Or(checkConfigExists(h.config), prepareFiles(cmd, args)) // this hook hides the root's
		},
		RunE: h.list,
	}
	cmd.Flags().IntVarP(&h.limit, "limit", "n", 20, "list the newest `N`; 0 lists all")
	cmd.PersistentFlags().BoolVar(&h.asJSON, "json", false, "print JSON")
	cmd.PersistentFlags().StringVar(&h.config, "config", "", "look for results and runs beside `FILE` (default ./toolfault.yaml)")
	cmd.AddCommand(&cobra.Command{
		Use:   "show RUN",
		Short: "Print a stored result as gate does, or a run as log does",
		Long: `Print a stored result as gate does, or a run as log does. Exits with 0 whatever the verdict was.

RUN is a directory, a file, an id (or the start or the last part of one), or a label.`,
		Example: `  toolfault history show k7qd
  toolfault history show before --json`,
		ValidArgsFunction: forFirst(1, completeRuns, cobra.NoFileCompletions),
		Args:              cobra.ExactArgs(1),
		RunE:              h.show,
	}, &cobra.Command{
		Use:   "compare BEFORE AFTER",
		Short: "Say by case what was fixed and what regressed, and whether it is more than noise",
		Long: `Say by case what was fixed and what regressed between two results, and whether it is more than noise.
A case regresses if it has more violations, gets the task done less often, or loses a write that used to take effect.

Each is a directory, a file with what --json printed, an id (or the start or the last part of one), or a label.
Exits with 1 if anything regressed, and otherwise with 0.`,
		Example: `  toolfault history compare before after
  toolfault history compare main.json branch.json --json`,
		ValidArgsFunction: forFirst(2, completeResults, cobra.NoFileCompletions),
		Args:              cobra.ExactArgs(2),
		RunE:              h.compare,
	})
	return cmd
}

func (h *historyCommand) list(cmd *cobra.Command, _ []string) error {
	if h.limit < 0 {
		return errors.New("--limit must be above zero, or 0 for all")
	}
	dirs, entries := store.NewestFirst(filepath.Dir(h.config)), []store.Entry{}
	for _, dir := range dirs {
		if h.limit > 0 && len(entries) == h.limit {
			break
		}
		entries = append(entries, store.Describe(dir).WithCallCounts())
	}
	switch {
	case h.asJSON:
		return writeJSON(cmd.OutOrStdout(), entries)
	case len(entries) == 0:
		_, err := fmt.Fprintln(cmd.OutOrStdout(), "Nothing is stored yet. Results come from 'toolfault run' and 'explore', and runs from 'wrap' and 'serve'.")
		return err
	case len(entries) < len(dirs):
		defer cmd.PrintErrf("… and %d older; --limit 0 lists all\n", len(dirs)-len(entries))
	}
	return report.WriteHistory(cmd.OutOrStdout(), entries, time.Local)
}

func (h *historyCommand) show(cmd *cobra.Command, args []string) error {
	path, err := locateStored(args[0], filepath.Dir(h.config), store.Locate)
	if err != nil {
		return err
	}
	if store.HoldsCalls(path) {
		l, path := &logCommand{Command: cmd, asJSON: h.asJSON}, store.LedgerOf(path)
		_, err := l.print(path, ledger.Read(path, l.warn))
		return err
	}
	result, err := loadDecided(path)
	if err != nil {
		return err
	}
	if h.asJSON {
		return writeJSON(cmd.OutOrStdout(), result)
	}
	return report.WriteResult(cmd.OutOrStdout(), result)
}

func (h *historyCommand) compare(cmd *cobra.Command, args []string) (err error) {
	var results [2]*experiment.Result
	for i, name := range args {
		path, err := locateStored(name, filepath.Dir(h.config), store.ResolveResult)
		if err != nil {
			return err
		}
		if store.HoldsCalls(path) {
			return fmt.Errorf("%s is a single run, which has no cases; compare takes results of 'toolfault run' or 'toolfault explore'", name)
		}
		if results[i], err = loadDecided(path); err != nil {
			return err
		}
		if results[i].Interrupted {
			printWarning(cmd, name+" was interrupted before all its trials had run")
		}
	}
	comparison := experiment.Compare(results[0], results[1])
	if h.asJSON {
		err = writeJSON(cmd.OutOrStdout(), comparison)
	} else {
		err = report.WriteComparison(cmd.OutOrStdout(), comparison)
	}
	if err == nil && comparison.Regressed {
		return exitError{code: exitFailed}
	}
	return err
}

// loadDecided recomputes a result's figures, as gate does, but also accepts a single shard.
func loadDecided(path string) (*experiment.Result, error) {
	result, err := experiment.Load(path)
	if err == nil {
		result.Decide()
	}
	return result, err
}

// locateStored has no default, since history's commands are for choosing among entries.
func locateStored(name, configDir string, locate func(name, configDir string) (string, error)) (string, error) {
	if name == "" {
		return "", errors.New("the name is empty; give an id or a label from 'toolfault history'")
	}
	return locate(name, configDir)
}
