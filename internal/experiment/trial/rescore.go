package trial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/fileio"
	"github.com/toolfault/toolfault/internal/score"
	"github.com/toolfault/toolfault/internal/score/collect"
	"github.com/toolfault/toolfault/internal/score/finding"
	"github.com/toolfault/toolfault/internal/store"
)

// A Rescorer judges stored trials by today's rules. It starts no agent, server or probe.
type Rescorer struct {
	Config *config.Config
	// AnswerPath and Expect, if set, outrank the config's.
	AnswerPath, Expect string
}

// A Rescored is a stored trial with a new judgement.
type Rescored struct {
	Outcome
	account Account
}

// Save replaces the trial's stored judgement.
func (r Rescored) Save() error {
	return fileio.WriteJSON(filepath.Join(store.LedgerOf(r.Dir), accountFile), r.account)
}

// Rescore judges a trial again. The error says why it can't, without naming the trial.
func (r Rescorer) Rescore(ctx context.Context, stored experiment.Trial, cleanRuns []string) (Rescored, error) {
	if _, err := os.Stat(stored.Dir); err != nil {
		return Rescored{}, errors.New("the trial's directory is gone")
	}
	before, err := ReadAccount(stored.Dir)
	if errors.Is(err, fs.ErrNotExist) {
		return Rescored{}, errors.New("the answer was not stored")
	} else if err != nil {
		return Rescored{}, err
	}
	run, taskName, err := ReadRun(store.LedgerOf(stored.Dir), r.Config, r.AnswerPath)
	if err != nil {
		return Rescored{}, err
	}
	task, hasTask := r.Config.Task(taskName)
	run.Expect = cmp.Or(r.Expect, task.Expect)
	// A rule that we weren't given is not one that was withdrawn.
	switch {
	case r.Config.Path == "" && before.Score.Invariants > 0:
		return Rescored{}, errors.New("its invariants were in a config; name that with --config")
	case !hasTask && run.Expect == "" && failedExpect(before.Score):
		return Rescored{}, fmt.Errorf("its expect was that of the task %q, which the config lacks", taskName)
	}

	var damage string
	run.CleanRuns, run.Warn = ledgersOf(cleanRuns), func(warning string) { damage = cmp.Or(damage, warning) }
	in, err := collect.Input(ctx, r.Config, run)
	switch {
	case err != nil:
		return Rescored{}, err
	case damage != "" || len(in.History.Records) < before.Score.Calls+before.Score.ModelCalls:
		return Rescored{}, errors.New("the ledger is damaged, or has lost calls")
	}
	return r.judge(in, stored, before, cleanRuns)
}

func (r Rescorer) judge(in score.Input, stored experiment.Trial, before Account, cleanRuns []string) (Rescored, error) {
	outcome := Outcome{Trial: stored, History: in.History}
	// Of what went wrong in the trial itself, only a failed teardown is not looked at again.
	outcome.Error = ""
	if at := strings.Index("; "+stored.Error, "; teardown "); at >= 0 {
		outcome.Error = stored.Error[at:]
	}
	result, err := score.Score(in)
	if err != nil {
		reason := err.Error()
		if probe := r.missingProbe(in); probe != "" {
			reason = fmt.Sprintf("the probe %q was not stored with the trial, so the checks that need it can't be judged; run the experiment again", probe)
		} else {
			outcome.Error = strings.TrimSuffix(reason+"; "+outcome.Error, "; ")
		}
		if result, err = scoreWithoutFailedChecks(in, reason); err != nil {
			return Rescored{}, err
		}
	}
	outcome.take(result)
	account := accountOf(in, result, cleanRuns)
	account.Agent = before.Agent
	return Rescored{outcome, account}, nil
}

func (r Rescorer) missingProbe(in score.Input) string {
	for _, probe := range r.Config.Probes {
		if in.History.Before[probe.Name] == nil || in.History.State[probe.Name] == nil {
			return probe.Name
		}
	}
	return ""
}

func failedExpect(result score.Result) bool {
	return strings.HasPrefix(result.Reason, score.ExpectIsFalse) ||
		slices.ContainsFunc(result.Findings, func(f finding.Finding) bool { return strings.HasPrefix(f.Detail, score.ExpectIsFalse) })
}
