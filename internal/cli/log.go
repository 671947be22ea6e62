package cli

import (
	"context"
	"encoding/json"
	"errors"
	"iter"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/toolfault/toolfault/internal/store"
	"github.com/toolfault/toolfault/internal/ui/term"
	"github.com/toolfault/toolfault/ledger"
)

// runPollInterval is how often --follow looks for a newer run.
const runPollInterval = 300 * time.Millisecond

type logCommand struct {
	*cobra.Command
	asJSON, follow bool
	runDir, config string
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
how it ended).`,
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
	flags.StringVar(&l.config, "config", "", "look for runs beside `FILE` (default ./toolfault.yaml)")
	return l.Command
}

func (l *logCommand) run(args []string) error {
	if len(args) > 0 && l.runDir != "" {
		return errors.New("give either RUN or --run-dir, not both")
	}
	if err := checkBeside(l.config); err != nil {
		return err
	}
	name := l.runDir
	if len(args) > 0 {
		name = args[0]
	}
	if l.follow && len(args) == 0 {
		return l.followLatest()
	}
	path, err := l.resolve(name)
	if err != nil {
		return err
	}
	if l.asJSON { // the table has a title that names the run
		sayIfLatest(l.Command, name, path)
	}
	if l.follow {
		_, err = l.print(path, ledger.Follow(l.Context(), path, l.warn))
	} else {
		_, err = l.print(path, ledger.Read(path, l.warn))
	}
	return err
}

func (l *logCommand) resolve(name string) (string, error) {
	return store.Resolve(name, filepath.Dir(l.config))
}

// followLatest follows the run in --run-dir once it exists, or else each run in
// turn as it becomes the latest.
func (l *logCommand) followLatest() error {
	printed := map[string]bool{}
	path, err := l.findRun()
	if errors.Is(err, store.ErrNone) {
		l.PrintErrln("Waiting for a run to start.")
		path, err = l.awaitRun(l.Context(), "", printed), nil
	}
	for err == nil && path != "" {
		ctx, cancel := context.WithCancel(l.Context())
		next := make(chan string, 1)
		go func(current string) {
			defer cancel()
			next <- l.awaitRun(ctx, current, printed)
		}(path)
		var calls int
		calls, err = l.print(path, ledger.Follow(ctx, path, l.warn))
		cancel()
		following := <-next
		printed[path], path = calls > 0, following
	}
	return err
}

func (l *logCommand) findRun() (string, error) {
	if l.runDir == "" {
		return l.resolve("")
	}
	if _, err := ledger.Stat(l.runDir); errors.Is(err, os.ErrNotExist) {
		return "", store.ErrNone
	}
	return l.runDir, nil
}

// awaitRun returns the next run to follow, or "" if ctx ends first.
func (l *logCommand) awaitRun(ctx context.Context, current string, printed map[string]bool) string {
	for {
		select {
		case <-ctx.Done():
			return ""
		case <-time.After(runPollInterval):
		}
		if path, err := l.findRun(); err == nil && path != current && !printed[path] {
			return path
		}
	}
}

func (l *logCommand) warn(warning string) {
	printWarning(l.Command, warning)
}

func (l *logCommand) print(path string, records iter.Seq2[ledger.Record, error]) (calls int, err error) {
	encoder := json.NewEncoder(term.JSON{Out: l.OutOrStdout()})
	encoder.SetEscapeHTML(false)
	add, finish := func(r ledger.Record) error { return encoder.Encode(r) }, func() error { return nil }
	if !l.asJSON {
		table := newLogTable(l.OutOrStdout(), path, l.follow)
		add, finish = table.add, table.finish
	}
	for record, err := range records {
		if err == nil {
			err = add(record)
		}
		if err != nil {
			return calls, err
		}
		calls++
	}
	return calls, finish()
}
