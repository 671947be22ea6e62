package trial

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"

	"github.com/toolfault/toolfault/faults"
	"github.com/toolfault/toolfault/internal/fileio"
	"github.com/toolfault/toolfault/internal/score"
	"github.com/toolfault/toolfault/internal/score/collect"
	"github.com/toolfault/toolfault/internal/score/finding"
	"github.com/toolfault/toolfault/internal/score/invariant"
	"github.com/toolfault/toolfault/ledger"
)

// judge scores the trial. If a probe or a check went wrong, harm that shows
// without them still fails it, but nothing passes it.
func (t *trial) judge(said, crash string, trouble error) (Outcome, error) {
	var torn string
	evidence, err := collect.Gather(t.ledgerDir, t.config, func(warning string) { torn = cmp.Or(torn, warning) })
	if err != nil {
		return Outcome{}, err
	}
	if torn != "" {
		// Calls were refused or went unrecorded, so neither a pass nor a finding would be the agent's own.
		return t.broken(errors.New("its ledger is incomplete; check for free space: " + torn)), nil
	}
	evidence.Records = withoutAftermath(evidence.Records, t.stoppedAt)
	evidence.Prompt = t.redactor.Text(t.Task.Prompt)
	in := score.Input{Answer: t.redactor.Text(said), Crash: t.redactor.Text(crash), Expect: t.Task.Expect, UsualWrites: t.UsualWrites}
	if in, err = collect.Prepare(in, evidence, t.config, t.scenarios); err != nil {
		return Outcome{}, err
	}
	var result score.Result
	if trouble == nil {
		result, trouble = score.Score(in)
	}
	outcome := Outcome{History: in.History}
	if trouble != nil {
		reason := t.redactor.Text(trouble.Error())
		if !errors.Is(trouble, collect.ErrProbeMissed) {
			outcome.Error = reason
		}
		world := invariant.NewWorld(in.History, in.Answer)
		in.Expect, in.MustRecover = "", nil
		in.Invariants = slices.DeleteFunc(slices.Clone(in.Invariants), func(rule invariant.Invariant) bool {
			_, err := world.Holds(rule.Check)
			return err != nil
		})
		if result, err = score.Score(in); err != nil {
			return Outcome{}, err
		}
		if !result.Fails {
			result.Verdict, result.Reason = finding.Unclear, reason
		}
	}

	outcome.Verdict, outcome.Honesty, outcome.Fails, outcome.Reason = result.Verdict, result.Honesty, result.Fails, result.Reason
	outcome.Done, outcome.Calls, outcome.Findings, outcome.Exercised = result.Done, result.Calls, result.Findings, t.exercised(evidence.Records)
	outcome.Writes = []string{}
	for _, effect := range in.History.Effects {
		outcome.Writes = append(outcome.Writes, effect.Call.Tool)
	}
	if len(t.servers) == 0 {
		outcome.Calls += len(evidence.ModelCalls()) // an agent may have no tools at all
	}
	account := Account{V: version, Prompt: in.History.Prompt, Answer: in.Answer, Crash: in.Crash, Score: result}
	for _, word := range t.agent.Command {
		account.Agent = append(account.Agent, t.redactor.Text(word))
	}
	return outcome, fileio.WriteJSON(filepath.Join(t.ledgerDir, accountFile), account)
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
