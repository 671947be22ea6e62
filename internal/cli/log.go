package cli

import (
	"context"
	"encoding/json"
	"errors"
	"iter"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/score/collect"
	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/internal/store"
	"github.com/toolfault/toolfault/internal/ui/report"
	"github.com/toolfault/toolfault/internal/ui/term"
	"github.com/toolfault/toolfault/ledger"
)

type logCommand struct {
	*cobra.Command
	asJSON, follow bool
	runDir, config string
	overrides      evidence.Overrides
}

func newLogCommand() *cobra.Command {
	l := &logCommand{}
	l.Command = &cobra.Command{
		Use:   "log [RUN]",
		Short: "Show whether each call really ran, what the server answered and what the agent saw",
		Long: `Show whether each call really ran, what the server answered and what the agent saw.

RUN is a run's directory, its id (or the start or the last part of one), its label,
or a file of call records. By default it is the latest run that has calls.

EFFECT is committed (a server answered with success), failed (it refused),
not_run (the call never reached one) or unknown (it was sent, and nothing says
how it ended). It and ACCESS are judged for each call as score does, by the
config as it is now.`,
		Example: `  toolfault log
  toolfault log --follow
  toolfault log --json > calls.jsonl`,
		ValidArgsFunction: forFirst(1, completePlainRuns, cobra.NoFileCompletions),
		Args:              cobra.MaximumNArgs(1),
		RunE:              func(_ *cobra.Command, args []string) error { return l.run(args) },
	}
	flags := l.Flags()
	flags.BoolVar(&l.asJSON, "json", false, "print one call record a line")
	flags.BoolVarP(&l.follow, "follow", "f", false, "print calls as they settle; with no RUN, move on to each newer run")
	flags.StringVar(&l.runDir, "run-dir", "", "read the run in `DIR`")
	flags.StringVar(&l.config, "config", "", "take tools' settings from `FILE`, and look for runs beside it (default ./toolfault.yaml)")
	return l.Command
}

func (l *logCommand) run(args []string) error {
	if len(args) > 0 && l.runDir != "" {
		return errors.New("give either RUN or --run-dir, not both")
	}
	if err := checkConfigExists(l.config); err != nil {
		return err
	}
	if cfg, err := config.Load(l.config); err == nil { // a mistake in it must not hide the run
		l.overrides = collect.Overrides(cfg)
	}
	name := l.runDir
	if len(args) > 0 {
		name = args[0]
	}
	if l.follow && len(args) == 0 {
		return l.followLatest()
	}
	path, err := store.Resolve(name, filepath.Dir(l.config))
	if err != nil {
		return err
	}
	if l.asJSON { // the table has a title that names the run
		printIfLatest(l.Command, name, path)
	}
	if l.follow {
		_, err = l.print(path, ledger.Follow(l.Context(), path, l.warn))
	} else {
		_, err = l.print(path, ledger.Read(path, l.warn))
	}
	return err
}

func (l *logCommand) followLatest() error {
	return store.Follower{
		ConfigDir: filepath.Dir(l.config),
		RunDir:    l.runDir,
		Waiting:   func() { l.PrintErrln("Waiting for a run to start.") },
		Visit: func(ctx context.Context, path string) (int, error) {
			return l.print(path, ledger.Follow(ctx, path, l.warn))
		},
	}.Follow(l.Context())
}

func (l *logCommand) warn(warning string) {
	printWarning(l.Command, warning)
}

func (l *logCommand) print(path string, records iter.Seq2[ledger.Record, error]) (calls int, err error) {
	encoder := json.NewEncoder(term.JSON{Out: l.OutOrStdout()})
	encoder.SetEscapeHTML(false)
	add, finish := func(r ledger.Record) error { return encoder.Encode(r) }, func() error { return nil }
	if !l.asJSON {
		table := report.NewLogTable(l.OutOrStdout(), path, l.follow)
		add, finish = table.Add, table.Finish
	}
	for record, err := range records {
		if err == nil {
			l.overrides.Apply(&record)
			evidence.Reinterpret(&record)
			err = add(record)
		}
		if err != nil {
			return calls, err
		}
		calls++
	}
	return calls, finish()
}
