package runner

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/experiment/trial"
)

// maxCleanRuns bounds the baseline's trials that each faulted one is compared with.
const maxCleanRuns = 5

// cleanRunPrefix begins the directory of each task's first run with no fault.
const cleanRunPrefix = "000."

// cleanRun runs a task with no fault, once. That serves explore's planning, the
// baseline's first trial and scoring alike.
func (r *Runner) cleanRun(ctx context.Context, name string, seed int64) (trial.Outcome, error) {
	number := slices.IndexFunc(r.Tasks, func(t config.Task) bool { return t.Name == name }) + 1
	task, err := r.task(name)
	if err != nil {
		return trial.Outcome{}, err
	}
	r.mu.Lock()
	if r.clean == nil {
		r.clean = map[string]func() (trial.Outcome, error){}
	}
	if r.clean[name] == nil {
		dir := filepath.Join(r.Dir, experiment.TrialsFolder, fmt.Sprintf("%s%d-%s-%s-1", cleanRunPrefix, number, slug(name), experiment.Baseline))
		r.clean[name] = sync.OnceValues(func() (trial.Outcome, error) {
			return r.launch(ctx, trial.Spec{Dir: dir, Seed: seed, Task: task}, modelUse{sample: sample{task: name}})
		})
	}
	run := r.clean[name]
	r.mu.Unlock()
	return run()
}

// cleanRunsOf returns, by task, the directories of the baselines' first trials that went well.
func cleanRunsOf(baselines []*job) map[string][]string {
	dirs := map[string][]string{}
	for _, j := range baselines {
		trials := j.asCase().Trials
		dirs[j.spec.Task] = trial.CleanRuns(trials[:min(len(trials), maxCleanRuns)]...)
	}
	return dirs
}

// runFaulted runs a trial, and judges it beside the task's clean runs. A shard or a
// reproducer may have no baseline. It pays for a clean run only where that could change the verdict,
// or where a fault imitates its replies.
func (r *Runner) runFaulted(ctx context.Context, spec trial.Spec, use modelUse, cleanSeed int64) (trial.Outcome, error) {
	var hasBaseline bool
	spec.CleanRuns, hasBaseline = r.cleanRuns[spec.Task.Name]
	if !hasBaseline && trial.ImitatesCleanRun(spec.Scenarios) {
		clean, err := r.cleanRun(ctx, spec.Task.Name, cleanSeed)
		if err != nil {
			return clean, err
		}
		spec.CleanRuns, hasBaseline = trial.CleanRuns(clean.Trial), true
	}
	outcome, err := r.launch(ctx, spec, use)
	if err != nil || hasBaseline || outcome.History == nil {
		return outcome, err
	}
	needsUsualWrites := spec.Task.Expect == "" && strings.Contains(string(spec.Scenarios), `"must_recover"`)
	if !needsUsualWrites && !outcome.History.MayRepeatAWrite() {
		return outcome, nil
	}
	clean, err := r.cleanRun(ctx, spec.Task.Name, cleanSeed)
	if err != nil {
		return outcome, err
	}
	return outcome.JudgedBeside(ctx, trial.CleanRuns(clean.Trial))
}
