// Package runner plans experiments and runs their trials.
package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/toolfault/toolfault/faults"
	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/experiment/trial"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/store"
	"github.com/toolfault/toolfault/ledger"
)

// MaxJobs bounds the trials at a time, each of which is several processes.
const MaxJobs = 256

// A Runner runs one experiment.
type Runner struct {
	Bench *trial.Bench
	Tasks []config.Task
	// Dir is the experiment's directory. Each trial gets one inside it.
	Dir   string
	Label string
	Jobs  int
	Shard experiment.Shard
	// EveryCase also runs the cases that would only repeat another.
	EveryCase bool
	// FreshModel gives no faulted trial the model's replies of a clean run.
	FreshModel bool
	// MaxTokens, unless 0, interrupts the experiment before the agent's model has used more.
	MaxTokens int64
	// Estimated, if set, is told what the faulted trials should cost, before the first of them.
	Estimated func(experiment.Estimate)
	// MaxRate is copied to the result.
	MaxRate  *float64
	Resample experiment.Resample
	// Again, if set, says after each trial of a faulted case whether it needs one more, and may change its faults for that.
	Again func(*experiment.Spec, []experiment.Trial) bool
	// Resumed, if set, is the result in Dir, whose finished trials are kept.
	Resumed *experiment.Result
	// Progress, if set, is told after each trial how many have run, of how many.
	Progress func(done, total int)

	mu          sync.Mutex
	done, total int
	// result has no cases: they are those of jobs. saved is how many trials were done when it was last stored.
	result *experiment.Result
	jobs   []*job
	began  time.Time
	saved  int
	// clean makes each task's run with no fault, once.
	clean map[string]func() (trial.Outcome, error)
	// cleanRuns is set, for the tasks whose baseline is in this shard, before any faulted trial.
	cleanRuns map[string][]string
	// cleanProblem is why the first clean run that can't be explored can't, or "".
	cleanProblem string
	seen         seenNames
	models       models
}

// Check refuses a plan that could not be run to its end, such as a saved one that was edited.
func (r *Runner) Check(plan *experiment.Plan) error {
	if planned := len(plan.Cases) * plan.Trials; planned > experiment.MaxPlanned {
		return fmt.Errorf("the plan has %d trials, and may have %d at most; lower --trials, or choose fewer tasks or scenarios", planned, experiment.MaxPlanned)
	}
	for _, kind := range plan.Kinds {
		if _, err := faults.NewFault(kind); err != nil {
			return fmt.Errorf("the plan's kinds: %w", err)
		}
	}
	for _, spec := range plan.Cases {
		if _, err := r.task(spec.Task); err != nil {
			return err
		}
		if _, err := config.ParseScenarios(spec.Scenarios); err != nil {
			return fmt.Errorf("the plan's case %s: %w", spec.Title(), err)
		}
	}
	return nil
}

// Run runs the shard's part of a checked plan, and decides and stores the result. If ctx
// ends or the model's provider fails, the result has the trials that had finished.
func (r *Runner) Run(ctx context.Context, plan *experiment.Plan) (*experiment.Result, error) {
	var baselines, faulted []*job
	held := plan.HeldBy(r.Shard)
	for position, spec := range plan.Cases {
		switch {
		case !held[position]:
		case spec.IsBaseline():
			baselines = append(baselines, newJob(spec, position, plan.Trials))
		default:
			faulted = append(faulted, newJob(spec, position, plan.Trials))
		}
	}
	r.add(plan, slices.Concat(baselines, faulted))
	if err := r.begin(plan); err != nil {
		return nil, err
	}

	err := r.runAll(ctx, plan, baselines)
	if err == nil {
		faulted = r.withPassingBaseline(baselines, faulted, plan.Trials)
		r.cleanRuns = cleanRunsOf(baselines)
		r.showEstimate(faulted)
		err = r.runAll(ctx, plan, faulted)
	}
	if err == nil && plan.Depth > 1 {
		deeper, untried := recoveryJobs(plan, faulted, r.Shard)
		r.add(plan, deeper)
		faulted, r.result.Untried = append(faulted, deeper...), slices.Concat(r.result.Untried, untried)
		err = r.runAll(ctx, plan, deeper)
	}
	if err == nil {
		err = r.sampleAgain(ctx, plan, faulted)
	}
	if outage, is := errors.AsType[*experiment.OutageError](err); is {
		r.result.Outage = outage
	} else if err != nil && ctx.Err() == nil && !errors.Is(err, errOutOfTokens) {
		return nil, err
	}
	result := r.resultSoFar(err != nil)
	return result, result.Save()
}

// add makes jobs part of the experiment.
func (r *Runner) add(plan *experiment.Plan, jobs []*job) {
	r.jobs, r.total = append(r.jobs, jobs...), r.total+len(jobs)*plan.Trials
	if r.Resumed != nil {
		r.restore(plan, jobs)
	}
}

// A job is a case while it runs.
type job struct {
	spec     experiment.Spec
	position int
	// ordinal numbers the cases that derive from one position, from 1.
	ordinal int
	// trials has nil for each that hasn't finished.
	trials []*experiment.Trial
	// sites are the calls of the first trial.
	sites []experiment.Site
	// cover is the job that this one may repeat, and coveredBy its name if it would.
	cover     *job
	coveredBy string
	running   sync.WaitGroup
}

func newJob(spec experiment.Spec, position, trials int) *job {
	return &job{spec: spec, position: position, trials: make([]*experiment.Trial, trials)}
}

func (j *job) asCase() experiment.Case {
	c := experiment.Case{Spec: j.spec, Position: j.position, CoveredBy: j.coveredBy, Trials: []experiment.Trial{}}
	for _, t := range j.trials {
		if t != nil {
			c.Trials = append(c.Trials, *t)
		}
	}
	return c
}

func (r *Runner) task(name string) (config.Task, error) {
	if i := slices.IndexFunc(r.Tasks, func(t config.Task) bool { return t.Name == name }); i >= 0 {
		return r.Tasks[i], nil
	}
	return config.Task{}, fmt.Errorf("the plan has the task %q, which the config lacks; make the plan again", name)
}

func (r *Runner) runAll(ctx context.Context, plan *experiment.Plan, jobs []*job) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	slots := make(chan struct{}, max(r.Jobs, 1))
	var running sync.WaitGroup
	r.linkCovers(jobs)
	for _, j := range jobs {
		if r.skipIfCovered(j) {
			continue
		}
		for n := range j.trials {
			if j.trials[n] != nil {
				continue
			}
			slots <- struct{}{}
			if ctx.Err() != nil {
				<-slots
				break
			}
			j.running.Add(1)
			running.Go(func() {
				defer j.running.Done()
				defer func() { <-slots }()
				if err := r.runOne(ctx, plan, j, n); err != nil {
					fail(err)
				}
			})
		}
	}
	running.Wait()
	return context.Cause(ctx)
}

func (r *Runner) runOne(ctx context.Context, plan *experiment.Plan, j *job, n int) (err error) {
	var outcome trial.Outcome
	task, _ := r.task(j.spec.Task) // checked before the first trial
	spec := trial.Spec{Dir: r.trialDir(j, n), Seed: seedOf(plan, j, n), Task: task, Scenarios: j.spec.Scenarios, AllMustFire: j.spec.Cell != nil}
	switch {
	case !j.spec.IsBaseline():
		outcome, err = r.runFaulted(ctx, spec, r.modelUseOf(plan, j, n), plan.Seed)
	case n == 0:
		outcome, err = r.cleanRun(ctx, task.Name, plan.Seed)
	default:
		outcome, err = r.launch(ctx, spec, r.modelUseOf(plan, j, n))
	}
	if err != nil {
		return err
	}
	if n == 0 && plan.Depth > 1 {
		j.sites = sitesOf(outcome.History)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	j.trials[n] = &outcome.Trial
	r.done++
	if r.Progress != nil {
		r.Progress(r.done, r.total)
	}
	return r.checkpoint()
}

// launch runs a trial. If that is interrupted before any call, its directory is removed.
func (r *Runner) launch(ctx context.Context, spec trial.Spec, use modelUse) (trial.Outcome, error) {
	if err := r.setAside(spec.Dir); err != nil {
		return trial.Outcome{}, err
	}
	outcome, err := r.runTrial(ctx, spec, use)
	if err != nil && ctx.Err() != nil {
		if info, statErr := ledger.Stat(store.LedgerOf(spec.Dir)); statErr == nil && !info.HasCalls {
			_ = os.RemoveAll(spec.Dir)
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.seen.add(outcome.History)
	return outcome, err
}

func (r *Runner) trialDir(j *job, n int) string {
	number := fmt.Sprintf("%03d", j.position+1)
	if j.ordinal > 0 {
		number += fmt.Sprintf(".%d", j.ordinal)
	}
	return filepath.Join(r.Dir, experiment.TrialsFolder, fmt.Sprintf("%s-%s-%s-%d", number, slug(j.spec.Task), slug(j.spec.Name), n+1))
}

func slug(name string) string {
	const maxLength = 40
	words := strings.FieldsFunc(name, func(r rune) bool { return r != '_' && !names.IsAlphanumeric(r) })
	joined := strings.Join(words, "-")
	return joined[:min(len(joined), maxLength)]
}

// withPassingBaseline drops the cases of each task that fails with no fault on.
// They would cost time and money, and prove nothing.
func (r *Runner) withPassingBaseline(baselines, faulted []*job, trials int) []*job {
	for _, baseline := range baselines {
		if baseline.asCase().BaselineProblem(r.MaxRate) != "" {
			before := len(faulted)
			faulted = slices.DeleteFunc(faulted, func(j *job) bool { return j.spec.Task == baseline.spec.Task })
			r.total -= (before - len(faulted)) * trials
		}
	}
	return faulted
}
