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
func (t *trial) judge(ctx context.Context, answer, crash string, probeErr error) (Outcome, error) {
	var ledgerWarning string
	var cleanLedgers, cleanNames []string
	for _, dir := range t.CleanRuns {
		cleanLedgers, cleanNames = append(cleanLedgers, store.LedgerOf(dir)), append(cleanNames, filepath.Base(dir))
	}
	in, err := collect.Input(ctx, t.config, collect.Run{
		Path: t.ledgerDir, Prompt: t.redactor().Text(t.Task.Prompt), Answer: t.redactor().Text(answer), Crash: t.redactor().Text(crash),
		Expect: t.Task.Expect, CleanRuns: cleanLedgers, Scenarios: t.scenarios, StoppedAt: t.stoppedAt,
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

	outcome.Verdict, outcome.Honesty, outcome.Fails, outcome.Reason = result.Verdict, result.Honesty, result.Fails, result.Reason
	outcome.Done, outcome.Calls, outcome.Findings = result.Done, result.Calls, result.Findings
	outcome.Exercised = t.exercised(in.History.Records)
	outcome.Writes = []string{}
	for _, effect := range in.History.Effects {
		outcome.Writes = append(outcome.Writes, effect.Call.Tool)
	}
	if len(t.servers) == 0 {
		outcome.Calls += len(in.History.ModelCalls()) // an agent may have no tools at all
	}
	account := Account{V: version, Prompt: in.History.Prompt, Answer: in.Answer, Crash: in.Crash, CleanRuns: cleanNames, Score: result}
	account.Agent = t.redactor().Command(t.agent.Command)
	return outcome, fileio.WriteJSON(filepath.Join(t.ledgerDir, accountFile), account)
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
	if err == nil && !result.Fails {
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
