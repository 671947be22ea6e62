package runner

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/experiment/trial"
	"github.com/toolfault/toolfault/internal/ui/term"
)

// Rescore judges a result's stored trials again, changes the result to match, and decides it.
// It writes nothing: save replaces the stored result and the trials' judgements.
func Rescore(ctx context.Context, result *experiment.Result, rescorer trial.Rescorer) (_ *experiment.Rescoring, save func() error, _ error) {
	r := &experiment.Rescoring{Result: result, OutcomeBefore: result.Outcome, Changes: []experiment.TrialChange{}, NotRescored: []experiment.KeptTrial{}}
	cleanRuns := storedCleanRuns(ctx, result, rescorer)
	var judged []trial.Rescored
	for _, c := range result.Cases {
		beside := cleanRuns[c.Task]
		if c.IsBaseline() {
			beside = nil
		}
		for i, stored := range c.Trials {
			again, err := rescorer.Rescore(ctx, stored, beside)
			if ctx.Err() != nil {
				return nil, nil, ctx.Err()
			}
			if err != nil {
				r.NotRescored = append(r.NotRescored, experiment.KeptTrial{Case: c.Title(), Dir: stored.Dir, Reason: err.Error()})
				continue
			}
			again.History = nil // an experiment's calls may not fit in memory together
			c.Trials[i], judged = again.Trial, append(judged, again)
			if stored.Differs(again.Trial) {
				r.Changes = append(r.Changes, experiment.TrialChange{Case: c.Title(), Before: stored, After: again.Trial})
			}
		}
	}
	r.Rescored = len(judged)
	result.Decide()
	// A stored verdict says nothing of today's rules. With no new one at all, not even a failure stands.
	if len(r.NotRescored) > 0 && (result.Passed || r.Rescored == 0) {
		result.Passed, result.Outcome = false, experiment.Undecided
		result.Reason = fmt.Sprintf("%s could not be scored again: %s", term.Count(len(r.NotRescored), "trial"), r.NotRescored[0].Reason)
	}
	return r, func() error {
		for _, t := range judged {
			if err := t.Save(); err != nil {
				return err
			}
		}
		return result.Save()
	}, nil
}

// storedCleanRuns returns by task the clean runs that hold up today. A shard may have one though the baseline is another's.
func storedCleanRuns(ctx context.Context, result *experiment.Result, rescorer trial.Rescorer) map[string][]string {
	candidates := map[string][]experiment.Trial{}
	folder := filepath.Join(result.Dir, experiment.TrialsFolder)
	entries, _ := os.ReadDir(folder) // if it is gone, each trial says so
	for _, entry := range entries {
		if dir := filepath.Join(folder, entry.Name()); strings.HasPrefix(entry.Name(), cleanRunPrefix) {
			settings, _, _ := trial.ReadSettings(dir)
			candidates[settings.Task] = []experiment.Trial{{Dir: dir}}
		}
	}
	for _, c := range result.Cases {
		if c.IsBaseline() {
			candidates[c.Task] = c.Trials[:min(len(c.Trials), maxCleanRuns)]
		}
	}
	dirs := map[string][]string{}
	for task, trials := range candidates {
		for _, stored := range trials {
			again, _ := rescorer.Rescore(ctx, stored, nil) // one that can't be judged is not done
			dirs[task] = append(dirs[task], trial.CleanRuns(again.Trial)...)
		}
	}
	return dirs
}
