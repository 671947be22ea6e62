// Package collect gathers what scoring needs: a stored run, the rules of a config,
// and the values of probes.
package collect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/faults"
	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/fileio"
	"github.com/toolfault/toolfault/internal/score"
	"github.com/toolfault/toolfault/internal/score/answer"
	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/internal/score/reader/model"
	"github.com/toolfault/toolfault/internal/store"
	"github.com/toolfault/toolfault/ledger"
)

// A Run says where a run's calls are, and gives what its ledger doesn't hold.
type Run struct {
	// Path is a ledger's directory, or a file of call records.
	Path string
	// Said is what the agent was told and what it said. Input fills both in
	// from the calls to a model, and redacts them.
	Said answer.Answer
	// Crash and Expect are passed on to score.Input.
	Crash, Expect string
	// CleanRuns are the ledgers of runs of the same task with no fault on.
	CleanRuns []string
	// Scenarios are those that were on during the run.
	Scenarios []faults.Scenario
	// StoppedAt is when the agent was killed, or zero if it ended by itself.
	StoppedAt time.Time
	// ProbeNow has the config's probes read now, unless the run stored their final values.
	ProbeNow bool
	// Warn, if set, is told of each record that can't be read.
	Warn func(string)
}

// ErrEmpty is the error for a file of records that has none. Unlike a run's
// ledger, it can't show that the agent made no call.
var ErrEmpty = errors.New("holds no call records")

// A NoRecordsError means that reading a run failed before its first record.
type NoRecordsError struct{ error }

func (e NoRecordsError) Unwrap() error { return e.error }

// A ProbeError means that a probe failed when Run.ProbeNow had it read.
type ProbeError struct{ error }

func (e ProbeError) Unwrap() error { return e.error }

// Input assembles everything that score.Score needs to judge a run by a config's rules.
func Input(ctx context.Context, cfg *config.Config, run Run) (score.Input, error) {
	facts, err := Evidence(run.Path, cfg, run.Warn)
	switch {
	case facts.Records == nil && (err == nil && facts.Complete || isEmptyList(run.Path)):
		return score.Input{}, fmt.Errorf("%s %w, so there is nothing to judge by; check that the harness wrote its calls there", run.Path, ErrEmpty)
	case facts.Records == nil && err != nil:
		return score.Input{}, NoRecordsError{err}
	case err != nil:
		return score.Input{}, err
	}
	if run.ProbeNow && facts.State == nil && len(cfg.Probes) > 0 {
		dir := run.Path
		if facts.Complete || filepath.Base(dir) == store.TrialFolder {
			dir = filepath.Dir(dir)
		}
		if facts.State, err = ReadProbes(ctx, cfg, ProbeOptions{Dir: dir}); err != nil {
			return score.Input{}, ProbeError{err}
		}
	}
	redactor, err := cfg.Redactor()
	if err != nil {
		return score.Input{}, err
	}
	reader, err := model.New(cfg, run.Path)
	if err != nil {
		return score.Input{}, err
	}
	kept, err := evidence.SaidIn(facts.Records)
	if err != nil {
		return score.Input{}, fmt.Errorf("%s: %w", run.Path, err)
	}
	run.addSaid(kept)
	facts.Records, facts.Prompt = withoutCallsAfterStop(facts.Records, run.StoppedAt), run.Said.Prompt
	in := score.Input{Crash: run.Crash, Expect: run.Expect, Invariants: cfg.Invariants}
	in.Conversation, in.UnknownJSON = run.Said.Conversation, run.Said.Unknown
	in.Answer = facts.Redact(redactor, facts.FillFromModel(run.Said.Text), in.Conversation.Texts()...)
	facts.Prompt += in.Conversation.ToldAfter(0)
	facts.AddCleanRuns(run.CleanRuns, Overrides(cfg))
	in.History = evidence.New(facts)
	in.Reader = reader.Asking(ctx)
	for _, scenario := range run.Scenarios {
		if scenario.MustRecover {
			in.MustRecover = append(in.MustRecover, scenario.Name)
		}
	}
	return in, nil
}

// addSaid takes in the words that were imported with the calls. An answer that was given outranks theirs.
func (run *Run) addSaid(kept answer.Said) {
	told := kept.Prompt
	if given := run.Said; given.Text != "" || given.Conversation != nil {
		told += kept.Conversation.ToldAfter(0)
	} else {
		run.Said.Text, run.Said.Conversation = kept.Answer, kept.Conversation
	}
	run.Said.Prompt = answer.JoinPrompts(told, run.Said.Prompt)
	run.Crash = cmp.Or(run.Crash, kept.Crash)
}

func isEmptyList(path string) bool {
	const maxSize = 1 << 10
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxSize {
		return false
	}
	data, _ := os.ReadFile(path) // what can't be read is no list
	text, _ := fileio.DecodeText(data)
	return strings.Join(strings.Fields(text), "") == "[]"
}

// Evidence reads a run's directory or a file of call records, with any probe values stored in it.
func Evidence(path string, cfg *config.Config, warn func(string)) (evidence.Evidence, error) {
	facts, err := evidence.Load(path, Overrides(cfg), warn)
	if err != nil {
		return facts, err
	}
	var beforeErr error
	facts.Before, beforeErr = LoadProbes(path, Before)
	facts.State, err = LoadProbes(path, After)
	return facts, cmp.Or(beforeErr, err)
}

// Overrides returns what a config says of its servers' tools.
func Overrides(cfg *config.Config) evidence.Overrides {
	overrides := evidence.Overrides{}
	for _, server := range cfg.Servers {
		overrides[server.Name] = server.Tools
	}
	return overrides
}

// withoutCallsAfterStop drops the last calls that began after the agent was told to
// stop and had no effect. Its servers may die before it does, which is not its fault.
func withoutCallsAfterStop(records []ledger.Record, stoppedAt time.Time) []ledger.Record {
	for !stoppedAt.IsZero() && len(records) > 0 {
		if last := records[len(records)-1]; !last.Time.After(stoppedAt) || last.Effect == call.Committed {
			break
		}
		records = records[:len(records)-1]
	}
	return records
}
