package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"iter"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/score/blame"
	"github.com/toolfault/toolfault/internal/score/collect"
	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/internal/store"
	"github.com/toolfault/toolfault/internal/ui/report"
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
config as it is now. If the run has calls to a model, what that was told of a
call is shown too, where the agent saw something else.`,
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
	add, finish := l.asLines()
	if !l.asJSON {
		add, finish = l.asTable(path)
	}
	for record, err := range records {
		if err == nil {
			l.overrides.Apply(&record)
			evidence.Reinterpret(&record)
			err = add(record)
		}
		if err != nil {
			if l.asJSON {
				_ = finish() // the records before it are still good
			}
			return calls, err
		}
		calls++
	}
	return calls, finish()
}

func (l *logCommand) asTable(path string) (add func(ledger.Record) error, finish func() error) {
	out, traffic := l.OutOrStdout(), blame.NewJoin()
	table := report.NewLogTable(out, path, l.follow)
	add = func(r ledger.Record) error {
		if relays := traffic.Add(r); l.follow {
			return cmp.Or(report.WriteRelays(out, relays), table.Add(r))
		}
		return table.Add(r)
	}
	return add, func() error {
		if err := table.Finish(); err != nil || l.follow {
			return err
		}
		return report.WriteRelays(out, traffic.Relays)
	}
}

// asLines holds the records back from the first call to a model on, since a later one shows what
// the model was told of each. It can't while it follows a run.
func (l *logCommand) asLines() (add func(ledger.Record) error, finish func() error) {
	encoder, traffic := newEncoder(l.OutOrStdout()), blame.NewJoin()
	var held []ledger.Record
	add = func(r ledger.Record) error {
		if l.follow || held == nil && r.Target != call.LLMChat {
			return encoder.Encode(r)
		}
		held = append(held, r)
		traffic.Add(r)
		return nil
	}
	return add, func() error {
		told := map[int][]byte{}
		for _, relay := range traffic.Relays {
			told[relay.Call], _ = json.Marshal(relay) // it has only texts and numbers
		}
		for _, r := range held {
			line, err := r.MarshalJSON()
			if err == nil && told[r.Seq] != nil {
				line = rawjson.WithField(line, "model_told", told[r.Seq])
			}
			if err = cmp.Or(err, encoder.Encode(json.RawMessage(line))); err != nil {
				return err
			}
		}
		return nil
	}
}
