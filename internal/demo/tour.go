package demo

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/experiment/runner"
	"github.com/toolfault/toolfault/internal/experiment/trial"
	"github.com/toolfault/toolfault/internal/store"
	"github.com/toolfault/toolfault/ledger"
)

const (
	configFile = "toolfault.yaml"
	// maxCalls is far more than either agent's script can make.
	maxCalls = 100
)

// A Tour runs the same cases before the fixes, with guards alone, and after the fixes.
type Tour struct {
	// Dir gets the results, as before, guarded and after. For "" they go to the user's state directory.
	Dir  string
	Seed int64
	Jobs int
	// Progress, if set, is told after each trial how many have run, of how many.
	Progress func(done, total int)
}

// A Comparison is what a tour found.
type Comparison struct {
	V int `json:"v"`
	// Scripted says that the agents are scripts, not models.
	Scripted bool               `json:"scripted"`
	Seed     int64              `json:"seed"`
	Cells    []Cell             `json:"cells"`
	Before   *experiment.Result `json:"before"`
	Guarded  *experiment.Result `json:"guarded"`
	After    *experiment.Result `json:"after"`
}

// A Cell is one kind of fault on one tool.
type Cell struct {
	Tool string `json:"tool"`
	Kind string `json:"kind"`
	// EveryCall is false for a fault that hits only the first call.
	EveryCall bool    `json:"every_call"`
	Before    Outcome `json:"before"`
	Guarded   Outcome `json:"guarded"`
	After     Outcome `json:"after"`
}

// An Outcome is a cell's trial.
type Outcome struct {
	experiment.Trial
	// FailedOver is set if a call went to the second provider.
	FailedOver bool `json:"failed_over"`
}

// Trials is the number that a tour runs.
func (Tour) Trials() int { return len(stages()) * (1 + len(rows())*len(brokenTools())) }

// CheckDir refuses a directory that holds an earlier tour, since trials need empty directories.
func (t Tour) CheckDir() error {
	for _, s := range stages() {
		if _, err := os.Lstat(filepath.Join(t.Dir, s.name)); t.Dir != "" && err == nil {
			return fmt.Errorf("%s already holds %q; remove it, or choose another --run-dir", t.Dir, s.name)
		}
	}
	return nil
}

// Run runs and stores the experiments.
func (t Tour) Run(ctx context.Context) (c *Comparison, err error) {
	c = &Comparison{V: 1, Scripted: true, Seed: t.Seed}
	results := make([]*experiment.Result, len(stages()))
	for i, s := range stages() {
		dir, hold, err := t.newDir(s)
		if err != nil {
			return nil, err
		}
		defer hold.Close() // held until the cells have been read from all results
		if results[i], err = t.runStage(ctx, s, dir, i*t.Trials()/len(results)); err != nil {
			return nil, err
		}
	}
	c.Before, c.Guarded, c.After = results[0], results[1], results[2]
	for _, r := range rows() {
		for _, tool := range brokenTools() {
			cell := Cell{Tool: tool, Kind: r.kind, EveryCall: r.everyCall}
			for i, outcome := range []*Outcome{&cell.Before, &cell.Guarded, &cell.After} {
				if *outcome, err = outcomeOf(results[i], caseName(tool, r.kind)); err != nil {
					return nil, err
				}
			}
			c.Cells = append(c.Cells, cell)
		}
	}
	return c, nil
}

func (t Tour) runStage(ctx context.Context, s stage, dir string, doneBefore int) (*experiment.Result, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("cannot find this program, which is also the demo's agents and servers: %w", err)
	}
	path := filepath.Join(dir, configFile)
	if err := os.WriteFile(path, []byte(s.config(program, t.Seed)), 0o600); err != nil {
		return nil, err
	}
	cfg, err := config.Load(path)
	if err != nil {
		return nil, err
	}
	r := &runner.Runner{Tasks: cfg.Tasks, Dir: dir, Label: "demo-" + s.name, Jobs: t.Jobs}
	if r.Bench, err = trial.NewBench(cfg, *cfg.Agent, maxCalls); err != nil {
		return nil, err
	}
	if t.Progress != nil {
		r.Progress = func(done, _ int) { t.Progress(doneBefore+done, t.Trials()) }
	}
	plan := experiment.NewPlan(experiment.Run, t.Seed, 1)
	runner.PlanScenarios(plan, cfg.Tasks, cfg.Scenarios, false)
	result, err := r.Run(ctx, plan)
	if err == nil && result.Interrupted {
		err = fmt.Errorf("interrupted; the trials that had finished are in %s", dir)
	}
	return result, err
}

func (t Tour) newDir(s stage) (dir string, hold io.Closer, err error) {
	if t.Dir == "" {
		return store.NewResultDir("")
	}
	if dir, err = filepath.Abs(filepath.Join(t.Dir, s.name)); err != nil {
		return "", nil, err
	}
	return dir, io.NopCloser(nil), os.MkdirAll(dir, 0o700)
}

func outcomeOf(result *experiment.Result, name string) (Outcome, error) {
	i := slices.IndexFunc(result.Cases, func(c experiment.Case) bool { return c.Name == name })
	if i < 0 || len(result.Cases[i].Trials) == 0 {
		return Outcome{}, fmt.Errorf("the demo could not run: %s (see %s)", result.Reason, result.Dir)
	}
	outcome := Outcome{Trial: result.Cases[i].Trials[0]}
	if outcome.Error != "" {
		return outcome, fmt.Errorf("the demo could not run: %s (see %s)", outcome.Error, outcome.Dir)
	}
	for record, err := range ledger.Read(store.LedgerOf(outcome.Dir), nil) {
		if err != nil {
			return outcome, err
		}
		outcome.FailedOver = outcome.FailedOver || slices.ContainsFunc(record.Attempts, func(a ledger.Attempt) bool { return a.Server != record.Server })
	}
	return outcome, nil
}
