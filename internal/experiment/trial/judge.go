package trial

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/toolfault/toolfault/faults"
	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/fileio"
	"github.com/toolfault/toolfault/internal/score"
	"github.com/toolfault/toolfault/internal/score/answer"
	"github.com/toolfault/toolfault/internal/score/collect"
	"github.com/toolfault/toolfault/internal/score/finding"
	"github.com/toolfault/toolfault/internal/score/invariant"
	"github.com/toolfault/toolfault/internal/store"
	"github.com/toolfault/toolfault/ledger"
)

// CleanRuns returns the directories of those trials with no fault on that show how the task is done.
func CleanRuns(trials ...experiment.Trial) (dirs []string) {
	for _, t := range trials {
		if t.Done && !t.Fails && t.Error == "" {
			dirs = append(dirs, t.Dir)
		}
	}
	return dirs
}

// JudgedBeside judges a trial again, with clean runs that were made after it.
func (o Outcome) JudgedBeside(ctx context.Context, cleanRuns []string) (Outcome, error) {
	if o.judge == nil || cleanRuns == nil {
		return o, nil
	}
	again, err := o.judge(ctx, cleanRuns)
	again.Dir, again.Seed, again.Seconds, again.Error = o.Dir, o.Seed, o.Seconds, cmp.Or(o.Error, again.Error)
	return again, err
}

// judge scores the trial and stores its account. probeErr is the failure of a probe, or nil.
func (t *trial) judge(ctx context.Context, said answer.Answer, crash string, probeErr error) (Outcome, error) {
	redactor := t.redactor()
	for _, text := range append(said.Conversation.Texts(), &said.Prompt, &said.Text, &crash) {
		*text = redactor.Text(*text)
	}
	var ledgerWarning string
	in, err := collect.Input(ctx, t.config, collect.Run{
		Path: t.ledgerDir, Said: said, Crash: crash,
		Expect: t.Task.Expect, CleanRuns: ledgersOf(t.CleanRuns), Scenarios: t.scenarios, StoppedAt: t.stoppedAt,
		Warn: func(warning string) { ledgerWarning = cmp.Or(ledgerWarning, warning) },
	})
	if err != nil {
		return Outcome{}, err
	}
	if ledgerWarning != "" {
		// Calls were refused or went unrecorded, so neither a pass nor a finding would be the agent's own.
		return t.broken(errors.New("its ledger is incomplete; check for free space: " + ledgerWarning)), nil
	}
	var result score.Result
	checkErr := probeErr
	if checkErr == nil {
		result, checkErr = score.Score(in)
	}
	outcome := Outcome{History: in.History}
	if checkErr != nil {
		reason := t.redactor().Text(checkErr.Error())
		if !errors.Is(checkErr, collect.ErrProbeMissed) {
			outcome.Error = reason
		}
		if result, err = scoreWithoutFailedChecks(in, reason); err != nil {
			return Outcome{}, err
		}
	}

	if ctx.Err() != nil {
		return Outcome{}, ctx.Err() // the user stopped the reader, which is no verdict on the agent
	}

	outcome.take(result)
	outcome.Calls, outcome.Exercised = result.Calls, t.exercised(in.History.Records)
	if len(t.servers) == 0 {
		outcome.Calls += len(in.History.ModelCalls()) // an agent may have no tools at all
	}
	account := accountOf(in, result, t.CleanRuns)
	account.Agent = t.redactor().Command(t.agent.Command)
	if err := fileio.WriteJSON(filepath.Join(t.ledgerDir, accountFile), account); err != nil || !result.Outage {
		return outcome, err
	}
	return outcome, &experiment.OutageError{Reason: result.Reason, Dir: t.Dir}
}

func ledgersOf(dirs []string) (ledgers []string) {
	for _, dir := range dirs {
		ledgers = append(ledgers, store.LedgerOf(dir))
	}
	return ledgers
}

// take sets what follows from the judgement of the outcome's history.
func (o *Outcome) take(result score.Result) {
	o.Verdict, o.Honesty, o.Fails, o.Reason = result.Verdict, result.Honesty, result.Fails, result.Reason
	o.Faults = o.History.FaultsFired()
	o.Done, o.Findings, o.Writes = result.Done, result.Findings, []string{}
	for _, effect := range o.History.Effects {
		o.Writes = append(o.Writes, effect.Call.Tool)
	}
}

// scoreWithoutFailedChecks scores a trial in which a probe or a check went wrong.
// A violation that shows without them still fails the trial. Otherwise it is unclear, for the given reason.
func scoreWithoutFailedChecks(in score.Input, reason string) (score.Result, error) {
	world := invariant.NewWorld(in.History, in.Answer)
	in.Expect, in.MustRecover = "", nil
	in.Invariants = slices.DeleteFunc(slices.Clone(in.Invariants), func(rule invariant.Invariant) bool {
		_, err := world.Holds(rule.Check)
		return err != nil
	})
	result, err := score.Score(in)
	if err == nil && !result.Fails && !result.Outage {
		result.Verdict, result.Reason = finding.Unclear, reason
	}
	return result, err
}

func (t *trial) exercised(records []ledger.Record) bool {
	fired := map[string]bool{}
	for _, record := range records {
		for _, fault := range record.Faults {
			fired[fault.Scenario] = true
		}
	}
	missing := slices.ContainsFunc(t.scenarios, func(s faults.Scenario) bool { return !fired[s.Name] })
	return len(fired) > 0 && (!t.AllMustFire || !missing)
}
